import { messageOf } from '../base/errors.ts'
import type { Output } from '../providers/output.ts'
import { readOutput, streamEnding } from '../providers/read-reply.ts'
import type { Interaction } from '../wire/interaction.ts'
import { isToolUrl } from '../wire/message.ts'

type Exchange = Pick<Interaction, 'request' | 'response'>

/** The model's answer, or why the reply holds none. */
export function readingOf({ request, response }: Exchange): { output?: Output; unreadable?: string } {
  if (isToolUrl(request.url)) return { unreadable: 'A tool gave this reply, and no model.' }
  try {
    return { output: readOutput(request, response) }
  } catch (error) {
    return { unreadable: messageOf(error) }
  }
}

/** What the model said, as a reviewer wants to see it: nothing that is empty, and no bookkeeping. */
export function answerOf(exchange: Exchange): object | undefined {
  const { output } = readingOf(exchange)
  if (output === undefined) return undefined
  const { reasoning, text, toolCalls, finishReason } = output
  return {
    ...(reasoning && { reasoning }),
    ...(text && { text }),
    ...(toolCalls.length > 0 && {
      toolCalls: toolCalls.map((call) => ({ name: call.name, arguments: call.arguments })),
    }),
    ...(finishReason && { finishReason }),
  }
}

/** A login page, a proxy's notice or broken bytes, under a status that says all is well. */
function isRubbish({ request, response }: Exchange): boolean {
  if (request.method !== 'POST' || response.status !== 200 || response.json !== undefined) return false
  const promisesData = /^(?:text\/(?:html|event-stream)|application\/json)/i.test(
    response.headers?.['content-type'] ?? '',
  )
  return (
    promisesData &&
    (response.events?.every(({ raw }) => raw !== undefined && !/^data:|[{[]/m.test(raw)) ?? true)
  )
}

/** The provider or the network failed. A stream that the client itself stopped is no error. */
export function isError({ request, response, metadata }: Interaction): boolean {
  if (response.status === 0 || response.status >= 400) return true
  if (metadata.cutShort !== undefined) return metadata.cutShort !== 'cancelled'
  if (metadata.tool !== undefined) return false
  if (isRubbish({ request, response })) return true
  return response.events !== undefined && streamEnding(request, response) === 'error'
}

// A client that has heard enough hangs up at once. One that hangs up after a silence has timed out.
const SILENCE_MS = 250

/** The reply began, and the client gave up waiting for the rest. */
export function hasStalled({ response, metadata }: Interaction): boolean {
  if (metadata.cutShort !== 'cancelled' || response.status === 0) return false
  return metadata.durationMs - (metadata.eventsAtMs?.at(-1) ?? 0) > SILENCE_MS
}

/** An SDK may try again after this reply, or after the lack of one. */
export function isRetryable({ response: { status } }: Interaction): boolean {
  return status === 0 || status === 408 || status === 409 || status === 429 || status >= 500
}
