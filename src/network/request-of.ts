import type { WireRequest } from '../wire/message.ts'

/** The `Request` that a client would have had, had it used `fetch`. */
export function requestOf({
  url,
  method,
  headers,
  signal,
  body,
}: WireRequest & { signal?: AbortSignal }): Request {
  const hasBody = body.length > 0 && method !== 'GET' && method !== 'HEAD'
  // A `Request` takes no login in its URL.
  const plain = url.origin + url.pathname + url.search
  return new Request(plain, { method, headers, signal, body: hasBody ? body : undefined })
}
