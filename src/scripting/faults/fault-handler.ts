import { captureRequest } from '../../cassette/capture.ts'
import { readingOf } from '../../cassette/reply.ts'
import { keyOf } from '../../cassette/matching/request-key.ts'
import { rewriteResponse } from '../../wire/rewrite.ts'
import { decodeBody } from '../../wire/body.ts'
import { sleep } from '../../base/clock.ts'
import type { LlmCall } from '../../providers/llm-call.ts'
import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'
import type { Answerer } from '../../recording/answerers.ts'
import type { Call } from '../../scope/call.ts'
import { type Answered, currentOrigin, noteAnswered } from '../../scope/call-context.ts'
import { type Recorder, viewOf } from '../../recording/recorder.ts'
import { plainReply, replayedReply } from '../../recording/replayed-reply.ts'
import type { Scope } from '../../scope/scope.ts'
import type { Fault } from './fault.ts'
import { refusalReply, spoiledReply, statusReply } from './faulty-replies.ts'
import { connectionReset, timedOut } from './network-errors.ts'

/**
 * Stands in front of a scope's cassette once it has had a fault. A fault that spoils a real reply
 * replays or records that reply whole, and keeps it for the next equal request.
 */
export class Faulty implements Answerer {
  readonly #scope: Scope
  readonly #behind: Answerer
  readonly #recorder: Recorder
  readonly #kept = new Map<string, Promise<RecordedResponse>>()
  /** Calls behind this that the application saw only in a spoiled form. */
  readonly #hidden = new Set<LlmCall | undefined>()
  /** The calls answered here, each with the number of calls that had ended behind this by then. */
  readonly #shown: (Answered & { after: number })[] = []

  constructor(scope: Scope, behind: Answerer, recorder: Recorder) {
    this.#scope = scope
    this.#behind = behind
    this.#recorder = recorder
  }

  async handle(call: Call, fault?: Fault): Promise<Response> {
    if (fault === undefined && this.#kept.size === 0) return this.#behind.handle(call)
    call.signal?.throwIfAborted()
    if (fault?.reset) throw connectionReset()
    if (fault?.timeout !== undefined) {
      if (fault.timeout !== true) await sleep(fault.timeout, call.signal)
      call.signal?.throwIfAborted()
      throw timedOut()
    }
    const request = captureRequest(call, this.#scope.settings)
    const key = keyOf(request, this.#scope.settings)
    if (fault !== undefined) return this.#fail(call, request, key, fault)
    const kept = this.#kept.get(key)
    this.#kept.delete(key)
    return kept === undefined ? this.#behind.handle(call) : this.#send(call, request, await kept)
  }

  calls(withMetrics: boolean): LlmCall[] {
    const behind = this.#behind.calls(true).map((view, after) => ({ after, view }))
    const wanted = new Set(this.#behind.calls(withMetrics))
    const shown = this.#shown.filter(({ isMetric }) => withMetrics || !isMetric)
    return [...shown, ...behind.filter(({ view }) => wanted.has(view) && !this.#hidden.has(view))]
      .sort((a, b) => a.after - b.after)
      .map(({ view }) => view)
  }

  async #fail(call: Call, request: RecordedRequest, key: string, fault: Fault): Promise<Response> {
    if (fault.status !== undefined) return this.#send(call, request, statusReply(fault, request))
    const real = fault.refusal === undefined ? await this.#real(call, key) : undefined
    // An error, or a miss, has nothing to spoil and must be seen as it is.
    if (real !== undefined && real.status >= 300) {
      this.#kept.delete(key)
      return this.#send(call, request, real)
    }
    try {
      const reply = real === undefined ? refusalReply(fault, request) : spoiledReply(fault, request, real)
      return this.#send(call, request, reply, fault.cutAfterEvents !== undefined)
    } catch (error) {
      return this.#recorder.refuse(request, error)
    }
  }

  #real(call: Call, key: string): Promise<RecordedResponse> {
    const real = this.#kept.get(key) ?? this.#fetch(call, key)
    this.#kept.set(key, real)
    real.catch(() => this.#kept.delete(key))
    return real
  }

  async #fetch(call: Call, key: string): Promise<RecordedResponse> {
    const reply = await this.#behind.handle(call)
    const body = decodeBody(
      new Uint8Array(await reply.arrayBuffer()),
      reply.headers.get('content-type') ?? '',
      call.url,
    )
    this.#hide(key)
    const headers = [...reply.headers].filter(([name]) => !/^content-(?:length|encoding)$/.test(name))
    return { status: reply.status, headers: Object.fromEntries(headers), ...body }
  }

  /** Takes the real call, which has just ended, out of every list. */
  #hide(key: string): void {
    const made = currentOrigin()?.made
    const views = made === undefined ? this.#behind.calls(true) : [...made].flatMap(viewOf)
    const real = views.findLast(({ request }) => keyOf(request, this.#scope.settings) === key)
    this.#hidden.add(real)
    for (const each of made ?? []) if (real !== undefined && each.view === real) made?.delete(each)
  }

  #send(
    call: Call,
    request: RecordedRequest,
    response: RecordedResponse,
    isCut = false,
  ): Response | Promise<Response> {
    const reading = readingOf({
      request,
      response: rewriteResponse(response, this.#scope.settings.scrubText),
    })
    const after = this.#behind.calls(true).length
    this.#shown.push({
      after,
      ...noteAnswered({ request, status: response.status, ...reading, durationMs: 0 }),
    })
    if (!isCut) return plainReply(response)
    const metadata = { recordedAt: '', durationMs: 0, cutShort: 'reset' } as const
    return replayedReply(
      { request, response, metadata },
      { pace: 0, signal: call.signal, onOverrun: connectionReset },
    )
  }
}
