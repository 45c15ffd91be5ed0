import { accessSync, constants, mkdirSync } from 'node:fs'
import { Transform, type TransformCallback } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { TestEvent } from 'node:test/reporters'
import { inspect } from 'node:util'
import { now, runStartedAt } from './base/clock.ts'
import { stateFolder } from './base/files/state-folder.ts'
import { settingsFor, type Settings } from './config/settings.ts'
import { noteFailedRun } from './project/last-run/failed-run.ts'
import { notesFolder } from './project/last-run/run-note.ts'
import { BRIEF_MISS, REPORTER, reporterMark } from './project/last-run/runner-process.ts'

/** Tells the tests that their misses will be explained at the end, which needs a place for their notes. */
function announce({ root }: Settings): void {
  try {
    stateFolder(root)
    mkdirSync(notesFolder(root), { recursive: true })
    accessSync(notesFolder(root), constants.W_OK)
    process.env[REPORTER] = reporterMark(process.pid, root)
  } catch {
    // Each test then explains its own.
  }
}

let reports = 0
let isWatchingExit = false

/** The exit code is all that tells of a failed global set-up. In watch mode it is not that of the last run. */
function watchExit(settings: Settings): void {
  // Jest makes a new reporter for each run.
  if (isWatchingExit) return
  isWatchingExit = true
  process.on('exit', (code) => code !== 0 && reports <= 1 && noteFailedRun(settings, runStartedAt))
}

// From Node 22 on, `spec` prints an error only in its list at the end.
const PRINTS_ERROR_WITH_TEST = Number.parseInt(process.versions.node) < 22

/** `spec` lists each failure again with its stack, unless it is one that is explained elsewhere, as a suite's is. */
function withBriefMiss(event: TestEvent): object[] {
  if (event.type !== 'test:fail' || event.data.details.error?.message !== BRIEF_MISS) return [event]
  const error = { failureType: 'subtestsFailed', [inspect.custom]: () => BRIEF_MISS }
  const failure = { ...event, data: { ...event.data, details: { ...event.data.details, error } } }
  const pointer = { type: 'test:diagnostic', data: { nesting: event.data.nesting + 1, message: BRIEF_MISS } }
  return PRINTS_ERROR_WITH_TEST ? [failure] : [failure, pointer]
}

/**
 * Ends a test run with what `llmh report` says of it. For node:test it prints the `spec` report first.
 * @example
 * node --test --import llmh/register --test-reporter llmh/reporter
 * reporters: ['default', 'llmh/reporter'] // in the config of Jest or Vitest
 */
export default class LlmhReporter extends Transform {
  readonly #settings = settingsFor()
  #since = runStartedAt
  #spec: Transform | undefined

  constructor() {
    super({ writableObjectMode: true })
    announce(this.#settings)
    watchExit(this.#settings)
  }

  /** @internal For node:test. */
  override _transform(event: TestEvent, _encoding: string, done: TransformCallback): void {
    if (this.#spec === undefined) {
      const { spec } = process.getBuiltinModule('node:test/reporters')
      this.#spec = new spec().on('data', (text) => this.push(text))
    }
    const events = withBriefMiss(event)
    for (const each of events) this.#spec.write(each, each === events.at(-1) ? done : undefined)
  }

  /** @internal */
  override _flush(done: TransformCallback): void {
    Promise.resolve(this.#spec && finished(this.#spec.end()))
      .then(() => this.#report())
      .then((text) => done(null, text), done)
  }

  /** @internal For Jest, which prints its own report on standard error too. */
  async onRunComplete(): Promise<void> {
    process.stderr.write(await this.#report())
  }

  /** @internal For Vitest. */
  async onTestRunEnd(): Promise<void> {
    if (reports === 0 && process.exitCode) noteFailedRun(this.#settings, this.#since)
    process.stdout.write(await this.#report())
  }

  /** In watch mode, each report is of the tests since the last. */
  async #report(): Promise<string> {
    const { reportSince } = await import('./reports/after-run.ts')
    const text = await reportSince(this.#settings, this.#since)
    this.#since = now()
    reports++
    return text
  }
}
