import type { Settings } from '../config/settings.ts'
import { hasLlmPath, isProviderUrl, isTokenExchange } from '../providers/recognise.ts'
import { isLoopback, isOwnPort, portOf } from './own-ports.ts'
import { leaksPlaceholder } from './guards/placeholder-guard.ts'
import { isTokenizerTable } from './side-traffic/tokenizer-tables.ts'

/**
 * Why llmh takes a request out of its client's hands.
 *
 * - `llm`: it goes to a provider.
 * - `llm-path`: its path is that of a known API on an unknown host, so the body decides.
 * - `token`: it trades credentials for an access token.
 * - `tokenizer`: it downloads a tokenizer's table.
 * - `placeholder`: it is none of these, and may take a placeholder key off this machine.
 */
export type Traffic = 'llm' | 'llm-path' | 'token' | 'tokenizer' | 'placeholder'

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

function byAddress({ method, url }: RequestHead, settings: Settings): Traffic | undefined {
  if (isListed(settings.ignoreHosts, url)) {
    return offersPlaceholders(settings) && isTokenExchange(url) && !isLoopback(url)
      ? 'placeholder'
      : undefined
  }
  const configured = isListed(settings.hosts, url)
  if (!configured && isOwnPort(url)) return undefined
  if (isTokenExchange(url)) return offersPlaceholders(settings) ? 'token' : undefined
  if (isTokenizerTable(url)) return settings.mode === 'passthrough' ? undefined : 'tokenizer'
  if (configured || isProviderUrl(url)) return 'llm'
  return hasLlmPath(method, url) ? 'llm-path' : undefined
}

export function offersPlaceholders({ mode }: Settings): boolean {
  return mode === 'replay' || mode === 'hybrid'
}

/** The one place that says which requests concern llmh. `undefined` means: leave it untouched. */
export function trafficOf(head: RequestHead, settings: Settings): Traffic | undefined {
  if (head.url.protocol !== 'https:' && head.url.protocol !== 'http:') return undefined
  return byAddress(head, settings) ?? (leaksPlaceholder(head) ? 'placeholder' : undefined)
}

/** Whether everything at this origin is a provider's, whatever the path. */
export function isProviderOrigin(url: URL, settings: Settings): boolean {
  return byAddress({ method: 'GET', url: new URL(url.origin) }, settings) === 'llm'
}
