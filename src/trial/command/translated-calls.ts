// A candidate of another provider is asked from the trial's own process. So the tests' processes never send it anything,
// least of all their keys, and all of them share what it remembers.
import type { Server } from 'node:net'
import { tryParseJson } from '../../base/json/json.ts'
import type { Candidate, Translated } from '../../models/translate/candidate.ts'
import { answerAt, askAt } from '../../scope/question-socket.ts'
import type { Exchange } from '../../providers/request-readers.ts'
import { encodeBody } from '../../wire/body.ts'
import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'

/** With `response`, the candidate is only told of a call that went to the application's provider. */
type Question = Pick<Exchange, 'request'> & Partial<Exchange>

interface Reply extends Pick<RecordedResponse, 'status' | 'headers'>, Pick<Translated, 'untried'> {
  body: string
}

export function serveCandidate(socket: string, candidate: Candidate, stop: AbortSignal): Server {
  const earlier: Exchange[] = []
  return answerAt<Question>(socket, async ({ request, response: known }): Promise<Reply> => {
    const { response, untried } = known ? { response: known } : await candidate.answer(request, earlier, stop)
    if (response.status < 300) earlier.push({ request, response })
    const { status, headers } = response
    return { status, headers, body: Buffer.from(encodeBody(response)).toString('base64'), untried }
  })
}

/** Whether a call that asks no model reads or changes turns which only the candidate has had. */
export function needsHeldTurns({ method, url }: RecordedRequest): boolean {
  const { pathname } = new URL(url)
  return (
    method !== 'POST' && /\/(?:responses|interactions)\/\w+_llmh|\/conversations\/[^/]+\/items/.test(pathname)
  )
}

export async function askCandidate(
  socket: string,
  request: RecordedRequest,
  signal?: AbortSignal,
): Promise<{ response: Response; untried?: string }> {
  const { status, headers, body, untried } = await askAt<Reply>(socket, { request }, signal).catch(
    (error: unknown) => {
      signal?.throwIfAborted()
      throw error
    },
  )
  return { response: new Response(Buffer.from(body, 'base64'), { status, headers }), untried }
}

/** OpenAI still makes the application's conversations, and the candidate has to know what they open with. */
export async function tellCandidate(
  socket: string,
  request: RecordedRequest,
  reply: Response,
): Promise<Response> {
  const json = tryParseJson(await reply.clone().text())
  await askAt(socket, { request, response: { status: reply.status, json } })
  return reply
}
