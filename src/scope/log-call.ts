import { whatWasHidden } from '../cassette/capture.ts'
import { ValuePool } from '../cassette/format/sharing/value-pool.ts'
import { readingOf } from '../cassette/reply.ts'
import { withDetails } from '../providers/call-details.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import { currentContext } from './call-context.ts'
import type { LoggedCall, ReplySource } from './call-log.ts'
import type { Call } from './call.ts'
import { parentLinkOf } from './parent-link.ts'
import { type Scope, scopeState } from './scope.ts'

// Each turn of a conversation sends the earlier ones again. A small request is not worth taking apart.
const SHARED_FROM_BYTES = 8000
const pools = scopeState('request-parts', () => new ValuePool())

/** A call in the log, with its request as it is kept there. */
export class SentCall implements LoggedCall {
  readonly source: ReplySource
  readonly request: RecordedRequest
  readonly isMetric: boolean
  readonly isTool: boolean
  readonly isInTool: boolean
  readonly isListening: boolean
  readonly number: number | undefined
  seen?: Interaction
  stored?: Interaction
  running?: Promise<void>
  /** Before any scrubbing, so it must reach no file and no message. */
  readonly #sent: RecordedRequest
  readonly #scope: Scope
  #view: LlmCall | undefined

  constructor(call: Call, source: ReplySource, request: RecordedRequest, isMetric: boolean) {
    const { original } = whatWasHidden(request)
    this.#scope = call.scope
    this.source = source
    this.request = sharingParts(call, request)
    this.#sent = original === undefined ? this.request : sharingParts(call, original)
    this.isMetric = isMetric
    this.number = call.plan?.number
    this.isTool = call.traffic === 'tool'
    this.isInTool = currentContext()?.within !== undefined
    this.isListening = call.method === 'GET' && call.headers.get('accept') === 'text/event-stream'
  }

  view(): LlmCall | undefined {
    return (this.#view ??= viewOf(this.#scope, this, this.#sent))
  }
}

/** What `llmCalls()` shows of a call that has ended. `sent` is its request before any scrubbing. */
export function viewOf(scope: Scope, call: LoggedCall, sent: RecordedRequest): LlmCall | undefined {
  if (call.seen === undefined) return undefined
  const { request, response, metadata } = call.seen
  return withDetails(
    { request, status: response.status, ...readingOf(call.seen), durationMs: metadata.durationMs },
    { sentBody: () => sent, response, earlier: () => exchangesBefore(scope, call) },
  )
}

/** The calls that ended before `call` began, or so far. A hook or the test around may have begun a conversation. */
export function exchangesBefore(scope: Scope | undefined, call?: LoggedCall): Interaction[] {
  if (scope === undefined) return []
  const entries = scope.log.entries()
  const end = call === undefined ? -1 : entries.indexOf(call)
  const own = (end < 0 ? entries : entries.slice(0, end)).flatMap(({ seen }) => seen ?? [])
  return [...exchangesBefore(scope.parent, call), ...own]
}

/** An equal request that keeps no second copy of what the test has sent before. */
export function sharingParts({ scope, body }: Call, request: RecordedRequest): RecordedRequest {
  if (body.length < SHARED_FROM_BYTES || request.json === undefined) return request
  return { ...request, json: pools.of(scope).share(request.json) }
}

/** Lists a call with its test, and with the part of the test that is making it. */
export function logCall(call: Call, source: ReplySource, request: RecordedRequest): SentCall {
  const context = currentContext()
  const entry = new SentCall(call, source, request, context?.isMetric ?? false)
  call.scope.log.add(entry)
  context?.log.add(entry)
  return entry
}

/** Lists a call whose reply goes into no cassette. The request is scrubbed already, and the reply is not. */
export function logUnstored(
  call: Call,
  source: ReplySource,
  { request, response }: { request: RecordedRequest; response: RecordedResponse },
  durationMs = 0,
): LoggedCall {
  const entry = logCall(call, source, request)
  entry.seen = {
    request: entry.request,
    response: rewriteResponse(response, call.scope.settings.scrubText),
    metadata: { recordedAt: '', durationMs },
  }
  parentLinkOf(call.scope)?.server?.show(entry)
  return entry
}
