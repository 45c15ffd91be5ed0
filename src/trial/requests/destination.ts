import { LlmhError } from '../../base/errors.ts'
import { printable } from '../../base/terminal/printable.ts'
import { checkOption } from '../../base/check-option.ts'
import { buildRequest } from '../../providers/build-request.ts'
import { familyOf } from '../../providers/protocols.ts'
import { providerAt, PROVIDERS } from '../../providers/provider-table.ts'
import { endpointOf } from '../../providers/request-identity.ts'
import { isSecretParameter } from '../../secrets/names.ts'
import type { RecordedRequest } from '../../wire/message.ts'

/** Whose key a recorded call takes, wherever it is sent. */
export function providerOf(url: URL): string {
  if (url.pathname.includes('/openai/deployments/')) return 'azure'
  return providerAt(url) ?? (url.pathname.includes('/publishers/') ? 'vertex' : familyOf(url))
}

/** The recorded call below another base, which is given as that provider's SDK takes it. */
function rebased(url: URL, provider: string, baseUrl: string): URL {
  const family = familyOf(url)
  if (PROVIDERS[provider]?.keepsPath || PROVIDERS[family]?.keepsPath) {
    const isUrl = /^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl)
    checkOption('The base URL', baseUrl, isUrl, 'an http or https URL')
    return new URL(new URL(baseUrl).origin + url.pathname + url.search)
  }
  const protocol = provider === 'mistral' ? provider : family
  const moved = new URL(buildRequest(protocol, { model: 'm', prompt: '', baseUrl }).url)
  moved.pathname = moved.pathname.slice(0, -endpointOf(moved).length) + endpointOf(url)
  for (const [name, value] of url.searchParams) moved.searchParams.set(name, value)
  return moved
}

function destinationOf(url: URL, baseUrl: string | undefined): URL | undefined {
  const [known, provider] = [providerAt(url), providerOf(url)]
  // The variables of Ollama and Gemini name a base for their own protocols, not for their copies of OpenAI's.
  const isCopy = ['ollama', 'gemini'].includes(provider) && familyOf(url) !== provider
  // A key goes to its own provider's base URL, and not to another's.
  const [variable = ''] = PROVIDERS[provider]?.baseVariables ?? []
  const base = baseUrl ?? (isCopy ? undefined : process.env[variable]?.trim())
  if (base) return rebased(url, provider, base)
  const isProvidersOwn =
    known !== undefined && !PROVIDERS[known]?.hasTenants && url.protocol === 'https:' && url.port === ''
  const isOllamasOwn = /^(?:http:\/\/(?:127\.0\.0\.1|localhost):11434|https:\/\/ollama\.com)$/.test(
    url.origin,
  )
  return isProvidersOwn || isOllamasOwn ? url : undefined
}

/**
 * The request, addressed to where a key may go: `baseUrl`, the base URL in the environment, or the
 * provider's own host. A cassette can come from anyone's pull request, so a host that only it names gets nothing.
 */
export function addressed(request: RecordedRequest, baseUrl: string | undefined): RecordedRequest {
  const recorded = new URL(request.url)
  // What stands in the cassette for a key is a placeholder.
  for (const name of [...recorded.searchParams.keys()].filter(isSecretParameter))
    recorded.searchParams.delete(name)
  recorded.username = recorded.password = ''
  const url = destinationOf(recorded, baseUrl)
  if (url !== undefined) return { ...request, url: url.href }
  throw new LlmhError(
    'LLMH_UNTRUSTED_HOST',
    `Calls were recorded at ${printable(recorded.origin)}, and llmh sends no key to a host that only a cassette names. Say where they go with --base-url or the SDK's base URL variable, or leave them out with --from or --only.`,
  )
}
