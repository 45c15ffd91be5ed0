import { join } from 'node:path'
import { now, testClock } from '../base/clock.ts'
import type { LlmhError } from '../base/errors.ts'
import { readLazily } from '../cassette/format/lazy-calls.ts'
import { readCassette, readMerging } from '../cassette/format/read-cassette.ts'
import { acceptsFor, takeDespiteHiding } from '../cassette/hidden/take-hidden.ts'
import { editionOf, isAskedFor } from '../cassette/legacy/editions.ts'
import { withoutDrift } from '../cassette/matching/clock-drift.ts'
import { Matcher } from '../cassette/matching/matcher.ts'
import { keyOf } from '../cassette/matching/request-key.ts'
import { Tolerance } from '../cassette/matching/tolerance.ts'
import { isError } from '../cassette/reply.ts'
import { isToolTraffic, toolNameOf } from '../cassette/tool-traffic.ts'
import { HANDLING } from '../config/config.ts'
import type { Settings } from '../config/settings.ts'
import { withoutScope } from '../scope/current-scope.ts'
import { pendingPath } from '../scope/pending.ts'
import type { Coverage, Source } from '../scope/policy.ts'
import { Scope, type ScopeState, scopeState } from '../scope/scope.ts'
import { REDACTED } from '../secrets/marks.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { rewriteRequest, rewriteResponse } from '../wire/rewrite.ts'
import { afterHook } from './prepare-recording.ts'
import { OwnFirstMatcher, SharedCassette } from './shared-cassette.ts'

/** For each tool call that was replayed, the calls that the tool made when it ran, and so has not made now. */
function skippedCalls(matcher: Matcher | undefined): Map<Interaction, Interaction[]> {
  const skipped = new Map<Interaction, Interaction[]>()
  if (!matcher?.used().some(isToolTraffic) || matcher.unused().length === 0) return skipped
  const unused = new Set(matcher.unused())
  // Runs of one tool may overlap, so a call counts as that of the latest run that was replayed.
  const latest = new Map<string, Interaction[]>()
  for (const call of matcher.calls) {
    const { within } = call.request
    if (within !== undefined) {
      if (unused.has(call)) latest.get(within)?.push(call)
    } else if (isToolTraffic(call) && !unused.has(call)) {
      const inner: Interaction[] = []
      latest.set(toolNameOf(call.request), inner)
      skipped.set(call, inner)
    }
  }
  return skipped
}

/** What only the recorder needs to know of a test. */
export interface CassetteFacts {
  /** For a named cassette, which several test files may use: the name of the test that uses it here. */
  usedBy?: string
  /** Whether a test other than this one has that name. Without it, no rename is suspected. */
  isTaken?: (name: string) => boolean
  /** Where recording would not mend a miss: the error to give in place of the usual report. */
  missError?: (request: RecordedRequest) => LlmhError
}

export const version1PathOf = ({ settings, name }: Scope): string =>
  join(settings.cassettesDir, `${name}.yml`)

export const cassetteFacts: ScopeState<CassetteFacts> = scopeState('cassette-facts', () => ({}))

function isMissed(call: Interaction): boolean {
  try {
    return !call.metadata.late && !call.metadata.shared && isAskedFor(call)
  } catch {
    // Damage in a call that the replay never reached is for `llmh check` to name.
    return true
  }
}

/** The test may have failed for just that, and would pass once the credential is hidden in the reply. */
function repeatsCredential({ response, metadata }: Interaction): boolean {
  let isMarked = false
  if (metadata.credentials && metadata.tool === undefined)
    rewriteResponse(response, (text) => ((isMarked ||= text.includes(REDACTED)), text))
  return isMarked
}

interface Opening extends Pick<CassetteFacts, 'usedBy'> {
  tolerance?: Tolerance
  /** Each call is parsed when it is needed. Not where anything is paid for, which damage must stop. */
  isLazy?: boolean
  /** The run records, and so can mend a merge conflict. */
  merges?: boolean
}

/** What was on disk for one test when it began: its cassette, and a recording that waits for review. */
export class Recordings {
  readonly path: string
  readonly exists: boolean
  readonly tolerance: Tolerance
  readonly cassette: Matcher
  /** The cassette's calls, less those of other test files that use its name. */
  readonly own: readonly Interaction[]
  /** For a named cassette. */
  readonly shared: SharedCassette | undefined
  /** What the cassette shows of the other tests that use it. */
  readonly coverage: Coverage = {}
  readonly #settings: Settings
  #pending: Matcher | undefined
  /** The cassette's calls for which a pending one was replayed. */
  readonly #replaced = new Map<Interaction, Interaction>()

  constructor(
    path: string,
    settings: Settings,
    { tolerance = new Tolerance(settings.tolerate), usedBy, isLazy, merges }: Opening = {},
  ) {
    const file = isLazy
      ? readLazily(path)
      : merges
        ? withoutScope(() => readMerging(path))
        : readCassette(path)
    if (file !== undefined && 'isMerged' in file) this.coverage.isMerging = true
    this.path = path
    this.exists = file !== undefined
    this.#settings = settings
    this.tolerance = tolerance
    const calls = file?.calls ?? []
    this.shared = usedBy === undefined ? undefined : new SharedCassette(path, settings, usedBy)
    this.own = this.shared?.ownOf(calls) ?? calls
    this.cassette =
      this.own.length === calls.length
        ? new Matcher(calls, settings, tolerance)
        : new OwnFirstMatcher(calls, this.own, settings, tolerance)
    // Only a named cassette has several uses, and a replay of another need not look.
    if ((usedBy !== undefined || !isLazy) && this.own.some(({ metadata }) => metadata.shared))
      this.coverage.hasSeveralUses = true
    if (this.shared?.hasOtherTests(calls)) this.coverage.servesOthers = true
  }

  /** The pending calls that are worth replaying. Read on first use: a plain replay has no need of them. */
  get pending(): Matcher {
    return this.readPending()
  }

  readPending(): Matcher {
    if (this.#pending === undefined) {
      const all = readCassette(pendingPath(this.path))?.calls ?? []
      const calls = this.shared?.waitingOf(all, this.own) ?? all
      // A failing assertion inside a loop over a stream cuts it short, and the mended test reads on.
      const good = calls.filter(
        (call) => !isError(call) && call.metadata.cutShort === undefined && !repeatsCredential(call),
      )
      this.#pending = new Matcher(good, this.#settings, this.tolerance)
    }
    return this.#pending
  }

  take(source: Source, request: RecordedRequest, run?: string): Interaction | undefined {
    const call = this.#takeFrom(this[source], request, run)
    if (call === undefined || source === 'cassette') return call
    // Both files answer the same turn of this request, so the next equal one must get the cassette's next.
    const twin = this.#takeFrom(this.cassette, request, run)
    if (twin !== undefined) this.#replaced.set(twin, call)
    return call
  }

  /** The last of `calls` that answers this request, whether or not it has before. */
  again(calls: readonly Interaction[], request: RecordedRequest): Interaction | undefined {
    const tolerance = new Tolerance(this.#settings.tolerate)
    const found = this.#takeFrom(new Matcher(calls.toReversed(), this.#settings, tolerance), request)
    return found && { ...found, response: rewriteResponse(found.response, tolerance.toLive) }
  }

  /** The cassette with the whole pending recording worked in, for a run that saw only some of the calls. */
  withPending(): Interaction[] {
    const replaced = new Map(this.#replaced)
    const rest = new Matcher(this.unused(), this.#settings, new Tolerance([]))
    for (const call of this.pending.unused()) {
      const twin = rest.take(call.request, call.metadata.run)
      if (twin !== undefined) replaced.set(twin, call)
    }
    return [...new Set([...this.own.map((call) => replaced.get(call) ?? call), ...this.pending.calls])]
  }

  #takeFrom(matcher: Matcher, request: RecordedRequest, run?: string): Interaction | undefined {
    const asStored = (live: RecordedRequest, example: Interaction): RecordedRequest =>
      this.asStored(live, example)
    const call =
      this.#takeAsStored(matcher, request, run) ??
      takeDespiteHiding(matcher, request, this.#settings, run, asStored) ??
      this.#takeMoved(matcher, request, run)
    // What a release recorded replays with its own values, on which its goldens rest.
    if (call !== undefined && editionOf(call) > 2)
      this.tolerance.adoptIgnored(call.request, request, this.#settings)
    return call
  }

  /** For a request that quotes an ignored value from a reply, or that has read the recorded clock. */
  #takeMoved(matcher: Matcher, sent: RecordedRequest, run?: string): Interaction | undefined {
    const { hasIgnored, withRecordedIgnored } = this.tolerance
    const request = hasIgnored ? rewriteRequest(sent, withRecordedIgnored) : sent
    const found = hasIgnored ? this.#takeAsStored(matcher, request, run) : undefined
    const shift = testClock.shift()
    if (found !== undefined || shift === 0) return found
    for (const call of matcher.remaining()) {
      const near = matcher.take(
        withoutDrift(this.asStored(request, call), call, now() + shift),
        run,
        acceptsFor(sent, this.#settings),
      )
      if (near !== undefined) return near
    }
    return undefined
  }

  #takeAsStored(matcher: Matcher, request: RecordedRequest, run?: string): Interaction | undefined {
    const accepts = acceptsFor(request, this.#settings)
    if (this.#settings.config.onBeforeRecord === undefined) return matcher.take(request, run, accepts)
    const tried = new Set<string>()
    for (const candidate of matcher.remaining()) {
      const stored = this.asStored(request, candidate)
      const key = keyOf(stored, this.#settings)
      const found = tried.has(key) ? undefined : matcher.take(stored, run, accepts)
      if (found !== undefined) return found
      tried.add(key)
    }
    return undefined
  }

  /** For each tool call that was replayed, the calls that the tool itself once made. */
  skipped(): Map<Interaction, Interaction[]> {
    return new Map([...skippedCalls(this.cassette), ...skippedCalls(this.#pending)])
  }

  /** Those of its own calls that have not been replayed. */
  unused(): Interaction[] {
    const unused = this.cassette.unused()
    return this.shared?.ownOf(unused) ?? unused
  }

  /** The cassette's calls that were not asked for, from 1. A late call may yet be. */
  unusedNumbers(): number[] {
    if (this.coverage.hasSeveralUses) return []
    const unused = new Set(this.unused().filter(isMissed))
    for (const call of [...this.skipped().values()].flat()) unused.delete(call)
    // Tools that ran live had no occasion to ask for their recordings.
    if (HANDLING[this.#settings.toolsMode ?? 'replay'].goesLive)
      for (const call of unused) if (call.metadata.tool ?? call.request.within) unused.delete(call)
    return this.cassette.calls.flatMap((call, index) => (unused.has(call) ? index + 1 : []))
  }

  /** The request as `onBeforeRecord` would store it. The hook needs a reply, so it borrows a recorded one. */
  asStored(
    request: RecordedRequest,
    example: Interaction | undefined = this.cassette.calls[0],
  ): RecordedRequest {
    try {
      const hasHook = this.#settings.config.onBeforeRecord !== undefined
      return example === undefined || !hasHook
        ? request
        : afterHook({ ...example, request }, this.#settings).request
    } catch {
      // The borrowed reply may be of a kind that the hook never meets together with this request.
      return request
    }
  }
}
