import { readText } from '../base/files/read-text.ts'
import { type Json, mapStrings } from '../base/json/json.ts'
import { type Charge, chargeOf } from '../cassette/charge.ts'
import { StoredAlike } from '../cassette/hidden/stored-alike.ts'
import type { Tolerance } from '../cassette/matching/tolerance.ts'
import { isToolTraffic } from '../cassette/tool-traffic.ts'
import { cassettePathOf } from '../config/settings.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import { withMergeCommand } from '../scope/merge-conflicts.ts'
import { parentLinkOf } from '../scope/parent-link.ts'
import { type CassettePlan, type CassetteSaver, type Saving, testFiles } from '../scope/proposals.ts'
import { Scope, type ScopeState, scopeState } from '../scope/scope.ts'
import type { Interaction } from '../wire/interaction.ts'
import { CallJournal } from './call-journal.ts'
import { ChildRecordings } from './child-recordings.ts'
import { warnOfClock } from './clock-advice.ts'
import { cassetteFacts, Recordings } from './recordings.ts'
import { asPending, callsIfFailed, saveRecording } from './save-recording.ts'

const SKIPPED_TOO_LATE =
  'A skipped test is not recorded, so the calls that this one made will miss in replay. Skip it before its first call.'

/** What a test's calls to models took. */
export interface Tally {
  /** A plain replay reads no reply for this. It notes which calls it left, and the report reads the cassette. */
  fromCassette?: { calls: number; unused: number[] }
  replayed: Charge[]
  live: Charge[]
}

const OWN_SOURCES = new Set(['cassette', 'pending', 'live'])

const isFromCassette = ({ source }: LoggedCall): boolean => source === 'cassette'

/** The calls that a test's cassette holds and those that the test makes, from the first of them to their saving. */
export class TestCalls implements CassetteSaver {
  readonly alike: StoredAlike
  readonly journal: CallJournal
  readonly #scope: Scope
  /** The calls of the test's children, each by a name of its own. */
  readonly #adopted = new Map<string, LoggedCall>()
  #recordings: Recordings | undefined
  /** What the cassette held when it was read, in a run that may write the test's other files. */
  #text: string | undefined

  constructor(scope: Scope) {
    this.#scope = scope
    this.alike = new StoredAlike(scope.settings)
    this.journal = new CallJournal(scope, {
      all: () => callsIfFailed(scope, this.recordings, this.#kept()),
      further: (calls) => asPending(scope, this.recordings, calls),
    })
    testFiles.of(scope).cassette = this
  }

  get recordings(): Recordings {
    return this.open()
  }

  /** Nothing before the cassette is read. */
  get tolerance(): Tolerance | undefined {
    return this.#recordings?.tolerance
  }

  /** Reads the cassette, if that is not done yet. It throws where it is damaged. */
  open(): Recordings {
    if (this.#recordings === undefined) {
      try {
        this.#scope.learn((this.#recordings = this.#read()).coverage)
      } catch (error) {
        throw withMergeCommand(this.#scope, error)
      }
    }
    return this.#recordings
  }

  #read(): Recordings {
    const { settings, policy } = this.#scope
    const [link, path] = [parentLinkOf(this.#scope), cassettePathOf(this.#scope)]
    if (link !== undefined) return new ChildRecordings(this.#scope, link)
    const { usedBy } = cassetteFacts.of(this.#scope)
    if (usedBy === undefined && policy.settlesPending) this.#text = readText(path)
    return new Recordings(path, settings, { usedBy, isLazy: policy.onlyReplays, merges: policy.records })
  }

  /** Has the calls of the test's children saved, and counted as used, with its own. */
  adopt(calls: [string, LoggedCall][]): void {
    for (const [name, call] of calls) this.#adopted.set(name, call)
    this.journal.add(calls.map(([, call]) => call))
  }

  get hasAdopted(): boolean {
    return this.#adopted.size > 0
  }

  /** In a child, tells the test how a call stands. */
  report(logged: LoggedCall): void {
    if (this.#recordings instanceof ChildRecordings && this.#isOwn(logged)) this.#recordings.report(logged)
    parentLinkOf(this.#scope)?.server?.show(logged)
  }

  ended(logged: LoggedCall): void {
    this.report(logged)
    this.journal.add([logged])
    this.saveIfLate()
  }

  /** For calls that outlive their test. */
  saveIfLate(): void {
    const { models, records } = this.#scope.policy
    if (models.goesLive || records) this.#scope.finishAgain()
  }

  #isOwn({ isTool }: LoggedCall): boolean {
    return !isTool || this.#scope.policy.tools.usesCassette
  }

  made(): LoggedCall[] {
    return [...this.#scope.log.own, ...this.#adopted.values()].filter(
      (call) =>
        OWN_SOURCES.has(call.source) && !call.isRemote && call.replacedBy !== 'retry' && this.#isOwn(call),
    )
  }

  /** The calls that were made, with the recorded ones that this run had no occasion to make. */
  #kept(): LoggedCall[] {
    const kept = (source: LoggedCall['source'], calls: Interaction[] = []): LoggedCall[] =>
      calls.map((stored) => ({ source, stored, seen: stored, isMetric: false, view: () => undefined }))
    const skipped = this.recordings.skipped()
    const tools = this.#scope.policy.tools.usesCassette ? [] : this.recordings.own.filter(isToolTraffic)
    return [
      ...this.made().flatMap((call) => [call, ...kept(call.source, call.stored && skipped.get(call.stored))]),
      ...kept('cassette', tools),
    ]
  }

  /** An approved pending recording would have taken the place of the file that the numbers of calls count in. */
  #isPlainReplay(): boolean {
    return !this.#scope.policy.models.goesLive && this.made().every(isFromCassette)
  }

  /** The numbers, from 1, of the cassette's calls that a replay had no use for. */
  unusedCalls(): number[] {
    return this.#isPlainReplay() ? this.recordings.unusedNumbers() : []
  }

  tally(): Tally {
    const ofModels = this.made().filter(({ seen }) => seen !== undefined && seen.metadata.tool === undefined)
    if (this.#recordings !== undefined && this.#isPlainReplay()) {
      const { cassette } = this.#recordings
      const left = new Set(cassette.remaining())
      const unused = cassette.calls.flatMap((call, index) => (left.has(call) ? index + 1 : []))
      return { fromCassette: { calls: ofModels.length, unused }, replayed: [], live: [] }
    }
    const chargesOf = (isLive: boolean): Charge[] =>
      ofModels.filter(({ source }) => (source === 'live') === isLive).map(({ seen }) => chargeOf(seen!))
    return { replayed: chargesOf(false), live: chargesOf(true) }
  }

  plan(saving: Saving): CassettePlan {
    const scope = this.#scope
    const { models, records } = scope.policy
    if (parentLinkOf(scope) !== undefined) return { warnings: [], keepsPending: true }
    if (!models.usesCassette || (scope.missed && !records)) return { warnings: [] }
    if (saving.outcome === 'skipped')
      return { warnings: this.made().some(({ source }) => source === 'live') ? [SKIPPED_TOO_LATE] : [] }
    const [made, path] = [this.#kept(), cassettePathOf(scope)]
    const plan = saveRecording(scope, this.recordings, made, saving)
    if (made.length > 0 && made.every(isFromCassette) && !saving.changes.has(path))
      return { ...plan, replayed: this.#text }
    if (made.every(({ source }) => source !== 'live')) return plan
    const stored = made.flatMap((call) => call.stored ?? [])
    return {
      ...plan,
      warnings: [...plan.warnings, ...this.alike.warnings(path, stored), ...warnOfClock(scope, stored)],
    }
  }

  close(hasFailed: boolean): string | undefined {
    if (hasFailed) return this.journal.leavePending()
    this.journal.discard()
    return undefined
  }
}

export const testCalls: ScopeState<TestCalls> = scopeState('calls', (scope) => new TestCalls(scope))

/** Whether the test or one of its children has called a model or a tool. */
export const hasCalls = (scope: Scope): boolean =>
  scope.log.own.length > 0 || Boolean(testCalls.find(scope)?.hasAdopted)

/** A value that comes from replayed replies, with the ignored values as they were recorded. */
export function withRecordedValues(scope: Scope | undefined, value: Json): Json {
  const tolerance = scope && testCalls.find(scope)?.tolerance
  return tolerance?.hasIgnored ? mapStrings(value, tolerance.withRecordedIgnored) : value
}
