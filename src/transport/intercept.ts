import { interceptFetch } from './fetch.ts'
import { interceptHttp } from './node-http.ts'
import { interceptHttp2 } from './node-http2.ts'
import { watchOwnPorts } from './own-ports.ts'
import { guardSockets } from './sockets.ts'
import { interceptUndici } from './undici.ts'

const STARTED = Symbol.for('llmh.intercepting')

/**
 * From now on, hands each LLM call to the scope that is running. It is synchronous because SDKs
 * capture `fetch` when they are built. Where no scope is running, nothing is touched.
 */
export function intercept(): void {
  // Each time: a socket mock that started before llmh takes this patch with it when it stops.
  guardSockets()
  if (STARTED in globalThis) return
  Object.defineProperty(globalThis, STARTED, { value: true })
  watchOwnPorts()
  interceptFetch()
  interceptUndici()
  interceptHttp()
  interceptHttp2()
}
