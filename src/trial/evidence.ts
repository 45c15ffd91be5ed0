// What a trial knows of each test. Its two forms gather this in their own ways, and share all that follows from it.
import type { Change } from '../compare/change.ts'
import type { Questions, Run } from '../compare/run.ts'
import type { UnusedSamples } from '../compare/samples.ts'
import type { Answers } from '../drift/pairwise/judge-answers.ts'
import type { Budget } from '../models/budget.ts'
import type { Usage } from '../models/usage.ts'
import type { FrozenStop } from '../scope/test-notes.ts'
import type { StopCause, TrialReport } from './report.ts'

export interface TriedRun extends Run {
  usage: Usage
  /** What it failed with. */
  message?: string
  stop?: FrozenStop
  /** How what is around its replies differs from the recording: the calls of its hooks, or the fields of the provider's reply. */
  around?: Change[]
}

/** The runs on one model. */
export interface Side {
  runs: TriedRun[]
  /** Why a try gave no run that counts, such as a 429. */
  errors: string[]
  tries: number
}

/** `live` is the model under trial, and `control` the recorded one, run live. */
export type SideName = 'live' | 'control'

/** Where a report lists it. A request may have been recorded in several tests. */
export interface TestName {
  file: string
  title: string
  /** The request's number in the test's cassette. */
  call?: number
}

/** A test, or without a command one recorded request. */
export interface Evidence extends Record<SideName, Side> {
  names: TestName[]
  /** It stands around tests, as hooks do, and is worth listing only for a fault of its own. */
  isQuiet?: boolean
  questions: Questions
  /** At least one. */
  recorded: TriedRun[]
  /** Those that hold, with `passed` as it is with today's goldens. */
  samples?: (Run & { stoppedAt?: string })[]
  /** It does not pass in replay, or why it cannot be tried at all. */
  excuse?: { verdict: 'failed-before' | 'untried'; reason: string }
}

export const noRuns = (): Record<SideName, Side> => ({
  live: { runs: [], errors: [], tries: 0 },
  control: { runs: [], errors: [], tries: 0 },
})

export interface TrialPlan {
  tests: number
  /** Each test runs so often at least. */
  samples: number
  /** In those runs, if each goes as the recording did. So is `cost`, in dollars. */
  calls: number
  cost?: number
  /** The calls of one run by test file, the most first. */
  files: { file: string; calls: number }[]
  /** The model under trial, if one is named. */
  model?: string
  /** Its provider, where the calls are translated for it. */
  provider?: string
  /** The recorded models that are replaced, or asked again. */
  replaced: string[]
  /** Without a command, where the calls go. */
  hosts?: string[]
  notes: string[]
}

export function callsByFile(files: readonly string[]): TrialPlan['files'] {
  const counts = new Map<string, number>()
  for (const file of files) counts.set(file, (counts.get(file) ?? 0) + 1)
  return [...counts].map(([file, calls]) => ({ file, calls })).sort((a, b) => b.calls - a.calls)
}

/** A way to get live runs. Nothing is sent before `run`. */
export interface TrialForm {
  kind: 'tests' | 'requests'
  plan: TrialPlan
  evidence: Evidence[]
  unusedSamples: UnusedSamples[]
  /** Gives each of these one more try on that side. */
  run(wanted: readonly Evidence[], side: SideName): Promise<StopCause | undefined>
  /** In US dollars so far. Nothing where the model under trial has no price. */
  spent(): number | undefined
  budget: Budget
  /** The answers before and after, for a judge. */
  answers(): Answers[]
  /** Adds what only this form has. */
  finish(report: TrialReport): TrialReport
}
