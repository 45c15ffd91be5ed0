// jsdom and happy-dom enforce CORS as a browser does, and a cassette keeps no `access-control` header.
import type { Call } from '../../scope/call.ts'

function allowing(origin: string): Record<string, string> {
  return { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' }
}

/** A preflight is no call to a model: it is not stored, counted or faulted. */
export function answerPreflight({ method, headers }: Call): Response | undefined {
  const [origin, asked] = [headers.get('origin'), headers.get('access-control-request-method')]
  if (method !== 'OPTIONS' || origin === null || asked === null) return undefined
  return new Response(null, {
    status: 204,
    headers: {
      ...allowing(origin),
      'access-control-allow-methods': asked,
      'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
    },
  })
}

/** Lets the page that made a call read its reply. */
export function readableBy({ headers }: Call, reply: Response): Response {
  const origin = headers.get('origin')
  if (origin === null || reply.headers.has('access-control-allow-origin')) return reply
  const readable = new Response(reply.body, reply)
  for (const [name, value] of Object.entries(allowing(origin))) readable.headers.set(name, value)
  readable.headers.set('access-control-expose-headers', [...reply.headers.keys()].join(', '))
  return readable
}
