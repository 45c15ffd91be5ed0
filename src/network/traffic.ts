import { HANDLING } from '../config/config.ts'
import type { Service } from '../config/services.ts'
import type { Settings } from '../config/settings.ts'
import {
  hasLlmPath,
  isProviderUrl,
  isSdkAgent,
  isTelemetry,
  isTokenExchange,
  listsSdkHeaders,
} from '../providers/recognise.ts'
import type { Call, Traffic } from '../scope/call.ts'
import { noteLiveHost } from '../scope/live-hosts.ts'
import type { Scope } from '../scope/scope.ts'
import { mayBeLogin } from '../tools/mcp/logins-under-way.ts'
import { isSentDirectly } from '../tools/services/direct.ts'
import { leaksPlaceholder } from './guards/placeholder-guard.ts'
import { someHeader } from './headers.ts'
import { applications } from './local-servers.ts'
import { isLoopback, isOwnPort, portOf } from './own-ports.ts'
import { redirectorOf } from './redirects.ts'
import { isTokenizerTable } from './side-traffic/side-traffic.ts'
import { expectAnswer } from './silent-hosts.ts'

/** `llm-path`: its path is that of a known API on an unknown host, so the body decides. */
type Suspected = Traffic | 'llm-path'

/** A request that a client has begun, and that llmh takes out of its hands. */
export interface Intercepted {
  traffic: Suspected
  /** The one that was running at that moment. */
  scope: Scope
  url: URL
}

export interface RequestHead {
  method: string
  url: URL
  /** In whatever shape the client holds them. */
  headers?: unknown
}

/** Whether a list of `host[:port]` has the host of `url`. `*.example.com` stands for its subdomains. */
export function isListed(hosts: readonly string[], url: URL): boolean {
  return hosts.some((entry) => {
    const [, name = '', port] = /^(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? []
    if (port !== undefined && Number(port) !== portOf(url)) return false
    return name.startsWith('*.') ? url.hostname.endsWith(name.slice(1)) : url.hostname === name
  })
}

export function serviceAt(url: URL, { services }: Settings): Service | undefined {
  return services.find(({ host }) => isListed([host], url))
}

/** The service that a tool's request is stored under: that of its host, or the one that redirected to it. */
export function serviceOf(url: URL, scope: Scope): Call['service'] {
  const [own, other] = [serviceAt(url, scope.settings), redirectorOf(url, scope)?.service]
  return own ?? (other && { ...other, isElsewhere: true })
}

function byAddress({ method, url, headers }: RequestHead, settings: Settings): Suspected | undefined {
  if (isListed(settings.ignoreHosts, url)) {
    return offersPlaceholders(settings) && isTokenExchange(url) && !isLoopback(url)
      ? 'placeholder'
      : undefined
  }
  const configured = isListed(settings.hosts, url)
  // One host may serve a model too, as `localhost` without a port does.
  if (serviceAt(url, settings) && !configured && !isProviderUrl(url) && !someHeader(headers, isSdkAgent))
    return isSentDirectly() ? undefined : 'tool'
  if (!configured && isOwnPort(url)) return undefined
  if (isTokenExchange(url)) return offersPlaceholders(settings) ? 'token' : undefined
  if (isTokenizerTable(url))
    return !HANDLING[settings.mode].usesCassette && !settings.trial ? undefined : 'tokenizer'
  if (configured || isProviderUrl(url) || someHeader(headers, isSdkAgent))
    return isTelemetry(method, url.pathname) ? 'telemetry' : 'llm'
  if (method === 'OPTIONS' && hasLlmPath('POST', url) && someHeader(headers, listsSdkHeaders)) return 'llm'
  return hasLlmPath(method, url) ? 'llm-path' : undefined
}

export function offersPlaceholders({ mode, trial }: Settings): boolean {
  return HANDLING[mode].replays || trial !== undefined
}

/** The one place that says which requests concern llmh. `undefined` means: leave it untouched. */
export function trafficOf(head: RequestHead, settings: Settings): Suspected | undefined {
  if (head.url.protocol !== 'https:' && head.url.protocol !== 'http:') return undefined
  return byAddress(head, settings) ?? (leaksPlaceholder(head) ? 'placeholder' : undefined)
}

/** The same within a test, where a request that follows a recorded redirect is recorded too. */
export function trafficIn(head: RequestHead, scope: Scope): Suspected | undefined {
  const traffic = trafficOf(head, scope.settings)
  // An application's own `/api/chat` takes a model and messages, as Ollama's does.
  if (traffic === 'llm-path' && applications.find(scope)?.has?.(head.url)) return undefined
  if (traffic !== undefined && traffic !== 'llm-path' && traffic !== 'placeholder') return traffic
  const redirector = redirectorOf(head.url, scope)
  const isLeftAlone = (): boolean =>
    isListed(scope.settings.ignoreHosts, head.url) || isOwnPort(head.url) || isTokenExchange(head.url)
  if (redirector === undefined || isSentDirectly() || isLeftAlone()) return traffic
  return redirector.service === undefined ? 'llm' : 'tool'
}

function couldBeService(url: URL, settings: Settings): boolean {
  return (
    url.host !== '' && !isListed(settings.ignoreHosts, url) && !serviceAt(url, settings) && !isOwnPort(url)
  )
}

/** The OAuth server of a recorded MCP server may be on any host. */
function loginTraffic({ method, url, headers }: RequestHead, scope: Scope): 'token' | undefined {
  const isForm = (): boolean => someHeader(headers, (text) => text.includes('x-www-form-urlencoded'))
  return mayBeLogin(scope, method, url, isForm) &&
    !isListed(scope.settings.ignoreHosts, url) &&
    !serviceAt(url, scope.settings)
    ? 'token'
    : undefined
}

export function interceptedAs(head: RequestHead, scope: Scope | undefined): Intercepted | undefined {
  const traffic = scope && (trafficIn(head, scope) ?? loginTraffic(head, scope))
  if (scope && !traffic && couldBeService(head.url, scope.settings)) {
    noteLiveHost(scope, head.url.host)
    if (!applications.find(scope)?.has?.(head.url)) expectAnswer(scope, head.url.host)
  }
  if (!traffic) return undefined
  // A test that did not await its call must not end before a handler has heard of it.
  scope.markBusy()
  return { traffic, scope, url: head.url }
}

/** Whether everything at this origin is a provider's, whatever the path. */
export function isProviderOrigin(url: URL, settings: Settings): boolean {
  return byAddress({ method: 'GET', url: new URL(url.origin) }, settings) === 'llm'
}
