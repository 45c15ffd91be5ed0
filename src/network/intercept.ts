import { EventEmitter } from 'node:events'
import type { ClientRequest } from 'node:http'
import type { ClientHttp2Session } from 'node:http2'
import { sharedState } from '../base/shared-state.ts'
import { interceptFetch } from './fetch/fetch-source.ts'
import { watchHttpRequest } from './node-http/node-http.ts'
import { watchHttp2Session } from './node-http2/node-http2.ts'
import { watchOwnPorts } from './own-ports.ts'
import { patch } from './patch.ts'
import { guardSockets } from './guards/sockets.ts'
import { watchDispatcher, watchEarlierDispatchers } from './undici/undici.ts'

type Init = (this: object, options: unknown) => void

/**
 * Every client's request, session or dispatcher is an EventEmitter, and Node's own `domain` module
 * watches them being made in this way. So llmh loads no client to patch it, and it finds every copy
 * of undici, bundled ones included.
 */
const watchingClients = (init: Init): Init =>
  function (options) {
    init.call(this, options)
    if ('onSocket' in this && 'setSocketKeepAlive' in this) watchHttpRequest(this as ClientRequest)
    else if ('goaway' in this && 'request' in this) watchHttp2Session(this as ClientHttp2Session)
    else if ('dispatch' in this && 'upgrade' in this) watchDispatcher(this)
  }

/**
 * From now on, hands each LLM call to the scope that is running. It is synchronous because SDKs
 * capture `fetch` when they are built. Where no scope is running, nothing is touched.
 */
export function intercept(): void {
  // Each time: a socket mock that started before llmh takes this patch with it when it stops.
  guardSockets()
  sharedState('intercepting', () => {
    watchOwnPorts()
    interceptFetch()
    watchEarlierDispatchers()
    patch(EventEmitter, 'init', watchingClients)
    return true
  })
}
