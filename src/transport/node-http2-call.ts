import type {
  ClientHttp2Session,
  ClientHttp2Stream,
  ClientSessionRequestOptions,
  IncomingHttpHeaders,
  OutgoingHttpHeaders,
  ServerHttp2Stream,
} from 'node:http2'
import { answer, type Claim } from './answer.ts'
import { decodeReply } from './compression.ts'
import { endToEnd, toHeaders } from './headers.ts'
import { networkErrorOf, readAll, relayBody } from './relay.ts'
import { socketPair } from './socket-pair.ts'

export type Connect = (authority: string | URL, ...rest: unknown[]) => ClientHttp2Session
export type OpenStream = (
  headers: OutgoingHttpHeaders,
  options?: ClientSessionRequestOptions,
) => ClientHttp2Stream

interface Served {
  stream: ServerHttp2Stream
  headers: IncomingHttpHeaders
}

interface Client {
  stream: ClientHttp2Stream
  openLive: OpenStream
}

/** A session whose server is in this process. */
export function inProcessSession(
  connect: Connect,
  origin: string,
  serve: (served: Served) => void,
): ClientHttp2Session {
  const [client, server] = socketPair()
  process
    .getBuiltinModule('node:http2')
    .createServer()
    .on('stream', (stream, headers) => serve({ stream: stream.on('error', () => {}), headers }))
    .emit('connection', server)
  return connect(origin, { createConnection: () => client }).on('error', () => {})
}

function sendLive(
  client: Client,
  headers: IncomingHttpHeaders,
  body: Uint8Array,
  signal: AbortSignal,
): Promise<[IncomingHttpHeaders, ClientHttp2Stream]> {
  return new Promise((resolve, reject) => {
    const live = client.openLive(headers, { signal, endStream: body.length === 0 })
    live.on('response', (reply) => resolve([reply, live])).on('error', reject)
    live.on('close', () => reject(new Error('The HTTP/2 stream closed before a reply came.')))
    // A stream that the server resets or drops would otherwise seem to have ended well.
    live.prependListener(
      'end',
      () => live.rstCode && live.emit('error', new Error('The HTTP/2 stream was cut short.')),
    )
    if (body.length > 0) live.end(body)
  })
}

async function respond(claim: Claim, url: URL, { stream, headers }: Served, client: Client): Promise<void> {
  const aborter = new AbortController()
  const { signal } = aborter
  let isWhole = false
  stream.once('close', () => isWhole || aborter.abort())
  const body = await readAll(stream.iterator({ destroyOnReturn: false }))
  const send = async (): Promise<Response> => {
    const [reply, live] = await sendLive(client, headers, body, signal)
    return decodeReply({ status: Number(reply[':status']), headers: toHeaders(reply) }, live)
  }
  const method = String(headers[':method'])
  const response = await answer(claim, { method, url, headers: toHeaders(headers), body, signal, send })
  if (response === undefined) {
    const [reply, live] = await sendLive(client, headers, body, signal)
    stream.respond(reply)
    await process.getBuiltinModule('node:stream/promises').pipeline(live, stream)
  } else if (stream.destroyed) {
    await response.body?.cancel()
  } else {
    stream.respond({ ...endToEnd(response.headers), ':status': response.status })
    await relayBody(response, stream)
  }
  isWhole = true
}

export function serveStream(claim: Claim, url: URL, served: Served, client: Client): void {
  respond(claim, url, served, client).catch((error: unknown) => {
    // What has been sent of a reply still reaches the client, ahead of the reset.
    if (served.stream.headersSent) served.stream.destroy(networkErrorOf(error))
    else client.stream.destroy(networkErrorOf(error))
  })
}
