import { isObject } from '../../../base/json/json.ts'
import { hasAny, hasModel, type RequestBody, type Route } from '../../route.ts'

const OLLAMA_KEY =
  /^(?:model|messages|prompt|input|suffix|system|template|context|images|raw|tools|format|options|stream|think|truncate|dimensions|keep_alive|logprobs|top_logprobs)$/

/** Many applications have an `/api/chat` of their own. They send ids, message parts or no model. */
function isOllama(body: RequestBody): boolean {
  if (!hasModel(body) || !hasAny(body, 'messages', 'prompt', 'input')) return false
  if (Array.isArray(body.messages) && body.messages.some((each) => isObject(each) && 'parts' in each)) {
    return false
  }
  if (hasAny(body, 'id', 'trigger')) return false
  return typeof body.stream === 'boolean' || Object.keys(body).every((key) => OLLAMA_KEY.test(key))
}

export const ollamaRoutes: Route[] = [
  { family: 'ollama', path: /\/api\/(?:chat|generate|embed|embeddings)$/, body: isOllama },
]
