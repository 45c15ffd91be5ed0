import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { LlmhError } from '../../base/errors.ts'
import type { Settings } from '../../config/settings.ts'
import { asOllamaUrl, providerAt, PROVIDERS } from '../../providers/provider-table.ts'
import { isProviderUrl } from '../../providers/recognise.ts'
import { isLoopback } from '../own-ports.ts'
import { readIfPossible } from '../placeholders/placeholders.ts'
import { isListed } from '../traffic.ts'

/** The proxy's `/name/...` leads to `base`, and `variables` tell clients so. */
export interface ProxyRoute {
  name: string
  variables: string[]
  base: URL
  /** Whether the user set the first of `variables`. If not, a client that reads it expects no value there. */
  isChosen: boolean
}

function providers(): [name: string, variables: string[], fallback?: string][] {
  return Object.entries(PROVIDERS).flatMap(
    ([name, { baseVariables = [], baseUrl }]): ReturnType<typeof providers> => [
      [name, baseVariables, baseUrl],
      // Clients differ in which of them they prefer, so each keeps its own host where several are set.
      ...baseVariables
        .slice(1)
        .map((each): [string, string[]] => [each.toLowerCase().replaceAll('_', '-'), [each]]),
    ],
  )
}

type Dotenv = Record<string, string | undefined>

/** What a client may load later. The proxy's variables win over these, but a key must still go to its own host. */
export function dotenvOf({ root }: Settings): Dotenv {
  const files = ['.env.local', '.env'].map((name) => parseEnv(readIfPossible(join(root, name))))
  return Object.assign({}, ...files) as Dotenv
}

/** `null` where the value is no URL. */
function baseIn(variable: string, environment: Dotenv, dotenv: Dotenv): URL | undefined | null {
  const value = environment[variable]?.trim() || dotenv[variable]
  if (!value) return undefined
  const url = URL.parse(variable === 'OLLAMA_HOST' ? asOllamaUrl(value) : value)
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null
}

export function checkBaseVariables(settings: Settings): void {
  const dotenv = dotenvOf(settings)
  const bad = providers()
    .flatMap(([, variables]) => variables)
    .find((variable) => baseIn(variable, process.env, dotenv) === null)
  if (bad !== undefined)
    throw new LlmhError('LLMH_BAD_ENVIRONMENT', `${bad} must be a URL that starts with http:// or https://.`)
}

const pathOf = ({ pathname }: URL): string => pathname.replace(/\/$/, '')

/** Each provider is reached where the environment says, else at its own host. */
export function routesFor(settings: Settings, port: number, environment: Dotenv = process.env): ProxyRoute[] {
  const dotenv = dotenvOf(settings)
  // A shell that has the proxy's own variables would make it forward to itself.
  const isElsewhere = (url: URL | undefined | null): boolean =>
    url instanceof URL && !(isLoopback(url) && url.port === String(port))
  return providers().flatMap(([name, variables, fallback]) => {
    const given = variables.map((variable) => baseIn(variable, environment, dotenv))
    if (given.includes(null)) return []
    const base = given.find(isElsewhere) ?? URL.parse(fallback ?? '')
    if (!base || isListed(settings.ignoreHosts, base)) return []
    return [{ name, variables, base, isChosen: isElsewhere(given[0]) }]
  })
}

export function environmentFor(routes: ProxyRoute[], origin: string): Record<string, string> {
  const bases = routes.flatMap(({ name, variables, base }) =>
    variables.map((variable) => [variable, `${origin}/${name}${pathOf(base)}`] as const),
  )
  return Object.fromEntries(bases)
}

/** Without this, a client behind a company's proxy would ask that proxy for llmh's loopback address. */
export function withoutProxyForLoopback({ no_proxy, NO_PROXY }: Dotenv): Record<string, string> {
  const listed = no_proxy || NO_PROXY
  const value = listed === '*' ? listed : [listed, '127.0.0.1'].filter(Boolean).join(',')
  return { NO_PROXY: value, no_proxy: value }
}

/** JavaScript's `AzureOpenAI` prefers OPENAI_BASE_URL to its endpoint. It alone sends `api-version` there. */
function azureTarget(path: string, routes: ProxyRoute[]): URL {
  const base = routes.find(({ name }) => name === 'azure')?.base
  if (base !== undefined) return new URL(`${base.origin}${pathOf(base)}/openai${path}`)
  throw new LlmhError(
    'LLMH_PROXY_NO_ROUTE',
    'An Azure OpenAI client called the route to OpenAI, and nothing was sent. Set AZURE_OPENAI_ENDPOINT before llmh starts, and keep its host out of ignoreHosts.',
  )
}

function targetBelow(
  { name, base, isChosen }: ProxyRoute,
  rest: string,
  asked: URL,
  routes: ProxyRoute[],
): URL {
  const isOpenAis = name === 'openai' && (!isChosen || providerAt(base) === 'openai')
  if (isOpenAis && asked.searchParams.has('api-version'))
    return azureTarget(rest.slice(pathOf(base).length) + asked.search, routes)
  // `@ai-sdk/anthropic` expects the version in its base URL, and Anthropic's own SDKs add it themselves.
  const lacksVersion = name === 'anthropic' && /^\/(?:messages|files|skills)(?:\/|$)/.test(rest)
  return new URL(base.origin + (lacksVersion ? '/v1' : '') + rest + asked.search)
}

/** Where a request for `asked` goes: `/openai/v1/...`, or `/https/host/...` for any known or configured host. */
export function targetOf(asked: URL, routes: ProxyRoute[], settings: Settings): URL {
  const [, name = '', rest = ''] = /^\/([^/]*)(.*)$/.exec(asked.pathname) ?? []
  const route = routes.find((each) => each.name === name)
  if (route && `${rest}/`.startsWith(`${pathOf(route.base)}/`)) return targetBelow(route, rest, asked, routes)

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
