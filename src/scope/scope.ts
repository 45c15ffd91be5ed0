import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { nextTurn, sleep } from '../base/clock.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import { Answerers } from '../recording/answerers.ts'
import type { Call } from './call.ts'
import type { Mode } from '../config/config.ts'
import { FaultPlan } from '../scripting/faults/plan.ts'
import { reportLate, reportNow, warn } from './late-reports.ts'
import type { Saved } from '../recording/save-recording.ts'
import type { Settings } from '../config/settings.ts'
import { settleFiles, type StagedFile } from './settle-files.ts'

export type Outcome = 'passed' | 'failed' | 'skipped'

export interface ScopeOptions {
  settings: Settings
  /** The path of its files from their folder, without the ending: `test/agent.test.js.d/greets`. */
  name: string
  title: string
  /** The command that runs just this test in a mode. */
  command: (mode: Mode) => string
  /** Its calls serve several tests, as those of a `before` hook do. */
  isShared?: boolean
  /** This run may see only some of the calls, so the recorded ones are reused and all stay. */
  onlyAdds?: boolean
  /** The runner leaves some tests of this file out. */
  isFiltered?: boolean
  /** A worker or a child process, which may be stopped without notice: it reports and saves as it goes. */
  isChild?: boolean
  /** Whether a test other than this one has that name. Without it, no rename is suspected. */
  isTaken?: (name: string) => boolean
  /** A cassette of llm-test-harness, which answers while the scope has none of its own. */
  version1Path?: string
  /** Runs once, when there is first something that `settle` must wait for. */
  onBusy?: () => void
}

/** What a runner must tell the user about a test that has ended. */
export interface Verdict {
  failures: unknown[]
  warnings: string[]
}

const LONGEST_WAIT_MS = 30_000

/**
 * One test's share of llmh. A runner makes it, runs the test inside it, awaits `settle` and calls
 * `finish`. It is light: the code for cassettes loads when a test first needs it.
 */
export class Scope {
  readonly settings: Settings
  readonly name: string
  readonly title: string
  readonly command: (mode: Mode) => string
  readonly isTaken: ((name: string) => boolean) | undefined
  readonly isShared: boolean
  readonly isChild: boolean
  /** A runner may learn of a filter only once the file has loaded. */
  isFiltered: boolean
  readonly cassettePath: string
  readonly faults = new FaultPlan()
  /** A call was refused, so nothing that the test saw can be trusted. */
  missed = false
  hasCalls = false
  readonly #failures = new Set<unknown>()
  readonly #tracked = new Set<Promise<unknown>>()
  readonly #staged = new Map<string, StagedFile>()
  readonly #inner: Scope[] = []
  readonly #answerers: Answerers
  readonly #onlyAdds: boolean
  #onBusy: (() => void) | undefined
  #outcome: Outcome | undefined

  constructor(options: ScopeOptions) {
    this.settings = options.settings
    this.name = options.name
    this.title = options.title
    this.command = options.command
    this.isTaken = options.isTaken
    this.isShared = options.isShared ?? false
    this.isChild = options.isChild ?? false
    this.isFiltered = options.isFiltered ?? false
    this.#onlyAdds = options.onlyAdds ?? false
    this.cassettePath = join(this.settings.cassettesDir, `${this.name}.yaml`)
    this.#onBusy = options.onBusy
    this.#answerers = new Answerers(this, options.version1Path)
    // A test that no longer makes its recorded calls must be noticed too.
    if (this.mode !== 'passthrough' && existsSync(this.cassettePath)) void this.#answerers.load()
  }

  /** Also in a filtered run, where the tests that were left out may need calls of this cassette. */
  get onlyAdds(): boolean {
    const servesOthers = this.isShared || this.#answerers.recorder?.hasSeveralUses === true
    return this.#onlyAdds || (this.isFiltered && servesOthers)
  }

  get mode(): Mode {
    return this.onlyAdds && this.settings.mode === 'record' ? 'hybrid' : this.settings.mode
  }

  get ended(): boolean {
    return this.#outcome !== undefined
  }

  /** It has ended and passed, and nothing has gone wrong since. */
  get passed(): boolean {
    return this.#outcome === 'passed' && this.#failures.size === 0
  }

  /** Replays, records or refuses. It rejects only where `fetch` would. */
  handle(call: Call): Promise<Response> {
    this.hasCalls = true
    return this.#answerers.handle(call, this.faults.next())
  }

  /** `withMetrics`: also the calls that metrics made, such as a judge's. */
  calls(withMetrics = true): LlmCall[] {
    return [
      ...this.#answerers.calls(withMetrics),
      ...this.#inner.flatMap((scope) => scope.calls(withMetrics)),
    ]
  }

  /** The numbers, from 1, of the cassette's calls that a replay had no use for. */
  unusedCalls(): number[] {
    return this.mode === 'replay' ? (this.#answerers.recorder?.unusedCalls() ?? []) : []
  }

  /** Counts the calls of a `withCassette` inside this test among its own. */
  include(inner: Scope): void {
    this.#inner.push(inner)
    inner.faults.outer = this.faults
  }

  /** Resolves when no call is under way. */
  idle(): Promise<void> {
    return this.#answerers.idle()
  }

  /** Fails the test, even if the application swallows the error. */
  fail(error: unknown): void {
    const isNew = !this.#failures.has(error)
    if (isNew && this.isChild) reportNow(this.title, error)
    else if (isNew && this.ended) reportLate(this.title, error)
    this.#failures.add(error)
  }

  /** Fails the test for a call that got no true answer. Gives the error back. */
  miss<Thrown>(error: Thrown): Thrown {
    this.missed = true
    this.fail(error)
    return error
  }

  /** The test does not end before `work` does, and fails if it fails. */
  track(work: Promise<unknown>): void {
    const done = work.catch((error: unknown) => this.fail(error)).finally(() => this.#tracked.delete(done))
    this.#tracked.add(done)
    const onBusy = this.#onBusy
    this.#onBusy = undefined
    onBusy?.()
  }

  stage(file: StagedFile): void {
    this.#staged.set(file.path, file)
  }

  unstage(path: string): void {
    this.#staged.delete(path)
  }

  /** Waits for what the test left running. */
  async settle(): Promise<void> {
    // A call that was not awaited may still be on its way through its SDK.
    await nextTurn()
    while (this.#tracked.size > 0) await Promise.all(this.#tracked)
    if (this.#answerers.recorder?.isIdle !== false) return
    const waited = new AbortController()
    await Promise.race([this.idle(), sleep(LONGEST_WAIT_MS, waited.signal)])
    waited.abort()
  }

  /** Changes the test's files. Synchronous, so that it also works while the process exits. */
  finish(outcome: Outcome): Verdict {
    if (this.ended) return { failures: [], warnings: [] }
    if (outcome === 'passed' && !this.missed) for (const error of this.faults.unmet()) this.fail(error)
    const ending = this.#failures.size > 0 ? 'failed' : outcome
    const warnings = this.#save(ending)
    this.#outcome = this.#failures.size > 0 ? 'failed' : ending
    return { failures: this.isChild ? [] : [...this.#failures], warnings }
  }

  /** A call that outlives its test still goes into that test's cassette. */
  afterCall(): void {
    if (this.mode === 'replay') return
    const savesEarly = this.isChild && this.#failures.size === 0 && this.#answerers.recorder?.isSound === true
    const outcome = this.#outcome ?? (savesEarly ? 'passed' : undefined)
    if (outcome === undefined) return
    for (const warning of this.#save(outcome)) warn(warning)
  }

  #save(outcome: Outcome): string[] {
    if (outcome === 'skipped') return []
    const staged = this.missed ? [] : [...this.#staged.values()]
    try {
      const usesCassette = this.mode !== 'passthrough' && !(this.missed && this.mode === 'replay')
      const saved: Saved = (usesCassette && this.#answerers.recorder?.save(outcome)) || { warnings: [] }
      if (saved.failure !== undefined) this.fail(saved.failure)
      if (!this.settings.mayWrite) return saved.warnings
      return [...saved.warnings, ...settleFiles(this, staged, saved.failure ? 'failed' : outcome, saved)]
    } catch (error) {
      this.fail(error)
      return []
    }
  }
}
