import { isSecretParameter } from '../../cassette/secrets.ts'
import { LlmhError } from '../../core/errors.ts'
import type { RecordedRequest } from '../../core/message.ts'
import { printable } from '../../core/printable.ts'
import { buildRequest, type BuildableProvider } from '../../providers/build-request.ts'
import { familyOf } from '../../providers/family.ts'
import { isUnderBaseUrl, providerAt } from '../../providers/hosts.ts'
import { endpointOf } from '../../providers/request-identity.ts'
import { checkOption } from '../check-option.ts'

// Anyone can own a host under these providers' domains, and Ollama is known by its port on any host.
const TENANT_HOSTS = ['azure', 'ollama']
// Where the environment's base URL for a protocol stands in for any recorded host of that protocol.
const VARIABLES: Partial<Record<BuildableProvider, string>> = {
  openai: 'OPENAI_BASE_URL',
  anthropic: 'ANTHROPIC_BASE_URL',
  gemini: 'GOOGLE_GEMINI_BASE_URL',
  mistral: 'MISTRAL_BASE_URL',
  ollama: 'OLLAMA_HOST',
}

/** The recorded call below another base, which is given as that provider's SDK takes it. */
function rebased(url: URL, provider: BuildableProvider, baseUrl?: string): URL {
  const moved = new URL(buildRequest(provider, { model: 'm', prompt: '', baseUrl }).url)
  moved.pathname = moved.pathname.slice(0, -endpointOf(moved).length) + endpointOf(url)
  for (const [name, value] of url.searchParams) moved.searchParams.set(name, value)
  return moved
}

function destinationOf(url: URL, baseUrl: string | undefined): URL | undefined {
  const known = providerAt(url)
  const provider = (known === 'mistral' ? known : familyOf(url)) as BuildableProvider
  const variable =
    url.pathname.includes('/deployments/') || known === 'vertex' ? undefined : VARIABLES[provider]
  if (baseUrl !== undefined) {
    if (variable !== undefined) return rebased(url, provider, baseUrl)
    checkOption(
      '--base-url',
      baseUrl,
      /^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl),
      'an http or https URL',
    )
    return new URL(new URL(baseUrl).origin + url.pathname + url.search)
  }
  if (isUnderBaseUrl(url)) return url
  if (variable !== undefined && process.env[variable]?.trim() && (known ?? provider) === provider)
    return rebased(url, provider)
  const isProvidersOwn =
    known !== undefined && !TENANT_HOSTS.includes(known) && url.protocol === 'https:' && url.port === ''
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
