// What llmh knows of each provider, in one table.
import { variables } from '../base/variables.ts'
import type { Family } from './protocol.ts'

export interface KnownProvider {
  /** Hosts whose every request is LLM traffic. A path is given where the host serves other things too. */
  hosts: [host: RegExp, path?: RegExp][]
  /** Default `openai`. */
  family?: Family
  /** The variables that may hold its key, in order, with the header that each goes in. Default: `NAME_API_KEY`. */
  keys?: Record<string, string>
  /** Further variables from which some SDKs take a credential. */
  otherKeys?: string[]
  /** The variables from which its SDKs take their base URL. The first is that of its own SDK. */
  baseVariables?: string[]
  /** Further variables, whose URL other clients read in another way. */
  otherBaseVariables?: string[]
  /** Where its SDK goes without them. */
  baseUrl?: string
  /** Where it serves OpenAI's chat completions, so that it can be named as in `groq:model`. */
  chatUrl?: string
  /** Its paths hold a project, a deployment or a version, so another base URL replaces only the origin. */
  keepsPath?: boolean
  /** Anyone can own one of its hosts. */
  hasTenants?: boolean
}

export const BEARER = 'authorization'

export const PROVIDERS: Record<string, KnownProvider> = {
  openai: {
    hosts: [[/^(?:[a-z-]+\.)*api\.openai\.com$/]],
    otherKeys: ['CODEX_API_KEY'],
    baseVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    baseUrl: 'https://api.openai.com/v1',
  },
  anthropic: {
    hosts: [[/^api\.anthropic\.com$/]],
    family: 'anthropic',
    keys: { ANTHROPIC_API_KEY: 'x-api-key', ANTHROPIC_AUTH_TOKEN: BEARER },
    otherKeys: ['ANTHROPIC_FOUNDRY_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
    baseVariables: ['ANTHROPIC_BASE_URL'],
    otherBaseVariables: ['ANTHROPIC_BEDROCK_BASE_URL', 'ANTHROPIC_VERTEX_BASE_URL'],
    baseUrl: 'https://api.anthropic.com',
  },
  gemini: {
    hosts: [[/^generativelanguage\.googleapis\.com$/]],
    family: 'gemini',
    keys: { GOOGLE_API_KEY: 'x-goog-api-key', GEMINI_API_KEY: 'x-goog-api-key' },
    otherKeys: ['GOOGLE_GENERATIVE_AI_API_KEY'],
    baseVariables: ['GOOGLE_GEMINI_BASE_URL'],
    baseUrl: 'https://generativelanguage.googleapis.com',
  },
  bedrock: {
    hosts: [
      [
        /(?:^|\.)bedrock(?:-runtime|-agent-runtime|-mantle)?(?:-fips)?\.[a-z\d-]+\.(?:(?:vpce\.)?amazonaws\.com(?:\.cn)?|api\.aws)$/,
      ],
    ],
    family: 'bedrock',
    keys: { AWS_BEARER_TOKEN_BEDROCK: BEARER },
    otherKeys: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
    // AWS_ENDPOINT_URL is left out: it serves every AWS service, and Bedrock's calls are known by their path.
    baseVariables: ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME'],
    get baseUrl(): string {
      const { AWS_REGION, AWS_DEFAULT_REGION } = variables()
      return `https://bedrock-runtime.${AWS_REGION || AWS_DEFAULT_REGION || 'us-east-1'}.amazonaws.com`
    },
    keepsPath: true,
  },
  ollama: {
    hosts: [[/^ollama\.com$/, /^\/(?:api|v1)\//]],
    family: 'ollama',
    baseVariables: ['OLLAMA_HOST'],
    otherBaseVariables: ['OLLAMA_BASE_URL'],
    baseUrl: 'http://127.0.0.1:11434',
    // It is known by its port on any host.
    hasTenants: true,
  },
  mistral: {
    hosts: [[/^(?:api(?:\.[a-z]+)?|codestral)\.mistral\.ai$/]],
    baseVariables: ['MISTRAL_BASE_URL'],
    baseUrl: 'https://api.mistral.ai/v1',
  },
  cohere: {
    hosts: [[/^api\.cohere\.(?:com|ai)$/]],
    family: 'cohere',
    keys: { CO_API_KEY: BEARER, COHERE_API_KEY: BEARER },
    baseVariables: ['CO_API_URL'],
    baseUrl: 'https://api.cohere.com',
    keepsPath: true,
  },
  groq: {
    hosts: [[/^api\.groq\.com$/]],
    baseVariables: ['GROQ_BASE_URL'],
    baseUrl: 'https://api.groq.com',
    chatUrl: 'https://api.groq.com/openai/v1',
    keepsPath: true,
  },
  azure: {
    hosts: [
      [/\.openai\.azure\.(?:com|us|cn)$|\.(?:models|inference)\.ai\.azure\.com$/],
      [
        /\.(?:services\.ai|cognitiveservices)\.azure\.com$|\.api\.cognitive\.microsoft\.com$/,
        /^\/+(?:openai|models|anthropic|api\/projects)\//,
      ],
    ],
    keys: { AZURE_OPENAI_API_KEY: 'api-key', AZURE_API_KEY: 'api-key' },
    otherKeys: ['AZURE_CLIENT_SECRET'],
    baseVariables: ['AZURE_OPENAI_ENDPOINT'],
    keepsPath: true,
    hasTenants: true,
  },
  vertex: {
    hosts: [[/^(?:[a-z\d-]+-)?aiplatform\.(?:[a-z\d-]+\.rep\.|mtls\.)?googleapis\.com$/]],
    family: 'gemini',
    keys: { GOOGLE_OAUTH_ACCESS_TOKEN: BEARER, GOOGLE_API_KEY: 'x-goog-api-key' },
    baseVariables: ['GOOGLE_VERTEX_BASE_URL'],
    keepsPath: true,
  },
  together: {
    hosts: [[/^api\.together\.(?:xyz|ai)$/]],
    otherKeys: ['TOGETHER_AI_API_KEY'],
    baseVariables: ['TOGETHER_BASE_URL'],
    chatUrl: 'https://api.together.xyz/v1',
  },
  vercel: {
    hosts: [[/^ai-gateway\.vercel\.sh$/]],
    keys: { AI_GATEWAY_API_KEY: BEARER, VERCEL_OIDC_TOKEN: BEARER },
    chatUrl: 'https://ai-gateway.vercel.sh/v1',
    keepsPath: true,
  },
  huggingface: {
    hosts: [[/^router\.huggingface\.co$/]],
    keys: { HF_TOKEN: BEARER },
    chatUrl: 'https://router.huggingface.co/v1',
  },
  openrouter: {
    hosts: [[/^(?:[a-z]+\.)?openrouter\.ai$/, /^\/api\//]],
    chatUrl: 'https://openrouter.ai/api/v1',
  },
  deepseek: { hosts: [[/^api\.deepseek\.com$/]], chatUrl: 'https://api.deepseek.com/v1' },
  xai: { hosts: [[/^(?:[a-z\d-]+\.)?api\.x\.ai$/]], chatUrl: 'https://api.x.ai/v1' },
  perplexity: { hosts: [[/^api\.perplexity\.ai$/]], chatUrl: 'https://api.perplexity.ai' },
  fireworks: { hosts: [[/^api\.fireworks\.ai$/]], chatUrl: 'https://api.fireworks.ai/inference/v1' },
  cerebras: { hosts: [[/^api\.cerebras\.ai$/]], chatUrl: 'https://api.cerebras.ai/v1' },
  voyage: { hosts: [[/^api\.voyageai\.com$/]] },
}

const ROWS = Object.entries(PROVIDERS)
const OLLAMA_PORT = '11434'

/** The name of the provider that is known to serve `url`. */
export function providerAt({ hostname, port, pathname }: URL): string | undefined {
  if (port === OLLAMA_PORT && /^\/(?:api|v1)\//.test(pathname)) return 'ollama'
  const name = hostname.replace(/\.$/, '')
  return ROWS.find(([, { hosts }]) =>
    hosts.some(([host, path]) => host.test(name) && (path?.test(pathname) ?? true)),
  )?.[0]
}

const usualKey = (provider: string): string => `${provider.toUpperCase()}_API_KEY`

export function keysOf(provider: string): Record<string, string> {
  return PROVIDERS[provider]?.keys ?? { [usualKey(provider)]: BEARER }
}

export function keyVariablesOf(provider: string): string[] {
  const { keys = {}, otherKeys = [] } = PROVIDERS[provider] ?? {}
  return [usualKey(provider), ...Object.keys(keys), ...otherKeys]
}

/** The variables from which SDKs take a provider's key. */
export const KEY_VARIABLES: ReadonlySet<string> = new Set(Object.keys(PROVIDERS).flatMap(keyVariablesOf))

/** Ollama's host is often written without scheme and port. */
export function asOllamaUrl(host: string): string {
  return host.includes('://') ? host : `http://${host}${/:\d/.test(host) ? '' : `:${OLLAMA_PORT}`}`
}

const BASE_URL_VARIABLES = ROWS.flatMap(([, { baseVariables = [], otherBaseVariables = [] }]) => [
  ...baseVariables,
  ...otherBaseVariables,
])

/** Whether `url` lies under a base URL in one of the SDKs' environment variables. */
export function isUnderBaseUrl(url: URL, environment: NodeJS.ProcessEnv = variables()): boolean {
  return BASE_URL_VARIABLES.some((variable) => {
    const value = environment[variable]?.trim()
    if (!value) return false
    // Ollama's variable is often a bare `host:port`.
    const text = /^[^/]+:\d+$/.test(value) ? `http://${value}` : value
    const base = URL.parse(text)
    return base?.origin === url.origin && `${url.pathname}/`.startsWith(base.pathname.replace(/\/?$/, '/'))
  })
}
