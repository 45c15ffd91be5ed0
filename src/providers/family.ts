import { providerAt } from './hosts.ts'
import { type Family, routesAt } from './routes.ts'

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
