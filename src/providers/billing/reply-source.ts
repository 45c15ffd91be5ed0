import { sharedState } from '../../base/shared-state.ts'

// `Output` and `LlmCall` are public, and users compare them whole. So the reply behind one is kept beside it.
const sources = sharedState('reply-sources', () => new WeakMap<object, unknown>())

/** Keeps the response to a recorded request, or the SDK's result that an `Output` was read from. */
export function noteSource(key: object, source: unknown): void {
  sources.set(key, source)
}

export function sourceOf(key: object): unknown {
  return sources.get(key)
}
