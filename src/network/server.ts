import { defineNetwork } from 'msw/experimental'
import { sharedState } from '../base/shared-state.ts'
import { FetchSource } from './fetch/fetch-source.ts'
import { guardSockets } from './guards/sockets.ts'
import { httpSource } from './node-http.ts'
import { http2Source } from './node-http2.ts'
import { watchOwnPorts } from './own-ports.ts'
import { traceFetch } from './own-requests.ts'
import type { RequestSource } from './source.ts'
import { undiciSource, watchEarlierDispatchers } from './undici.ts'

/**
 * Starts an MSW server. It is what `setupServer` builds, but for the listener that clones each response:
 * an SDK that cancels a cloned body, as after a 429, waits for ever.
 */
export function startServer(sources: RequestSource[]): void {
  const options = { sources, handlers: [], context: { quiet: true } }
  defineNetwork({ ...options, onUnhandledFrame: 'bypass' }).enable()
}

/**
 * From now on, the MSW server sees the requests of every client. It is synchronous because SDKs
 * capture `fetch` when they are built. Where no scope is running, nothing is touched.
 */
export function intercept(): void {
  // Each time: a socket mock that started before llmh takes this patch with it when it stops.
  guardSockets()
  sharedState('intercepting', () => {
    watchOwnPorts()
    traceFetch()
    startServer([new FetchSource(), httpSource, http2Source, undiciSource])
    watchEarlierDispatchers()
    return true
  })
}
