// What a proxy does with one request, whether `llmh exec` has started it or a test for its children.
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { isLlmhError, LlmhError } from '../../base/errors.ts'
import { isTokenExchange } from '../../providers/recognise.ts'
import type { Scope } from '../../scope/scope.ts'
import { endToEnd, toHeaders } from '../headers.ts'
import { locationOf } from '../redirects.ts'
import { networkErrorOf, readAll, relayBody, signalOf } from '../relay.ts'
import { type SentRequest, withPath } from '../sent-request.ts'
import { startServer } from '../server.ts'
import { RequestSource } from '../source.ts'
import { trafficOf } from '../traffic.ts'

export const CASSETTE_HEADER = 'x-llmh-cassette'

// `fetch` sets these itself, and asks only for encodings that it can decode.
const NOT_FORWARDED = [
  CASSETTE_HEADER,
  'host',
  'content-length',
  'accept-encoding',
  'expect',
  'proxy-authorization',
]

/** The proxy's process or thread has an MSW server of its own, and this is its only source. */
class ProxySource extends RequestSource {
  enable(): void {}
}

const source = new ProxySource()
startServer([source])

/** The start of a path at the proxy that stands for the origin of `url`. */
function routeOf(incoming: IncomingMessage, { protocol, host, pathname }: URL): string {
  const [asked = ''] = String(incoming.url).split('?')
  return asked.endsWith(pathname) ? asked.slice(0, -pathname.length) : `/${protocol.slice(0, -1)}/${host}`
}

/** Answers one request to the proxy as a call to `url`. */
export async function forward(
  url: URL,
  scope: Scope,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const signal = signalOf(outgoing)
  const method = incoming.method as string
  const headers = toHeaders(endToEnd(toHeaders(incoming.rawHeaders)))
  for (const name of NOT_FORWARDED) headers.delete(name)
  const body = await readAll(incoming)
  // A redirect could lead to a host that the proxy does not forward to.
  const send: SentRequest['send'] = (sent = { pathname: url.pathname, headers, body }) =>
    fetch(withPath(url.href, sent.pathname), {
      method,
      headers: sent.headers,
      signal,
      redirect: 'manual',
      body: sent.body.length > 0 ? sent.body : undefined,
    })
  const traffic = isTokenExchange(url) ? trafficOf({ method, url }, scope.settings) : 'llm'
  const answered =
    traffic &&
    (await source.answerSent({ traffic, scope, url }, { method, url, headers, body, signal, send }))
  const response = answered ?? (await send())
  const { 'content-encoding': _encoding, 'content-length': _length, ...others } = endToEnd(response.headers)
  const target = locationOf(response, url)
  // Only on the same host, since a client keeps its key for a redirect to the proxy.
  if (target?.origin === url.origin)
    others.location = routeOf(incoming, url) + target.pathname + target.search
  outgoing.writeHead(response.status, others).flushHeaders()
  await relayBody(response, outgoing)
}

/** A web page can reach loopback too, directly or under a name of its own that resolves there. */
export function checkSender({ headers, url }: IncomingMessage): void {
  const isOwnName = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i.test(headers.host ?? '') && url?.startsWith('/')
  const isFromPage = headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none'
  if (isOwnName && !isFromPage) return
  throw new LlmhError(
    'LLMH_PROXY_FORBIDDEN',
    isFromPage
      ? 'The proxy takes no requests from web pages.'
      : 'The proxy answers only as a base URL, at 127.0.0.1 or localhost.',
  )
}

export function sendJson(outgoing: ServerResponse, status: number, value: object): void {
  outgoing
    .writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
    .end(JSON.stringify(value))
}

/** Answers a request that could not be forwarded. `onRefusal` hears of it, unless the network is to blame. */
export function sendError(
  outgoing: ServerResponse,
  error: unknown,
  onRefusal: (error: LlmhError) => void,
): void {
  if (outgoing.headersSent || outgoing.destroyed) return void outgoing.destroy()
  if (!isLlmhError(error)) {
    return sendJson(outgoing, 502, {
      error: { message: `llmh: The provider could not be reached: ${networkErrorOf(error).message}` },
    })
  }
  onRefusal(error)
  const status = error.code === 'LLMH_PROXY_FORBIDDEN' || error.code === 'LLMH_PROXY_UNKNOWN_HOST' ? 403 : 400
  sendJson(outgoing, status, { error: { message: `llmh: ${error.message}`, code: error.code } })
}

/** Gives the error. A client that can also speak plain HTTP, as Codex can, takes this status as the sign to do so. */
export function refuseUpgrade(socket: Duplex): LlmhError {
  const error = new LlmhError(
    'LLMH_UNREPLAYABLE',
    'The proxy cannot record or replay a WebSocket. Stand in for it with a fake of your own.',
  )
  socket
    .on('error', () => {})
    .end(`HTTP/1.1 426 Upgrade Required\r\nconnection: close\r\n\r\nllmh: ${error.message}`)
  return error
}
