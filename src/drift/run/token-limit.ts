import { isJsonObject } from '../../base/json/json.ts'
import type { RecordedRequest } from '../../wire/message.ts'

/**
 * The request with `max_completion_tokens`, if `problem` says that `max_tokens` is not taken. Reasoning models
 * refuse it, and the name of an Azure deployment or of a gateway's model does not tell whether it is one.
 */
export function withRenamedLimit(request: RecordedRequest, problem: string): RecordedRequest | undefined {
  if (!isJsonObject(request.json) || !request.url.includes('/chat/completions')) return undefined
  const { max_tokens: limit, ...rest } = request.json
  const isRefused =
    /max_tokens/.test(problem) && /max_completion_tokens|unsupported|not supported/i.test(problem)
  if (limit === undefined || !isRefused) return undefined
  return { ...request, json: { max_completion_tokens: limit, ...rest } }
}
