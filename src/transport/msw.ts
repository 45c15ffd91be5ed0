// The only file that knows MSW. It is loaded by the first LLM call, so other test files never pay for it.
import { getResponse, RequestHandler } from 'msw'
import type { Call } from '../harness/call.ts'
import type { Scope } from '../harness/scope.ts'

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

export async function handleWithMsw(call: Call, scope: Scope): Promise<Response> {
  // MSW clones each request. Without a body or a signal, there is nothing to copy or to keep alive.
  const request = new Request(call.url.origin, { method: call.method })
  waiting.set(request, () => scope.handle(call))
  return (await getResponse(handlers, request)) as Response
}
