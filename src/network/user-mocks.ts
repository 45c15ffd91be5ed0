// The user's own msw and nock always win. Both are built on @mswjs/interceptors, and this file holds
// all that llmh knows of its internals.
import type { Readable } from 'node:stream'
import type { Call } from '../scope/call.ts'
import { decodeReply } from './compression.ts'

interface RequestSource {
  readyState: string
  emitter: { emitAsPromise(event: Event): Promise<unknown> }
}

interface Globals {
  __MSW_INTERCEPTORS_REGISTRY?: Map<symbol, RequestSource>
  __MSW_INTERNAL_CONNECTION_CONTEXT?: { run<T>(connect: () => T): T }
}

/**
 * msw 2 and nock 14 give each node:http request an agent of their own. It asks `customAgent` for a
 * connection only when no handler has answered, which makes that the place for llmh.
 */
export function isMockAgent(agent: object): agent is { customAgent?: unknown } {
  return 'customAgent' in agent && 'onRequest' in agent
}

/** msw 3 and nock 15 wait at the socket, which a call that llmh answers would never reach. */
export function socketMocks(): RequestSource | undefined {
  const source = (globalThis as Globals).__MSW_INTERCEPTORS_REGISTRY?.get(
    Symbol.for('node-http-request-source'),
  )
  return source?.readyState === 'ACTIVE' ? source : undefined
}

/** Opens a connection that they do not see, for a call that they have been asked about already. */
export function pastSocketMocks<T>(connect: () => T): T {
  const context = socketMocks() && (globalThis as Globals).__MSW_INTERNAL_CONNECTION_CONTEXT
  return context ? context.run(connect) : connect()
}

/** Shows the call to their handlers, without a socket that could let it out. `undefined`: none answered. */
export async function askSocketMocks({ emitter }: RequestSource, call: Call): Promise<Response | undefined> {
  const { url, method, headers, signal, body } = call
  const hasBody = body.length > 0 && method !== 'GET' && method !== 'HEAD'
  const request = new Request(url, { method, headers, signal, body: hasBody ? body : undefined })
  const about = { request, initiator: request, requestId: crypto.randomUUID() }
  const response = await new Promise<Response | undefined>((resolve, reject) => {
    const controller = {
      readyState: 0,
      respondWith: resolve,
      errorWith: reject,
      passthrough: () => resolve(undefined),
    }
    request.signal.throwIfAborted()
    request.signal.addEventListener('abort', () => reject(request.signal.reason))
    emitter
      .emitAsPromise(Object.assign(new Event('request'), about, { controller }))
      .then(controller.passthrough, reject)
  })
  if (response === undefined) return undefined
  if (response.type === 'error') throw new TypeError('fetch failed', { cause: response })
  if (response.body === null) return response
  const stream: Readable = process.getBuiltinModule('node:stream').Readable.fromWeb(response.body, { signal })
  return decodeReply(response, stream)
}

/** Whether this `fetch` will go through undici's `MockAgent`. llmh then waits behind it, at the dispatcher. */
export function hasMockAgent(init: RequestInit | undefined): boolean {
  const dispatchers = init?.dispatcher ? [init.dispatcher] : globalDispatchers()
  return dispatchers.some((dispatcher) => dispatcher !== undefined && 'isMockActive' in dispatcher)
}

/** One for each generation of undici. They exist once any copy of it has loaded. */
export function globalDispatchers(): (object | undefined)[] {
  return [1, 2].map(
    (version) =>
      Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${version}`)) as object | undefined,
  )
}
