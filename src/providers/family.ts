import { providerAt } from './hosts.ts'
import { registeredProviderOf } from './registry.ts'
import type { Family } from './route.ts'
import { routesAt } from './routes.ts'

const BY_PROVIDER: Record<string, Family> = {
  anthropic: 'anthropic',
  gemini: 'gemini',
  vertex: 'gemini',
  bedrock: 'bedrock',
  ollama: 'ollama',
  cohere: 'cohere',
}

/** Whose conventions a URL follows. Most APIs that llmh does not know imitate OpenAI's. */
export function familyOf(url: URL): Family {
  return routesAt(url)[0]?.family ?? BY_PROVIDER[providerAt(url) ?? ''] ?? 'openai'
}

/** The provider's name, where the URL gives it away. Otherwise the format of the call decides. */
export function providerNameAt(url: URL): string | undefined {
  return registeredProviderOf(url)?.name ?? (familyOf(url) === 'bedrock' ? 'bedrock' : providerAt(url))
}
