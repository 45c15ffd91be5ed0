import { stringifyJson } from '../../base/json/json.ts'
import { CallError, type RefusedReply } from '../../models/call-error.ts'
import type { LiveReply, Send } from '../../models/sender.ts'
import { modelOf } from '../../providers/model.ts'
import type { RecordedRequest } from '../../wire/message.ts'

// The ids of what a provider keeps between calls: stores, files, responses, conversations, containers and caches.
// An id has a digit or a capital, which tells it from a word of the protocol such as `file_search`.
const STORED =
  /(?<=[:,[]\s*"|\/)(?:(?:(?:vs|file|resp|conv|cntr|container)_|file-)(?=[a-z_-]*[A-Z\d])|(?:cachedContents|fileSearchStores|files)\/)[\w-]+(?=")/

/** Why the provider would not take a request. */
export interface Refusal {
  refused: string
}

function explain(message: string, reply: RefusedReply, { json }: RecordedRequest): string {
  const stored = STORED.exec(stringifyJson(json ?? null))?.[0]
  if (stored === undefined || (reply.status === 400 && !/not found|expired|exist/i.test(reply.problem)))
    return message
  return `${reply.problem} The request names ${stored}, which the provider may no longer have. Record this test again with LLMH_MODE=record.`
}

/**
 * Recorded requests differ in their models and in what they refer to, so a provider's refusal of one must not
 * end the trial of the others. A request or a model that was refused is not asked for again.
 */
export function sparingRefused(send: Send): Send<LiveReply | Refusal> {
  const refusals = new Map<string, Refusal>()
  return async (request, provider, detour) => {
    if (detour !== undefined) return send(request, provider, detour)
    const model = modelOf(request) ?? ''
    const key = stringifyJson([request.url, request.json ?? null])
    const earlier = refusals.get(key) ?? refusals.get(`${request.url} ${model}`)
    if (earlier !== undefined) return earlier
    try {
      return await send(request, provider)
    } catch (error) {
      if (!(error instanceof CallError) || error.reply === undefined || error.reply.status === 401)
        throw error
      const { message, reply } = error
      const lacksModel =
        reply.status === 404 && /\bmodel/i.test(reply.problem) && reply.problem.includes(model)
      const refusal = { refused: lacksModel ? message : explain(message, reply, request) }
      refusals.set(lacksModel ? `${request.url} ${model}` : key, refusal)
      return refusal
    }
  }
}
