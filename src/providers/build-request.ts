import { LlmhError } from '../base/errors.ts'
import type { JsonObject } from '../base/json/json.ts'
import { variables } from '../base/variables.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { familyOf } from './protocols.ts'
import { asOllamaUrl, BEARER, keysOf, providerAt, PROVIDERS } from './provider-table.ts'

export { modelOf, withModel } from './model.ts'

/** The providers that llmh can ask by name. `compatible` is any other server that speaks as OpenAI does. */
export const NAMED_PROVIDERS: readonly string[] = [
  'openai',
  'anthropic',
  'gemini',
  'ollama',
  'mistral',
  ...Object.keys(PROVIDERS).filter((name) => PROVIDERS[name]!.chatUrl),
  'compatible',
]

export interface Question {
  model: string
  prompt: string
  /** As that provider's SDK takes it. Default: the SDK's environment variable, else the provider's host. */
  baseUrl?: string
  /** Default: the provider's own limit, or 1024 for Anthropic, which needs one. */
  maxTokens?: number
}

const LOCAL_SERVER = 'http://127.0.0.1:8080/v1'

function baseOf(provider: string, given: string | undefined): URL {
  const { baseVariables = [], chatUrl, baseUrl } = PROVIDERS[provider] ?? {}
  const [variable = `${provider.toUpperCase()}_BASE_URL`] = baseVariables
  const standard = chatUrl ?? baseUrl ?? ''
  let base = given ?? (variables()[variable]?.trim() || standard)
  if (provider === 'ollama') base = asOllamaUrl(base)
  if (/^https?:\/\//i.test(base) && URL.canParse(base)) return new URL(base)
  throw new LlmhError(
    'LLMH_BAD_BASE_URL',
    base === ''
      ? `Say where the compatible server is, with --base-url or ${variable}, such as ${LOCAL_SERVER}.`
      : `${given === undefined ? variable : 'The base URL'} must be a URL such as ${standard || LOCAL_SERVER}.`,
  )
}

function callOf(provider: string, base: URL, question: Question): [path: string, JsonObject] {
  const { model, prompt, maxTokens } = question
  const chat = { model, messages: [{ role: 'user', content: prompt }] }
  const limit = (key: string): JsonObject => (maxTokens === undefined ? {} : { [key]: maxTokens })
  const version = (standard: string): string => (/\/v\d\w*\/?$/.test(base.pathname) ? '' : standard)
  switch (provider) {
    case 'openai': {
      // OpenAI's reasoning models refuse `max_tokens`, on Azure too, and many compatible servers know nothing else.
      const isOpenAis =
        providerAt(base) === 'openai' ||
        (providerAt(base) === 'azure' && base.pathname.startsWith('/openai')) ||
        /^(?:o\d|gpt-[5-9])/.test(model)
      const key = isOpenAis ? 'max_completion_tokens' : 'max_tokens'
      return ['/chat/completions', { ...chat, ...limit(key) }]
    }
    case 'anthropic':
      return [`${version('/v1')}/messages`, { ...chat, max_tokens: maxTokens ?? 1024 }]
    case 'ollama':
      return ['/api/chat', { ...chat, stream: false, options: limit('num_predict') }]
    case 'gemini':
      return [
        `${version('/v1beta')}/models/${encodeURIComponent(model.replace(/^models\//, ''))}:generateContent`,
        {
          contents: [{ role: 'user', parts: [{ text: prompt }] }],
          generationConfig: limit('maxOutputTokens'),
        },
      ]
    default: {
      const usual = new URL(PROVIDERS[provider]?.chatUrl ?? LOCAL_SERVER).pathname.replace(/\/$/, '')
      return [`${version(usual)}/chat/completions`, { ...chat, ...limit('max_tokens') }]
    }
  }
}

/** A request that puts one prompt to a model. It holds no credentials: add `credentialHeaders`. */
export function buildRequest(provider: string, question: Question): RecordedRequest {
  if (!NAMED_PROVIDERS.includes(provider)) {
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      `"${provider}" is not one of ${NAMED_PROVIDERS.join(', ')}. For any other, give a module.`,
    )
  }
  const url = baseOf(provider, question.baseUrl)
  const [path, json] = callOf(provider, url, question)
  url.pathname = url.pathname.replace(/\/$/, '') + path
  return { method: 'POST', url: url.href, headers: { 'content-type': 'application/json' }, json }
}

function hasKey(provider: string): boolean {
  return Object.keys(keysOf(provider)).some((variable) => variables()[variable]?.trim())
}

/** What a protocol needs in each request, for a request that was built or recorded without it. */
function protocolHeaders(url: URL): Record<string, string> {
  const family = familyOf(url)
  if (family === 'anthropic') return { 'anthropic-version': '2023-06-01' }
  if (family !== 'vercel') return {}
  // The path has the version of the AI SDK's specification, but for `/v1`, which served version 2.
  const [, version, kind] = /\/v(\d+)\/ai\/([a-z]+-model)/.exec(url.pathname) ?? []
  const hasOnlyToken = !variables().AI_GATEWAY_API_KEY?.trim() && variables().VERCEL_OIDC_TOKEN
  return {
    'ai-gateway-protocol-version': '0.0.1',
    'ai-gateway-auth-method': hasOnlyToken ? 'oidc' : 'api-key',
    [`ai-${kind}-specification-version`]: String(Math.max(2, Number(version))),
  }
}

/**
 * The headers that authorise `request`, from the environment. A provider's own host needs its key.
 * Any other host, such as a gateway or a local server, gets the key of its protocol where one is set.
 * `meant` names the provider behind such a host: Mistral's requests look just like OpenAI's.
 */
export function credentialHeaders(request: RecordedRequest, meant?: string): Record<string, string> {
  const url = new URL(request.url)
  const known = providerAt(url)
  const isAzure = url.pathname.includes('/openai/deployments/') && (meant === undefined || hasKey('azure'))
  const provider = known ?? (isAzure ? 'azure' : (meant ?? familyOf(url)))
  const keys = keysOf(provider)
  const headers = Object.fromEntries(
    Object.entries(protocolHeaders(url)).map(([name, value]) => [name, request.headers?.[name] ?? value]),
  )
  const isLocalOllama = provider === 'ollama' && url.hostname !== 'ollama.com'
  if (isLocalOllama) return headers
  for (const [variable, own] of Object.entries(keys)) {
    const key = variables()[variable]?.trim()
    // Gemini's OpenAI-compatible endpoint takes its key as OpenAI does.
    const header = provider === 'gemini' && url.pathname.includes('/openai/') ? BEARER : own
    if (key) return { ...headers, [header]: header === BEARER ? `Bearer ${key}` : key }
  }
  if (known === undefined) return headers
  throw new LlmhError(
    'LLMH_NO_KEY',
    `A call to ${url.host} needs a key. Set ${Object.keys(keys).join(' or ')}.`,
  )
}
