import { AsyncLocalStorage } from 'node:async_hooks'
import { sharedState } from '../../base/shared-state.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { answer, type Claim } from '../answer.ts'
import { asFetched } from './fetched-response.ts'
import { trafficOf } from '../traffic.ts'
import { hasMockAgent } from '../user-mocks.ts'

type Input = Parameters<typeof fetch>[0]

const decided = sharedState('decidedFetch', () => new AsyncLocalStorage<true>())

/** Whether the running code is Node's `fetch`, sending a request that llmh has let through. */
export function isDecidedFetch(): boolean {
  return decided.getStore() === true
}

async function answerFetch(
  native: typeof fetch,
  claim: Claim,
  url: URL,
  input: Input,
  init?: RequestInit,
): Promise<Response> {
  let method: string, headers: Headers, body: Uint8Array, send: () => Promise<Response>
  const signal = (init?.signal === undefined ? (input as Partial<Request>).signal : init.signal) ?? undefined
  const isRequest = typeof input === 'object' && 'url' in input
  if (!isRequest && init?.method === 'POST' && typeof init.body === 'string') {
    // What every SDK sends. Building a `Request` only to read it back would double the cost of a call.
    ;({ method } = init)
    headers = new Headers(init.headers)
    if (!headers.has('content-type')) headers.set('content-type', 'text/plain;charset=UTF-8')
    body = Buffer.from(init.body)
    send = () => decided.run(true, native, input, init)
  } else {
    const request = new Request(input, init)
    ;({ method, headers } = request)
    body = new Uint8Array(await request.clone().arrayBuffer())
    send = () => decided.run(true, native, request, { signal, dispatcher: init?.dispatcher })
  }
  signal?.throwIfAborted()
  const response = await answer(claim, { method, url, headers, body, signal, send })
  if (response === undefined) return send()
  return asFetched(response, response.url || url.href.replace(/#.*/, ''), signal)
}

/**
 * Wraps Node's own `fetch`. Any other that stands in its place (the user's msw, nock or stub) keeps
 * the first word: what that lets through reaches Node's, and is caught at the dispatcher.
 */
export function interceptFetch(): void {
  const native = globalThis.fetch as typeof fetch | undefined
  if (native === undefined || !/fetchImpl|lazyUndici/.test(String(native))) return
  globalThis.fetch = function fetch(input: Input, init?: RequestInit): Promise<Response> {
    const scope = currentScope()
    const request = input as Partial<Request> | undefined
    const url = scope && URL.parse(request?.url ?? (input as string))
    if (!url || hasMockAgent(init)) return native(input, init)
    const method = String(init?.method ?? request?.method ?? 'GET').toUpperCase()
    const traffic = trafficOf({ method, url, headers: init?.headers ?? request?.headers }, scope.settings)
    return traffic ? answerFetch(native, { traffic, scope }, url, input, init) : native(input, init)
  }
}
