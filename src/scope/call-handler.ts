import { RequestHandler } from 'msw'
import type { Call } from './call.ts'

/** `undefined` leaves the call to the next handler. It rejects only where `fetch` would. */
type Resolver = (call: Call, request: Request) => Promise<Response | undefined> | Response | undefined

const NO_MATCH = Promise.resolve(null)
const calls = new WeakMap<Request, Call>()

/** Tells llmh's handlers what has been read and decided about a request, so that each is done once. */
export function describeRequest(request: Request, call: Call): void {
  calls.set(request, call)
}

/** An MSW handler that picks its requests by their kind. `http.all()` would match a path and parse cookies. */
export class CallHandler extends RequestHandler {
  readonly #matches: (call: Call) => boolean

  constructor(name: string, matches: (call: Call) => boolean, resolve: Resolver) {
    super({
      info: { header: `llmh: ${name}` },
      resolver({ request }) {
        const call = calls.get(request) as Call
        call.isTaken = true
        return resolve(call, request)
      },
    })
    this.#matches = matches
  }

  /** `run` has asked already, and a fault must count its call once. */
  predicate(): boolean {
    return true
  }

  #fits(request: Request): boolean {
    const call = calls.get(request)
    return call !== undefined && this.#matches(call)
  }

  /** MSW spends several promises on each handler that does not match, and node:test tracks every promise. */
  override run(args: Parameters<RequestHandler['run']>[0]): ReturnType<RequestHandler['run']> {
    return this.#fits(args.request) ? super.run(args) : NO_MATCH
  }

  log(): void {}
}
