// node:http2, which is Bedrock's default. A session opens before its requests show what it is for.
import type {
  ClientHttp2Session,
  ClientHttp2Stream,
  ClientSessionRequestOptions,
  OutgoingHttpHeaders,
  SecureClientSessionOptions,
} from 'node:http2'
import { syncBuiltinESMExports } from 'node:module'
import { nextTurn } from '../core/clock.ts'
import { currentScope } from '../harness/current-scope.ts'
import { type Connect, inProcessSession, type OpenStream, serveStream } from './node-http2-call.ts'
import { patch, privateField } from './patch.ts'
import { holdingConnections } from './sockets.ts'
import { isProviderOrigin, trafficOf } from './traffic.ts'
import { refuseUnreplayable } from './unreplayable.ts'

/** Sends the session's LLM requests to llmh, and the others to `openLive`. */
function route(
  session: ClientHttp2Session,
  origin: string,
  connect: Connect,
  openLive: OpenStream,
  onClaim?: () => void,
): void {
  session.request = (
    headers: OutgoingHttpHeaders = {},
    options?: ClientSessionRequestOptions,
  ): ClientHttp2Stream => {
    // undici speaks HTTP/2 through this module, and llmh has seen its requests at the dispatcher.
    if (privateField(session, 'client') !== undefined) return openLive(headers, options)
    const scope = currentScope()
    const url = URL.parse(`${origin}${String(headers[':path'] ?? '/')}`)
    const head = url && { method: String(headers[':method'] ?? 'GET'), url, headers }
    const traffic = scope && head && !session.closed && !session.destroyed && trafficOf(head, scope.settings)
    if (!traffic) return openLive(headers, options)
    const claim = { traffic, scope }
    const isGrpc = String(headers['content-type']).startsWith('application/grpc')
    const refusal = isGrpc ? refuseUnreplayable('gRPC', claim, head) : undefined
    if (isGrpc && !refusal) return openLive(headers, options)

    onClaim?.()
    // One session for each request: it cannot be taken for another test's.
    const inner = inProcessSession(connect, origin, (served) =>
      serveStream(claim, head.url, served, { stream, openLive }),
    )
    const stream = inner.request(headers, options)
    const abandon = (): void => (session.closed ? undefined : inner.destroy())
    session.once('close', abandon)
    stream.once('close', () => {
      session.off('close', abandon)
      inner.destroy()
    })
    if (refusal) process.nextTick(() => stream.destroy(refusal))
    return stream
  }
}

const intercepting = (connect: Connect): Connect =>
  function (authority, ...rest) {
    const scope = currentScope()
    const url = typeof authority === 'string' || 'href' in authority ? URL.parse(String(authority)) : null
    if (!scope || !url) return connect(authority, ...rest)
    const options = rest.find((each) => typeof each === 'object') as SecureClientSessionOptions | undefined

    if (scope.settings.mode === 'replay' && isProviderOrigin(url, scope.settings)) {
      const session = inProcessSession(connect, url.origin, (served) => served.stream.close())
      const listener = rest.find((each) => typeof each === 'function')
      if (listener) session.once('connect', listener as () => void)
      route(session, url.origin, connect, session.request.bind(session))
      return session
    }

    const [session, release] = holdingConnections(() => connect(authority, ...rest))
    const request = session.request.bind(session)
    const openLive: OpenStream = (...args) => {
      if (!session.closed && !session.destroyed) {
        release()
        return request(...args)
      }
      if (!claimed) return request(...args)
      // A client may close its session as soon as the request is made, and llmh sends it later.
      const fresh = connect(authority, options).on('error', () => {})
      return fresh.request(...args).once('close', () => fresh.close())
    }
    let claimed = false
    route(session, url.origin, connect, openLive, () => (claimed = true))
    void nextTurn().then(() => claimed || release())
    return session
  }

export function interceptHttp2(): void {
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] }
  const wasLoaded = moduleLoadList.includes('NativeModule http2')
  patch(process.getBuiltinModule('node:http2'), 'connect', intercepting)
  // For `import { connect } from 'node:http2'` in a module that came before llmh.
  if (wasLoaded) syncBuiltinESMExports()
}
