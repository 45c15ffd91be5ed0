import { AsyncLocalStorage } from 'node:async_hooks'
import { sharedState } from '../../base/shared-state.ts'

const direct = sharedState('direct-requests', () => new AsyncLocalStorage<true>())

/** Sends a request of llmh's own to a service, past the recorder. */
export function fetchDirectly(url: URL, init: RequestInit): Promise<Response> {
  return direct.run(true, fetch, url, init)
}

export function isSentDirectly(): boolean {
  return direct.getStore() === true
}
