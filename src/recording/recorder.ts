import { captureRequest, describeHidden } from '../cassette/capture.ts'
import { isAskedFor } from '../cassette/legacy/editions.ts'
import { keyOf } from '../cassette/matching/request-key.ts'
import { isError, isRetryable } from '../cassette/reply.ts'
import { toolAskedIn } from '../cassette/tool-traffic.ts'
import { type CallContext, currentContext } from '../scope/call-context.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import { type Call, type Handled, retryCountOf } from '../scope/call.ts'
import { logCall, SentCall, sharingParts } from '../scope/log-call.ts'
import { parentLinkOf } from '../scope/parent-link.ts'
import type { CallPolicy, Source } from '../scope/policy.ts'
import { Scope, scopeState } from '../scope/scope.ts'
import type { Interaction, Metadata } from '../wire/interaction.ts'
import { type RecordedRequest, REDIRECT_HEADER } from '../wire/message.ts'
import { rewriteResponse } from '../wire/rewrite.ts'
import { endOf, follow, type Followed, hasSteps, turnsOf } from './call-order.ts'
import { takeImported } from './imported-calls.ts'
import { liveReply, type UpstreamReply } from './live-reply.ts'
import { describeLogin, standInRefusal, withStandIns } from './logins.ts'
import { interactionOf, recordingOf } from './prepare-recording.ts'
import { catchUp } from './recorded-clock.ts'
import { cassetteFacts } from './recordings.ts'
import { overrun, overwriteRefusal, placeholderRefusal, refuse } from './refusals.ts'
import { type Playback, replayedReply } from './replayed-reply.ts'
import { noteLiveRequest, noteSharedReply } from './same-recording.ts'
import { TestCalls, testCalls } from './test-calls.ts'

/** A call on its way through the recorder. */
interface Attempt {
  call: Call
  request: RecordedRequest
  context: CallContext | undefined
  policy: CallPolicy
  /** 0 on an SDK's first try. */
  retries: number
  /** The try before this one. */
  retried?: LoggedCall
}

/** An error that an SDK may be about to retry. */
interface FailedAttempt extends Pick<Attempt, 'context'> {
  key: string
  logged: LoggedCall
}

type RequestKind =
  /** A recording has the answer. */
  | { is: 'recorded'; source: Source; stored: Interaction }
  /** A reply is given once more: to an SDK that tries again after a replayed error, or under `--reuse`. */
  | { is: 'repeated'; seen: Interaction }
  | { is: 'live' | 'missing' }

/** The one place that decides whether a call is replayed, recorded or refused. It decides before it first waits. */
class Recorder {
  readonly #scope: Scope
  readonly #calls: TestCalls
  readonly #failed: FailedAttempt[] = []
  #firstMiss: Promise<unknown> | undefined

  constructor(scope: Scope) {
    this.#scope = scope
    this.#calls = testCalls.of(scope)
  }

  handle(call: Call): Handled {
    let request: RecordedRequest = { method: call.method, url: call.url.href }
    try {
      const context = currentContext()
      const within = context?.within ?? parentLinkOf(this.#scope)?.within
      request = captureRequest(within === undefined ? call : { ...call, within }, this.#scope.settings)
      const attempt = this.#attempt(call, request, context)
      const kind = this.#kindOf(attempt)
      if (kind.is === 'recorded') return this.#onRecorded(attempt, kind.source, kind.stored)
      if (kind.is === 'repeated') return { response: this.#replay(call, kind.seen) }
      return kind.is === 'live' ? this.#onLive(attempt) : this.#onMissing(attempt)
    } catch (error) {
      return { response: refuse(this.#scope, request, error), refusal: Promise.resolve(error) }
    }
  }

  #attempt(call: Call, request: RecordedRequest, context: CallContext | undefined): Attempt {
    // The cassette may change the policy, and a damaged one must stop the call before anything is paid for.
    if (policyFor(call, request).usesCassette) this.#calls.open()
    const attempt = { call, request, context, policy: policyFor(call, request), retries: retryCountOf(call) }
    if (attempt.retries === 0) return attempt
    const key = keyOf(request, this.#scope.settings)
    const isRetried = (failed: FailedAttempt): boolean =>
      failed.key === key && failed.context === context && failed.logged.replacedBy !== 'retry'
    return { ...attempt, retried: this.#failed.findLast(isRetried)?.logged }
  }

  #kindOf(attempt: Attempt): RequestKind {
    const { call, policy, retries, retried } = attempt
    const seen = retried?.source === 'live' ? undefined : retried?.seen
    if (seen !== undefined && retries < (seen.metadata.attempts ?? 1)) return { is: 'repeated', seen }
    return (
      this.#findRecorded(attempt) ??
      (seen && { is: 'repeated', seen }) ??
      this.#findReusable(attempt) ??
      this.#findElsewhere(attempt) ?? {
        is: policy.goesLive || call.tool?.only === 'live' ? 'live' : 'missing',
      }
    )
  }

  #findRecorded({ call, request, context, policy, retried }: Attempt): RequestKind | undefined {
    if (retried?.source === 'live' || call.tool?.only === 'live') return undefined
    for (const source of policy.sources) {
      const stored = this.#calls.recordings.take(source, request, context?.run)
      if (stored !== undefined) return { is: 'recorded', source, stored }
    }
    return undefined
  }

  #findReusable({ request, policy }: Attempt): RequestKind | undefined {
    if (!this.#scope.policy.reuses || !policy.usesCassette) return undefined
    const answered = this.#calls.made().flatMap(({ stored }) => stored ?? [])
    const seen = this.#calls.recordings.again(answered, request)
    return seen && { is: 'repeated', seen }
  }

  #findElsewhere({ call, request, policy }: Attempt): RequestKind | undefined {
    if (!policy.usesCassette) return undefined
    const { recordings } = this.#calls
    const imported = takeImported(this.#scope, recordings, request)
    // Like a pending call, it is new to the cassette and costs nothing.
    if (imported !== undefined) return { is: 'recorded', source: 'pending', stored: imported }
    const mayRepeat = this.#scope.policy.freezesTools && call.tool?.isRepeatable
    const last = mayRepeat ? recordings.cassette.matching(request).at(-1) : undefined
    return last && { is: 'recorded', source: 'cassette', stored: structuredClone(last) }
  }

  #onRecorded(attempt: Attempt, source: Source, stored: Interaction): Handled {
    const { call, request, context } = attempt
    // It may have been another run's, and is this one's from now on.
    if (context?.run !== undefined) stored.metadata.run = context.run
    const { tolerance } = this.#calls.recordings
    const response = tolerance.hasPairs ? rewriteResponse(stored.response, tolerance.toLive) : stored.response
    const logged = logCall(call, source, request)
    logged.stored = stored
    logged.seen = { request: logged.request, response, metadata: stored.metadata }
    this.#calls.alike.note(request, stored)
    catchUp(this.#scope, stored.metadata)
    this.#ended(attempt, logged)
    return {
      response: this.#replay(call, logged.seen, this.#inOrder(attempt, source, stored, logged)),
      logged,
    }
  }

  /** A replay makes none of a tool's own calls, and a client that only listens is never through. */
  #follow({ context }: Attempt, { isInTool, isListening }: LoggedCall): Followed | undefined {
    return isInTool || isListening || !this.#scope.policy.records
      ? undefined
      : follow(this.#scope, context?.run)
  }

  /** Has a recorded call wait for its turn. A run that saves it again notes its place among that run's calls. */
  #inOrder(attempt: Attempt, source: Source, stored: Interaction, logged: LoggedCall): Partial<Playback> {
    const [scope, { order, leftAt }] = [this.#scope, stored.metadata]
    if ((order ?? leftAt) === undefined && !scope.policy.records) return {}
    // Before this run notes its own order in any of them.
    const turns = turnsOf(scope, stored, source, this.#calls.recordings[source].calls)
    let followed = this.#follow(attempt, logged)
    if (hasSteps(stored)) turns?.leave()
    function end(): Promise<void> | undefined {
      const turn = followed?.end(stored)
      followed = undefined
      return turn
    }
    return {
      testEnd: endOf(scope),
      async beforeHead() {
        await turns?.next()
        await (stored.response.events === undefined ? end() : followed?.head())
      },
      async beforeEnd() {
        await turns?.next()
        await end()
      },
      onEnd() {
        turns?.leave()
        void end()
      },
    }
  }

  #onLive(attempt: Attempt): Handled {
    const { call, request, policy, retried } = attempt
    const [scope, calls] = [this.#scope, this.#calls]
    const mayNotReplace = policy.stores && !policy.replays && scope.settings.config.noOverwrite
    if (mayNotReplace && calls.recordings.take('cassette', request)) throw overwriteRefusal(scope)
    const refusal = placeholderRefusal(scope, call) ?? standInRefusal(call)
    if (refusal !== undefined) throw refusal
    if (policy.stores) calls.journal.check()
    if (retried !== undefined) {
      calls.report(Object.assign(retried, { replacedBy: 'retry' }))
      calls.journal.outdate()
    }
    noteLiveRequest(request)

    const [logged, isLate] = [logCall(call, 'live', request), scope.ended]
    let resolve = (): void => {}
    logged.running = new Promise((settle) => (resolve = settle))
    calls.report(logged)
    const followed = this.#follow(attempt, logged)
    let leftAt: Metadata['leftAt']
    const noteLeft = (): unknown => leftAt && logged.stored && (logged.stored.metadata.leftAt = leftAt)
    const response = liveReply(call, {
      onStream(soFar) {
        if (followed !== undefined && !isLate) scope.stopAtEnd(() => ((leftAt = soFar()), noteLeft()))
        return followed?.head()
      },
      onEnd: (reply) => {
        try {
          if (reply instanceof Error) scope.miss(reply)
          else if (reply !== undefined) this.#keep(attempt, logged, reply, isLate)
        } catch (error) {
          scope.fail(error)
        }
        const turn = followed?.end(logged.stored)
        noteLeft()
        logged.running = undefined
        resolve()
        this.#ended(attempt, logged)
        return turn
      },
    })
    return { response, logged }
  }

  #onMissing({ call, request, context }: Attempt): Handled {
    const [scope, { recordings }] = [this.#scope, this.#calls]
    const { missError } = cassetteFacts.of(scope)
    if (missError !== undefined) throw missError(request)
    // Taken now: other calls go on while the report's code loads.
    const facts = {
      request,
      tool: call.tool?.kind,
      isFrozen: scope.policy.freezesTools,
      number: this.#calls.made().length + 1,
      unused: recordings.unused().filter(isAskedFor),
    }
    // A judge that is shown what came of an earlier miss has no cause of its own.
    const refusal =
      (context?.isMetric ? this.#firstMiss : undefined) ??
      import('./miss-report.ts')
        .then(({ explainMiss }) => explainMiss(scope, recordings, facts))
        .catch((error: unknown) => error)
    if (!context?.isMetric) this.#firstMiss ??= refusal
    const response = refusal.then((error) => refuse(scope, request, error))
    scope.track(response)
    return { response, refusal }
  }

  #replay(call: Call, seen: Interaction, inOrder?: Partial<Playback>): Promise<Response> {
    const scope = this.#scope
    const { secrets, config } = scope.settings
    const { response: given, cookies } = withStandIns(scope, seen)
    const response = secrets.hasDoubts ? rewriteResponse(given, secrets.restore) : given
    return replayedReply(response === seen.response ? seen : { ...seen, response }, {
      pace: config.pace ?? 0,
      signal: call.signal,
      isPolling: call.headers.has('x-stainless-poll-helper'),
      onOverrun: () => scope.miss(overrun(scope)),
      cookies,
      ...inOrder,
    })
  }

  /** Notes a live reply as the application met it, and as it is to be stored. */
  #keep(
    { call, request, context, policy, retries }: Attempt,
    logged: SentCall,
    reply: UpstreamReply,
    isLate: boolean,
  ): void {
    const { settings, isShared } = this.#scope
    const keepHeaders = [REDIRECT_HEADER, ...settings.keepHeaders, ...(call.tool?.keepHeaders ?? [])]
    const seen = (logged.seen = interactionOf(logged.request, reply, { ...settings, keepHeaders }))
    if (call.tool !== undefined)
      seen.metadata = {
        tool: call.tool.kind,
        ...seen.metadata,
        ...describeLogin(seen.response, reply.headers, settings),
      }
    if (retries > 0 && isRetryable(seen)) seen.metadata.attempts = retries + 1
    if (context?.run !== undefined) seen.metadata.run = context.run
    if (context?.isMetric) seen.metadata.metric = true
    if (isLate) seen.metadata.late = true
    if (isShared) noteSharedReply(seen)
    if (!this.#scope.policy.models.usesCassette || !policy.usesCassette) return
    if (this.#scope.policy.reuses && (isError(seen) || seen.metadata.cutShort !== undefined)) return
    const notes = { ...describeHidden(request), ...this.#calls.recordings.cassette.serverNote(request) }
    const stored = recordingOf(seen, settings, notes)
    if (stored.request !== seen.request) stored.request = sharingParts(call, stored.request)
    this.#calls.alike.note(request, (logged.stored = stored), seen.response)
  }

  #ended({ request, context }: Attempt, logged: LoggedCall): void {
    if (logged.seen === undefined || isRetryable(logged.seen))
      this.#failed.push({ key: keyOf(request, this.#scope.settings), context, logged })
    this.#calls.ended(logged)
  }
}

function policyFor({ scope: { policy, settings }, tool }: Call, request: RecordedRequest): CallPolicy {
  if (tool === undefined) return policy.models
  if (tool.only === 'replayed') return policy.replayedTools
  const isReadOnly =
    policy.freezesTools && settings.config.readOnlyTools?.includes(toolAskedIn(request, tool.kind).name)
  return isReadOnly ? policy.readOnlyTools : policy.tools
}

const recorders = scopeState('recorder', (scope) => new Recorder(scope))

/** Replays, records or refuses a call to a model or a tool. */
export function answerCall(call: Call): Handled {
  if (call.signal?.aborted) return { response: Promise.reject(call.signal.reason as Error) }
  call.scope.markBusy()
  return recorders.of(call.scope).handle(call)
}
