import { captureRequest } from '../cassette/capture.ts'
import type { Interaction } from '../wire/interaction.ts'
import { isError, isRetryable, readingOf } from '../cassette/reply.ts'
import { keyOf } from '../cassette/matching/request-key.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import { noteEnvironmentSecrets } from '../secrets/secrets.ts'
import { messageOf } from '../base/errors.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { errorReply } from '../providers/error-reply.ts'
import { retryCountOf, type Call } from '../scope/call.ts'
import { liveReply, type Heard } from './live-reply.ts'
import { currentOrigin, type Origin } from '../scope/call-context.ts'
import { interactionOf, recordingOf } from './prepare-recording.ts'
import { Recordings, type Source } from './recordings.ts'
import { overrun, overwriteRefusal, placeholderRefusal } from './refusals.ts'
import { plainReply, replayedReply } from './replayed-reply.ts'
import { noteLiveRequest, noteSharedReply } from './same-recording.ts'
import { saveRecording, type Saved } from './save-recording.ts'
import type { Outcome, Scope } from '../scope/scope.ts'

/** One call of the application, however often its SDK tried. */
export interface Made {
  source: Source | 'live'
  /** For finding it again when it is retried. A good replayed call lets go of it. */
  key?: string
  /** As the application met it, scrubbed. Absent while the call runs. */
  seen?: Interaction
  /** As it is or will be in the cassette. */
  stored?: Interaction
  /** No connection came about. */
  unanswered?: boolean
  /** Read on demand, since most tests never ask. */
  view?: LlmCall
  origin?: Origin
  /** For a live call: resolves when it has ended. */
  ended?: Promise<void>
}

/** The call as a test sees it, once it has ended. */
export function viewOf(made: Pick<Made, 'seen' | 'view'>): LlmCall | [] {
  if (made.seen === undefined) return made.view ?? []
  const { request, response, metadata } = made.seen
  return (made.view ??= {
    request,
    status: response.status,
    ...readingOf(made.seen),
    durationMs: metadata.durationMs,
  })
}

/** The one place that decides whether a call is replayed, recorded or refused. */
export class Recorder {
  readonly #scope: Scope
  readonly #made = new Set<Made>()
  /** Errors that an SDK may be about to retry. */
  readonly #failed = new Set<Made>()
  readonly #running = new Set<Promise<void>>()
  #recordings: Recordings | undefined

  constructor(scope: Scope) {
    this.#scope = scope
  }

  get recordings(): Recordings {
    return (this.#recordings ??= new Recordings(this.#scope.cassettePath, this.#scope.settings))
  }

  /** False until the cassette is read: asking must not throw for a damaged one. */
  get hasSeveralUses(): boolean {
    return this.#recordings?.hasSeveralUses ?? false
  }

  async handle(call: Call): Promise<Response> {
    call.signal?.throwIfAborted()
    // Not sooner: the test may set a variable, and must find it hidden alike when recorded and replayed.
    if (this.#made.size === 0) noteEnvironmentSecrets()
    let request: RecordedRequest = { method: call.method, url: call.url.href }
    let reply: Promise<Response>
    try {
      request = captureRequest(call, this.#scope.settings)
      reply = this.#decide(call, request)
    } catch (error) {
      return this.refuse(request, error)
    }
    return reply
  }

  calls(withMetrics: boolean): LlmCall[] {
    return [...this.#made].filter(({ origin }) => withMetrics || !origin?.isMetric).flatMap(viewOf)
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running)
  }

  get isIdle(): boolean {
    return this.#running.size === 0
  }

  /** Every live call so far has ended with a good reply. */
  get isSound(): boolean {
    return [...this.#made].every(
      ({ source, seen }) => source !== 'live' || (seen !== undefined && !isError(seen)),
    )
  }

  unusedCalls(): number[] {
    // An approved pending recording has taken the place of the file that these numbers count in.
    return [...this.#made].every(({ source }) => source === 'cassette') ? this.recordings.unusedNumbers() : []
  }

  save(outcome: Outcome): Saved {
    return saveRecording(this.#scope, this.recordings, [...this.#made], outcome)
  }

  #sources(): Source[] {
    const { mode, settings } = this.#scope
    if (mode === 'passthrough') return []
    const pending: Source[] = mode === 'hybrid' || settings.update ? ['pending'] : []
    return mode === 'record' ? pending : [...pending, 'cassette']
  }

  #decide(call: Call, request: RecordedRequest): Promise<Response> {
    const { mode, settings } = this.#scope
    // A damaged cassette must stop the call before anything is paid for.
    const recordings = mode === 'passthrough' ? undefined : this.recordings
    const key = keyOf(request, settings)
    const origin = currentOrigin()
    const retries = retryCountOf(call)
    const retried =
      retries > 0
        ? [...this.#failed].findLast((made) => made.key === key && made.origin === origin)
        : undefined
    const again = retried?.source === 'live' ? undefined : retried?.seen
    if (again !== undefined && retries < (again.metadata.attempts ?? 1)) return this.#replay(call, again)
    for (const source of retried?.source === 'live' ? [] : this.#sources()) {
      const stored = this.recordings.take(source, request, key, origin?.run)
      if (stored === undefined) continue
      // It may have been another run's, and is this one's from now on.
      if (origin?.run !== undefined) stored.metadata.run = origin.run
      const { tolerance } = this.recordings
      const response = tolerance.hasPairs
        ? rewriteResponse(stored.response, tolerance.toLive)
        : stored.response
      const seen = { ...stored, request: this.recordings.sharingBody(request, stored), response }
      this.#note({ source, key: isRetryable(seen) ? key : undefined, stored, seen, origin })
      this.#scope.afterCall()
      return this.#replay(call, seen)
    }
    if (again !== undefined) return this.#replay(call, again)
    if (mode === 'replay') return this.#miss(request)
    if (mode === 'record' && settings.config.noOverwrite && recordings?.take('cassette', request, key)) {
      throw overwriteRefusal(this.#scope)
    }
    const refusal = placeholderRefusal(this.#scope, call)
    if (refusal !== undefined) throw refusal
    if (retried !== undefined) this.#forget(retried)
    noteLiveRequest(key)
    return this.#record(call, request, { source: 'live', key, origin }, retries)
  }

  #note(made: Made): void {
    this.#made.add(made)
    made.origin?.made.add(made)
    if (made.unanswered || (made.seen !== undefined && isRetryable(made.seen))) this.#failed.add(made)
  }

  #forget(made: Made): void {
    this.#made.delete(made)
    made.origin?.made.delete(made)
    this.#failed.delete(made)
  }

  #replay(call: Call, seen: Interaction): Promise<Response> {
    const scope = this.#scope
    const onOverrun = (): Error => scope.miss(overrun(scope))
    return replayedReply(seen, { pace: scope.settings.config.pace ?? 0, signal: call.signal, onOverrun })
  }

  #record(call: Call, request: RecordedRequest, made: Made, retries: number): Promise<Response> {
    const { settings, ended: late, isShared } = this.#scope
    const { promise, resolve } = deferred()
    this.#running.add(promise)
    made.ended = promise
    this.#note(made)
    const keep = (heard: Heard): void => {
      made.seen = interactionOf(request, heard, settings)
      if (retries > 0 && isRetryable(made.seen)) made.seen.metadata.attempts = retries + 1
      if (made.origin?.run !== undefined) made.seen.metadata.run = made.origin.run
      if (late) made.seen.metadata.late = true
      if (isShared) noteSharedReply(made.seen)
      if (this.#scope.mode !== 'passthrough') made.stored = recordingOf(made.seen, settings, made.key)
    }
    return liveReply(call, (heard) => {
      try {
        if (heard === undefined) made.unanswered = true
        else if (heard instanceof Error) this.#scope.miss(heard)
        else keep(heard)
      } catch (error) {
        this.#scope.fail(error)
      }
      this.#note(made)
      this.#running.delete(promise)
      resolve()
      this.#scope.afterCall()
    })
  }

  #miss(request: RecordedRequest): Promise<Response> {
    // Taken now: other calls go on while the report's code loads.
    const facts = { request, number: this.#made.size + 1, unused: this.recordings.cassette.unused() }
    const reply = import('./miss-report.ts').then(({ explainMiss }) =>
      this.refuse(request, explainMiss(this.#scope, this.recordings, facts)),
    )
    this.#scope.track(reply)
    return reply
  }

  /** A 400 that says not to retry is the one answer that every SDK gives up on at once. */
  refuse(request: RecordedRequest, error: unknown): Response {
    this.#scope.miss(error)
    const reply = errorReply(request, 400, `llmh: ${messageOf(error)}`)
    return plainReply({ ...reply, headers: { ...reply.headers, 'x-should-retry': 'false' } })
  }
}

function deferred(): { promise: Promise<void>; resolve: () => void } {
  let resolve = (): void => {}
  return { promise: new Promise((settle) => (resolve = settle)), resolve }
}
