import { isObject } from '../base/json/json.ts'

/** A family of APIs with one shape of error. */
export type Family = 'openai' | 'anthropic' | 'gemini' | 'bedrock' | 'ollama' | 'cohere' | 'vercel'

type Body = Record<string, unknown>

interface Route {
  family: Family
  path: RegExp
  /** Tells a POST to this API from another service with the same path. Absent where the path is enough. */
  body?: (body: Body, path: string) => boolean
}

const hasAny = (body: Body, ...keys: string[]): boolean => keys.some((key) => body[key] !== undefined)
const hasModel = (body: Body): boolean => typeof body.model === 'string'

/** Azure names the model in the path. */
function modelAnd(...keys: string[]): Route['body'] {
  return (body, path) => (hasModel(body) || /\/(?:deployments|engines)\//.test(path)) && hasAny(body, ...keys)
}

const OLLAMA_KEY =
  /^(?:model|messages|prompt|input|suffix|system|template|context|images|raw|tools|format|options|stream|think|truncate|dimensions|keep_alive|logprobs|top_logprobs)$/

/** Many applications have an `/api/chat` of their own. They send ids, message parts or no model. */
function isOllama(body: Body): boolean {
  if (!hasModel(body) || !hasAny(body, 'messages', 'prompt', 'input')) return false
  if (Array.isArray(body.messages) && body.messages.some((each) => isObject(each) && 'parts' in each)) {
    return false
  }
  if (hasAny(body, 'id', 'trigger')) return false
  return typeof body.stream === 'boolean' || Object.keys(body).every((key) => OLLAMA_KEY.test(key))
}

const ROUTES: Route[] = [
  { family: 'ollama', path: /\/api\/(?:chat|generate|embed|embeddings)$/, body: isOllama },
  { family: 'openai', path: /\/(?:chat|agents)\/completions$/, body: (body) => Array.isArray(body.messages) },
  {
    family: 'openai',
    path: /\/completions$/,
    body: (body, path) => hasAny(body, 'prompt') && (hasModel(body) || /\/(?:v1|deployments)\//.test(path)),
  },
  {
    family: 'openai',
    path: /\/responses(?:\/input_tokens|\/compact)?$/,
    body: (body) =>
      (hasModel(body) && hasAny(body, 'input', 'previous_response_id', 'conversation', 'instructions')) ||
      (isObject(body.prompt) && typeof body.prompt.id === 'string'),
  },
  { family: 'openai', path: /\/responses\/resp_[\w=-]+(?:\/cancel|\/input_items)?$/ },
  { family: 'openai', path: /\/embeddings$/, body: modelAnd('input') },
  { family: 'openai', path: /\/v1\/moderations$/, body: (body) => hasAny(body, 'input') },
  { family: 'openai', path: /\/images\/generations$/, body: (body) => hasAny(body, 'prompt') },
  { family: 'openai', path: /\/audio\/speech$/, body: modelAnd('input') },
  // These take a multipart form.
  { family: 'openai', path: /\/audio\/(?:transcriptions|translations)$/ },
  { family: 'openai', path: /\/(?:v1|deployments\/[^/]+)\/images\/(?:edits|variations)$/ },
  { family: 'openai', path: /\/v1\/batches$/, body: (body) => hasAny(body, 'input_file_id') },
  { family: 'openai', path: /\/v1\/batches\/batch_\w+(?:\/cancel)?$/ },
  // llama.cpp's own endpoint.
  { family: 'openai', path: /\/completion$/, body: (body) => hasAny(body, 'prompt') && 'n_predict' in body },
  {
    family: 'anthropic',
    path: /\/messages(?:\/count_tokens)?$/,
    body: (body, path) =>
      hasModel(body) && Array.isArray(body.messages) && (path.includes('/v1/') || 'max_tokens' in body),
  },
  { family: 'anthropic', path: /\/v1\/messages\/batches$/, body: (body) => Array.isArray(body.requests) },
  { family: 'anthropic', path: /\/v1\/messages\/batches\/msgbatch_\w+(?:\/cancel|\/results)?$/ },
  { family: 'anthropic', path: /\/v1\/complete$/, body: (body) => hasAny(body, 'max_tokens_to_sample') },
  {
    family: 'gemini',
    path: /\/(?:models|tunedModels|endpoints)\/[^/]+(?::|%3A)(?:(?:stream|batch)?GenerateContent|countTokens|embedContent|batchEmbedContents)$/i,
  },
  { family: 'gemini', path: /\/publishers\/[^/]+\/models\/[^/]+:\w+$/ },
  // TensorFlow Serving and KServe have `/v1/models/name:predict` too.
  { family: 'gemini', path: /\/models\/(?:imagen|veo)-[^/]+:predict\w*$/ },
  { family: 'gemini', path: /\/v1\w*\/interactions$/, body: modelAnd('input') },
  {
    family: 'bedrock',
    path: /\/model\/.+\/(?:converse|converse-stream|invoke-with-(?:response|bidirectional)-stream|count-tokens)$/,
  },
  // Bedrock's model ids are `maker.model`, or an ARN.
  { family: 'bedrock', path: /\/model\/(?:[a-z\d-]+\.[a-z]|arn(?::|%3A)).*\/invoke$/i },
  {
    family: 'cohere',
    path: /\/v[12]\/(?:chat|generate|embed|rerank)$/,
    body: modelAnd('messages', 'message', 'prompt', 'texts', 'inputs', 'images', 'documents'),
  },
  { family: 'vercel', path: /\/v\d+\/ai\/[a-z]+-model$/ },
]

export function routesAt({ pathname }: URL): Route[] {
  const path = pathname.replace(/\/$/, '')
  return ROUTES.filter((route) => route.path.test(path))
}
