import { hideAccountIds } from './account-ids.ts'

const VERSION = String.raw`v\d+(?:(?:alpha|beta)\d*)?`
const CALL = String.raw`(?:(?:chat|fim|agents)/)?completions|responses|embeddings|moderations|audio/(?:speech|transcriptions|translations)|images/(?:generations|edits|variations)`
const RESOURCE =
  'agents|assistants|audio|batches|cachedContents|chat|complete|completions|containers|conversations|deployments|embeddings|evals|files|fileSearchStores|fim|fine_tuning|images|interactions|messages|models|moderations|ocr|publishers|realtime|responses|skills|threads|tunedModels|uploads|vector_stores|videos'

/** The first rule that fits a path says, in its groups, which parts of it are the endpoint. */
const RULES = [
  // Bedrock.
  String.raw`(/model/.+/(?:converse|invoke|count-tokens)[a-z-]*)$`,
  // A model or a deployment in the path stays.
  String.raw`(/(?:deployments|engines|endpoints|serving-endpoints|models)/(?!chat/|images/|openapi/|v1/).+?)(?:/v1)?(/(?:${CALL}))$`,
  // Azure AI and Vertex serve OpenAI's calls below these.
  String.raw`/(?:models|endpoints/openapi)(/(?:chat/completions|embeddings))$`,
  // Vertex.
  String.raw`/projects/[^/]+/locations/[^/]+(/.+)$`,
  // Ollama, and the APIs whose versions are different protocols: Cohere and Vercel's gateway.
  String.raw`(/api/(?:chat|generate|embed|embeddings|tags|show|ps|pull|version))$`,
  String.raw`(/v\d+/(?:chat|generate|embed|rerank|classify|tokenize|detokenize|ai/[a-z]+-model|ai/config))$`,
  // Gemini uploads to the same path as it lists, but for this prefix.
  String.raw`(/upload)/${VERSION}(/.+)$`,
  String.raw`/(?:${VERSION}|openai)(/(?:${RESOURCE})(?:/.*)?)$`,
  String.raw`^(/(?:${RESOURCE})(?:/.*)?)$`,
  // A gateway's prefix need not end in a version.
  String.raw`(/(?:${CALL}|completion|responses/resp_.+|(?:publishers/[^/]+/)?models/[^/]+:(?:\w+Contents?|countTokens)))$`,
].map((rule) => new RegExp(rule))

/**
 * The path without base prefix, API version, region, project or account, so that a call has the same
 * endpoint through a gateway as at the provider's own host. The path of an unknown API is kept whole.
 */
export function endpointOf(url: URL | string): string {
  const path = hideAccountIds(new URL(url).pathname)
    .replace(/%3A/gi, ':')
    .replace(/\/{2,}/g, '/')
    .replace(/(?<=.)\/$/, '')
    .replace(
      /(arn:aws)[a-z-]*(:[a-z\d-]+:)[a-z\d-]*:\d*:(.*)/,
      (_arn, aws, service, rest: string) => `${aws}${service}::${rest.replace(/%2F/gi, '/')}`,
    )
  for (const rule of RULES) {
    const found = rule.exec(path)
    if (found !== null) return found.slice(1).join('')
  }
  return path
}

const ANSWER_HEADERS = [
  'ai-language-model-id',
  'ai-language-model-streaming',
  'ai-model-id',
  'azureml-model-deployment',
  'x-amzn-bedrock-guardrailidentifier',
  'x-amzn-bedrock-guardrailversion',
  'x-amzn-bedrock-trace',
  'x-goog-upload-command',
  'x-goog-upload-offset',
]

/** The few request headers that change the answer. */
export function answerHeaders(headers: Headers): Record<string, string> {
  const kept: Record<string, string> = {}
  for (const name of ANSWER_HEADERS) {
    const value = headers.get(name)
    if (value !== null) kept[name] = hideAccountIds(value)
  }
  // The SDK adds some betas for the way that it logged in, which differs between recording and replay.
  const betas = (headers.get('anthropic-beta') ?? '')
    .split(',')
    .map((beta) => beta.trim())
    .filter((beta) => beta !== '' && !/^(?:oauth|oidc)-/.test(beta))
  if (betas.length > 0) kept['anthropic-beta'] = [...new Set(betas)].sort().join(',')
  return kept
}
