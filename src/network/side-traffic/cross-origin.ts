// jsdom and happy-dom enforce CORS as a browser does, and a cassette keeps no `access-control` header.
import type { WireRequest } from '../../wire/message.ts'

function allowing(origin: string): Record<string, string> {
  return { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' }
}

export function isPreflight({ method, headers }: WireRequest): boolean {
  return method === 'OPTIONS' && headers.has('origin') && headers.has('access-control-request-method')
}

export function answerPreflight({ headers }: WireRequest): Response {
  return new Response(null, {
    status: 204,
    headers: {
      ...allowing(headers.get('origin') ?? ''),
      'access-control-allow-methods': headers.get('access-control-request-method') ?? '',
      'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
    },
  })
}

/** Lets the page that made a call read its reply. */
export function readableBy({ headers }: WireRequest, reply: Response): Response {
  const origin = headers.get('origin')
  if (origin === null || reply.type === 'error' || reply.headers.has('access-control-allow-origin'))
    return reply
  const readable = new Response(reply.body, reply)
  for (const [name, value] of Object.entries(allowing(origin))) readable.headers.set(name, value)
  readable.headers.set('access-control-expose-headers', [...reply.headers.keys()].join(', '))
  return readable
}
