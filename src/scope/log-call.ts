// Apart from the log, which loads at start-up, because this needs the readers of every protocol.
import { readingOf } from '../cassette/reply.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import { currentContext } from './call-context.ts'
import type { Call } from './call.ts'
import type { LoggedCall, ReplySource } from './logged-call.ts'

class Entry implements LoggedCall {
  readonly source: ReplySource
  readonly sent: Uint8Array
  readonly isMetric: boolean
  seen?: Interaction
  #view: LlmCall | undefined

  constructor(source: ReplySource, sent: Uint8Array, isMetric: boolean) {
    this.source = source
    this.sent = sent
    this.isMetric = isMetric
  }

  view(): LlmCall | undefined {
    if (this.seen === undefined) return undefined
    const { request, response, metadata } = this.seen
    return (this.#view ??= {
      request,
      status: response.status,
      ...readingOf(this.seen),
      durationMs: metadata.durationMs,
    })
  }
}

/** Lists a call with its test, and with the part of the test that is making it. */
export function logCall(call: Call, source: ReplySource): LoggedCall {
  const context = currentContext()
  const entry = new Entry(source, call.body, context?.isMetric ?? false)
  call.scope.log.add(entry)
  context?.log.add(entry)
  return (call.logged = entry)
}

/** Lists a call whose reply goes into no cassette. The request is scrubbed already, and the reply is not. */
export function logUnstored(
  call: Call,
  source: ReplySource,
  { request, response }: { request: RecordedRequest; response: RecordedResponse },
  durationMs = 0,
): void {
  logCall(call, source).seen = {
    request,
    response: rewriteResponse(response, call.scope.settings.scrubText),
    metadata: { recordedAt: '', durationMs },
  }
}
