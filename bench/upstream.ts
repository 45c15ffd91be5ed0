import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { completion, embedding, events, numberIn } from './traffic.ts'

export interface Upstream {
  origin: string
  requests: number
}

/** The provider, on loopback and without delay or gzip. It does not keep the process alive. */
export async function startUpstream(): Promise<Upstream> {
  const upstream = { origin: '', requests: 0 }
  const server = createServer(async (request, response) => {
    upstream.requests++
    const body = await text(request)
    const isStream = body.includes('"stream":true')
    const reply = request.url?.endsWith('/embeddings') ? embedding : completion
    response.setHeader('content-type', isStream ? 'text/event-stream' : 'application/json')
    response.end(isStream ? events(numberIn(body)).join('') : reply(numberIn(body)))
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  upstream.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return upstream
}
