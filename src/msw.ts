import * as msw from 'msw'
import type { Http, HttpResponseClass } from './network/msw-types.ts'

export type { Handler } from './network/msw-types.ts'
export { server } from './network/use-handlers.ts'
export { attach } from './network/user-mocks/attach.ts'

/** MSW's request handlers: `http.post(url, ({ request }) => HttpResponse.json(…))`. */
export const http = msw.http as Http

/** MSW's `Response` with shorthands: `HttpResponse.json(body, { status: 429 })`. */
export const HttpResponse = msw.HttpResponse as HttpResponseClass

/** Returned from a handler, it sends the request to its real server. In replay, an LLM call is refused instead. */
export const passthrough: () => Response = msw.passthrough
