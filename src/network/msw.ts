// The only file that knows MSW. It is loaded by the first LLM call, so other test files never pay for it.
import { getResponse, RequestHandler } from 'msw'
import type { Call } from '../scope/call.ts'
import type { Scope } from '../scope/scope.ts'

const waiting = new WeakMap<Request, () => Promise<Response>>()

/** `http.all()` would load a cookie jar and parse each URL again, for a request that is known to match. */
class LlmHandler extends RequestHandler {
  constructor() {
    super({ info: { header: 'LLM calls' }, resolver: ({ request }) => waiting.get(request)?.() })
  }

  predicate({ request }: { request: Request }): boolean {
    return waiting.has(request)
  }

  log(): void {}
}

const handlers = [new LlmHandler()]

/** Requests that are between calls, by method and origin. Making one, and MSW's clone of it, is a tenth of a call. */
const spare = new Map<string, Request>()

export async function handleWithMsw(call: Call, scope: Scope): Promise<Response> {
  // MSW clones each request. Without a body or a signal, there is nothing to copy or to keep alive.
  const kind = `${call.method} ${call.url.origin}`
  const request = spare.get(kind) ?? new Request(call.url.origin, { method: call.method })
  spare.delete(kind)
  waiting.set(request, () => scope.handle(call))
  const response = await getResponse(handlers, request)
  waiting.delete(request)
  spare.set(kind, request)
  return response as Response
}
