import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { LlmhError } from '../../base/errors.ts'
import type { Settings } from '../../config/settings.ts'
import { isProviderUrl } from '../../providers/recognise.ts'
import { isLoopback } from '../own-ports.ts'
import { readIfPossible } from '../placeholders/placeholders.ts'
import { isListed } from '../traffic.ts'

/** The proxy's `/name/...` leads to `base`, and `variables` tell clients so. */
export interface Route {
  name: string
  variables: string[]
  base: URL
}

function providers(): [name: string, variables: string[], fallback?: string][] {
  const region = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || 'us-east-1'
  return [
    ['openai', ['OPENAI_BASE_URL', 'OPENAI_API_BASE'], 'https://api.openai.com/v1'],
    ['anthropic', ['ANTHROPIC_BASE_URL'], 'https://api.anthropic.com'],
    ['gemini', ['GOOGLE_GEMINI_BASE_URL'], 'https://generativelanguage.googleapis.com'],
    ['bedrock', ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME'], `https://bedrock-runtime.${region}.amazonaws.com`],
    ['ollama', ['OLLAMA_HOST'], 'http://127.0.0.1:11434'],
    ['mistral', ['MISTRAL_BASE_URL'], 'https://api.mistral.ai/v1'],
    ['cohere', ['CO_API_URL'], 'https://api.cohere.com'],
    ['groq', ['GROQ_BASE_URL'], 'https://api.groq.com'],
    ['azure', ['AZURE_OPENAI_ENDPOINT']],
    ['vertex', ['GOOGLE_VERTEX_BASE_URL']],
  ]
}

function baseIn(variable: string, dotenv: Record<string, string | undefined>): URL | undefined {
  const value = process.env[variable]?.trim() || dotenv[variable]
  if (!value) return undefined
  const isBare = variable === 'OLLAMA_HOST' && !value.includes('://')
  const url = URL.parse(isBare ? `http://${value}${/:\d+$/.test(value) ? '' : ':11434'}` : value)
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new LlmhError(
    'LLMH_BAD_ENVIRONMENT',
    `${variable} must be a URL that starts with http:// or https://.`,
  )
}

const pathOf = ({ pathname }: URL): string => pathname.replace(/\/$/, '')

/** Each provider is reached where the environment says, else at its own host. */
export function routesFor(settings: Settings, port: number): Route[] {
  // The proxy's variables win over a `.env` file in the client, whose key must still go to its own host.
  const dotenv = parseEnv(readIfPossible(join(settings.root, '.env'))) as Record<string, string | undefined>
  // A shell that has the proxy's own variables would make it forward to itself.
  const isElsewhere = (url: URL | undefined): boolean =>
    url !== undefined && !(isLoopback(url) && url.port === String(port))
  return providers().flatMap(([name, variables, fallback]) => {
    const base =
      variables.map((variable) => baseIn(variable, dotenv)).find(isElsewhere) ?? URL.parse(fallback ?? '')
    return base && !isListed(settings.ignoreHosts, base) ? [{ name, variables, base }] : []
  })
}

export function environmentFor(routes: Route[], origin: string): Record<string, string> {
  const bases = routes.flatMap(({ name, variables, base }) =>
    variables.map((variable) => [variable, `${origin}/${name}${pathOf(base)}`] as const),
  )
  return { LLMH_PROXY_URL: origin, ...Object.fromEntries(bases) }
}

/** Where a request for `asked` goes: `/openai/v1/...`, or `/https/host/...` for any known or configured host. */
export function targetOf(asked: URL, routes: Route[], settings: Settings): URL {
  const [, name = '', rest = ''] = /^\/([^/]*)(.*)$/.exec(asked.pathname) ?? []
  const route = routes.find((each) => each.name === name)
  if (route && `${rest}/`.startsWith(`${pathOf(route.base)}/`))
    return new URL(route.base.origin + rest + asked.search)

  const url = name === 'http' || name === 'https' ? URL.parse(`${name}:/${rest}${asked.search}`) : null
  if (url === null) {
    const prefixes = routes.map((each) => `/${each.name}${pathOf(each.base)}`).join(', ')
    throw new LlmhError(
      'LLMH_PROXY_NO_ROUTE',
      `The proxy has no route for ${asked.pathname}. Start the path with ${prefixes} or /https/HOST.`,
    )
  }
  if (!isListed(settings.ignoreHosts, url) && (isListed(settings.hosts, url) || isProviderUrl(url)))
    return url
  throw new LlmhError(
    'LLMH_PROXY_UNKNOWN_HOST',
    `The proxy forwards only to providers, and ${url.host} is not known as one. Add it to LLMH_HOSTS, or to hosts in llmh.config.js.`,
  )
}
