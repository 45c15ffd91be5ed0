import { nextTurn, waitAtMost } from '../base/clock.ts'
import type { Command } from '../base/terminal/command.ts'
import type { Mode } from '../config/config.ts'
import type { Settings } from '../config/settings.ts'
import { CallLog } from './call-log.ts'
import { reportLate, warn, warnOfWait } from './failures.ts'
import { type Coverage, type Policy, policyOf } from './policy.ts'

export type Outcome = 'passed' | 'failed' | 'skipped'

/** What a runner says of a test when it makes its scope. */
export interface ScopeOptions {
  settings: Settings
  /** The path of its files from their folder, without the ending: `test/agent.test.js.d/greets`. */
  name: string
  title: string
  /** The command that runs just this test in a mode. */
  command: (mode: Mode) => Command
  /** The test, the suite or the file around it. */
  parent?: Scope | undefined
  /** It is a `withCassette`, whose calls count among its parent's. */
  isInner?: boolean
  /** It serves several tests, as a `before` hook does. */
  isShared?: boolean
  coverage?: Coverage
  /** Takes each failure at once, in place of the runner. */
  onFailure?: (error: unknown) => void
  /** Runs once, when there is first something that `settle` must wait for. */
  onBusy?: () => void
}

/** What a runner must tell the user about a test that has ended. */
export interface Ending {
  failures: unknown[]
  warnings: string[]
}

const LONGEST_WAIT_MS = 30_000
const LONG_WAIT_MS = 5000

/**
 * One test's share of llmh. A runner makes it, runs the test inside it, awaits `settle` and calls
 * `finish`. It knows no feature: each keeps its state here, and hooks into the test's end.
 */
export class Scope {
  readonly settings: Settings
  readonly name: string
  readonly title: string
  readonly parent: Scope | undefined
  readonly command: (mode: Mode) => Command
  readonly isShared: boolean
  readonly log = new CallLog()
  /** For `scopeState` alone. */
  readonly states = new Map<string, unknown>()
  coverage: Coverage
  policy: Policy
  /** A call was refused, so nothing that the test saw can be trusted. */
  missed = false
  /** Its runner takes no notice of whether it passes. */
  isTodo = false
  /** What the test's own code failed with, scrubbed. Accepting its files would not mend that. */
  ownFailure: string | undefined
  /** How far its `Date` is from the real one, in milliseconds. */
  clockShift = 0

  readonly #failures = new Set<unknown>()
  readonly #tracked = new Set<Promise<unknown>>()
  readonly #checks: (() => unknown[])[] = []
  readonly #waits: (() => Promise<void>)[] = []
  readonly #stops: (() => void)[] = []
  readonly #ends: ((outcome: Outcome) => string[])[] = []
  readonly #onFailure: ScopeOptions['onFailure']
  #loading: Promise<unknown> | undefined
  #onBusy: (() => void) | undefined
  #outcome: Outcome | undefined

  constructor(options: ScopeOptions) {
    if (options.isInner) this.log.outer = options.parent?.log
    else if (!options.parent?.isShared) this.log.parent = options.parent?.log
    this.settings = options.settings
    this.name = options.name
    this.title = options.title
    this.parent = options.parent
    this.command = options.command
    this.isShared = options.isShared ?? false
    this.coverage = { servesOthers: this.isShared, ...options.coverage }
    this.policy = policyOf(this.settings, this.coverage)
    this.#onFailure = options.onFailure
    this.#onBusy = options.onBusy
  }

  /** A runner may learn of a filter only once the file has loaded, and a cassette shows whom it serves only when it is read. */
  learn(coverage: Coverage): void {
    this.coverage = { ...this.coverage, ...coverage }
    this.policy = policyOf(this.settings, this.coverage)
  }

  get ended(): boolean {
    return this.#outcome !== undefined
  }

  /** It has ended and passed, and nothing has gone wrong since. */
  get passed(): boolean {
    return this.#outcome === 'passed' && this.#failures.size === 0
  }

  /** Something is under way that the test's end would wait for. */
  get isBusy(): boolean {
    return this.#tracked.size > 0 || this.log.underWay(true).length > 0
  }

  /** The scope around a `withCassette`, which counts the calls here among its own. */
  get outer(): Scope | undefined {
    return this.log.outer && this.parent
  }

  /** Fails the test, even if the application swallows the error. */
  fail(error: unknown): void {
    const isNew = !this.#failures.has(error)
    if (isNew && this.#onFailure) this.#onFailure(error)
    else if (isNew && this.ended) reportLate(this.title, error)
    this.#failures.add(error)
  }

  /** Fails the test for a call that got no true answer. Gives the error back. */
  miss<Thrown>(error: Thrown): Thrown {
    this.missed = true
    this.fail(error)
    return error
  }

  /** Has the runner wait for `settle`, which it skips for a test that never used llmh. */
  markBusy(): void {
    const onBusy = this.#onBusy
    this.#onBusy = undefined
    onBusy?.()
  }

  /** The test does not end before `work` does, and fails if it fails. */
  track(work: Promise<unknown>): void {
    const done = work.catch((error: unknown) => this.fail(error)).finally(() => this.#tracked.delete(done))
    this.#tracked.add(done)
    this.markBusy()
  }

  /** Waits for a part of llmh that a call needs. The test does not end, nor count as idle, before it is there. */
  load<Part>(loading: Promise<Part>): Promise<Part> {
    this.track(loading)
    this.#loading = Promise.allSettled([this.#loading, loading])
    return loading
  }

  /** A test that would pass fails with the errors that `check` gives at its end. */
  checkAtEnd(check: () => unknown[]): void {
    this.#checks.push(check)
  }

  /** For work in another process, from which further calls may come. */
  waitAtEnd(wait: () => Promise<void>): void {
    this.#waits.push(wait)
    this.markBusy()
  }

  /** `stop` runs before the test's calls are waited for, and ends one that would never end by itself. */
  stopAtEnd(stop: () => void): void {
    this.#stops.push(stop)
  }

  /** `end` runs when the test ends, and again after each late call. It gives warnings. */
  atEnd(end: (outcome: Outcome) => string[]): void {
    this.#ends.push(end)
  }

  /** Resolves when no call is under way, counting those that are still on their way to a handler. */
  async idle(): Promise<void> {
    for (let awaited: unknown = null; awaited !== this.#loading; await nextTurn())
      await (awaited = this.#loading)
    await this.log.idle()
  }

  /** Waits for what the test left running. */
  async settle(): Promise<void> {
    // A call that was not awaited may still be on its way through its SDK and the handlers.
    do {
      await Promise.all(this.#tracked)
      await nextTurn()
    } while (this.#tracked.size > 0)
    for (const wait of this.#waits) await wait()
    for (const stop of this.#stops.splice(0)) stop()
    if (this.log.underWay(true).length === 0) return
    const idle = this.log.idle(true)
    await waitAtMost(LONG_WAIT_MS, idle)
    warnOfWait(this.title, this.log.underWay(true), LONGEST_WAIT_MS)
    await waitAtMost(LONGEST_WAIT_MS - LONG_WAIT_MS, idle)
  }

  /** Synchronous, so that it also works while the process exits. */
  finish(outcome: Outcome): Ending {
    if (this.ended) return { failures: [], warnings: [] }
    if (outcome === 'passed' && !this.missed)
      for (const error of this.#checks.flatMap((check) => check())) this.fail(error)
    const ending = this.#failures.size > 0 ? 'failed' : outcome
    const warnings = this.#ends.flatMap((end) => end(ending))
    this.#outcome = this.#failures.size > 0 ? 'failed' : ending
    return { failures: this.#onFailure ? [] : [...this.#failures], warnings }
  }

  /** For a call that outlives its test. */
  finishAgain(): void {
    const outcome = this.#outcome
    if (outcome !== undefined) for (const warning of this.#ends.flatMap((end) => end(outcome))) warn(warning)
  }
}

export interface ScopeState<State> {
  /** Makes it on first use. */
  of(scope: Scope): State
  /** Nothing where the scope has had no use for it. */
  find(scope: Scope): State | undefined
}

/** What a feature keeps for each test. It goes by name, since a loader can make a second copy of the feature. */
export function scopeState<State>(name: string, create: (scope: Scope) => State): ScopeState<State> {
  const find = (scope: Scope): State | undefined => scope.states.get(name) as State | undefined
  return {
    find,
    of(scope) {
      if (!scope.states.has(name)) scope.states.set(name, create(scope))
      return find(scope) as State
    },
  }
}

/** The scope of the file's top level, or the outermost that there is. */
export const topOf = (scope: Scope): Scope => (scope.parent === undefined ? scope : topOf(scope.parent))
