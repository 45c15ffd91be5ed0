import { sharedState } from '../base/shared-state.ts'
import { FetchSource } from './fetch/fetch-source.ts'
import { guardSockets } from './guards/sockets.ts'
import { httpSource } from './node-http/node-http.ts'
import { http2Source } from './node-http2/node-http2.ts'
import { watchOwnPorts } from './own-ports.ts'
import { startServer } from './server.ts'
import { undiciSource, watchEarlierDispatchers } from './undici/undici.ts'

/**
 * From now on, the MSW server sees the requests of every client. It is synchronous because SDKs
 * capture `fetch` when they are built. Where no scope is running, nothing is touched.
 */
export function intercept(): void {
  // Each time: a socket mock that started before llmh takes this patch with it when it stops.
  guardSockets()
  sharedState('intercepting', () => {
    watchOwnPorts()
    startServer([new FetchSource(), httpSource, http2Source, undiciSource])
    watchEarlierDispatchers()
    return true
  })
}
