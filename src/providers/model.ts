import { LlmhError } from '../base/errors.ts'
import { isJsonObject } from '../base/json/json.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { fields, string } from './fields.ts'

/** Bedrock, Gemini and Azure name the model in the path. */
const IN_PATH =
  /(?<=\/model\/)[^?]+(?=\/(?:converse|invoke|count-tokens)[a-z-]*(?:\?|$))|(?<=\/models\/)[^/?]+(?=(?::|%3A)[a-z]+(?:\?|$))|(?<=\/deployments\/)[^/?]+(?=\/)/i
const HEADER = 'ai-language-model-id'

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment)
  } catch {
    return segment
  }
}

/** The model that a request asks for. */
export function modelOf({ url, json, form, headers }: RecordedRequest): string | undefined {
  const inForm = form?.find((part) => part.name === 'model')?.text
  return decoded(IN_PATH.exec(url)?.[0] ?? '') || string(fields(json).model) || inForm || headers?.[HEADER]
}

/** The same request, put to another model. */
export function withModel(request: RecordedRequest, model: string): RecordedRequest {
  const { url, json, form, headers } = request
  if (modelOf(request) === undefined) {
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      `Cannot send ${request.method} ${new URL(url).pathname} to "${model}": the request names no model.`,
    )
  }
  return {
    ...request,
    url: url.replace(IN_PATH, () => encodeURIComponent(model.replace(/^models\//, ''))),
    ...(isJsonObject(json) && 'model' in json && { json: { ...json, model } }),
    ...(form && { form: form.map((part) => (part.name === 'model' ? { ...part, text: model } : part)) }),
    ...(headers?.[HEADER] && { headers: { ...headers, [HEADER]: model } }),
  }
}
