// What a trial found, as plain data. All text in it is scrubbed, and none is escaped.
import type { Change } from '../compare/change.ts'
import type { Finding, SuiteVerdict } from '../compare/finding.ts'
import type { Reply } from '../compare/run.ts'
import type { UnusedSamples } from '../compare/samples.ts'
import type { PairwiseReport } from '../drift/pairwise/pairwise-report.ts'
import type { Usage } from '../models/usage.ts'
import type { Advice } from '../recording/frozen-tools.ts'

/**
 * - `broken`: it fails beyond what the control explains. Without a command: its replies have changed so.
 * - `undecided`: there is too little evidence, and `reason` says what would decide it.
 * - `flaky`: it fails at times, and the control does too.
 * - `untried`: it has no live run that counts.
 * - `failed-before`: it does not pass in replay, and so is not run live.
 * - `passed`: it passed live.
 */
export const VERDICTS = ['broken', 'undecided', 'flaky', 'untried', 'failed-before', 'passed'] as const

export type TestVerdict = (typeof VERDICTS)[number]

/** The failing runs of a test that went wrong in the same way. The texts are those of the first. */
export interface TestFailure {
  /** The numbers of the test's runs, from 1. */
  samples: number[]
  message: string
  /** The frozen tool at which they stopped. */
  stoppedAt?: string
  /** How that run differs from the recording and the control, the worst first. */
  changes: Change[]
  replies: Reply[]
}

export interface TriedTest {
  /** From the root, or the name given to a `withCassette` that is in no test. */
  file: string
  title: string
  verdict: TestVerdict
  /** Why it says nothing of the model, and what would change that. */
  reason?: string
  passed: number
  runs: number
  /** Absent, as is `interval`, where `runs` is 0. */
  passRate?: number
  /** The 95% Wilson interval of `passRate`. */
  interval?: [low: number, high: number]
  /** Absent where it has no samples, and needed no run of the recorded model. */
  control?: { source: 'samples' | 'live'; passed: number; runs: number; replies: Reply[][] }
  /** What all its live runs do otherwise than the recording and the control, the worst first. */
  changes: Change[]
  /** Chance does not explain `changes`, so they fail the trial. */
  isChanged: boolean
  /** The most frequent first. */
  failures: TestFailure[]
  /** For each try that is not in `runs` because the provider failed, such as with a 429: its error. */
  providerErrors: string[]
  /** The replies in the recording, and in the first live run. */
  recorded: Reply[]
  live: Reply[]
  before: Usage
  /** Absent where `runs` is 0. */
  after?: Usage
}

export type StopCause = 'max-cost' | 'signal'

export interface TrialReport {
  /** Whether the tests ran, or their recorded requests were sent again. */
  kind: 'tests' | 'requests'
  /** A test is broken or has changed, or a finding counts against the model. */
  hasRegression: boolean
  /** Every test that passes in replay has a verdict, and nothing stopped the trial. */
  isComplete: boolean
  /** Absent where each call kept its model. */
  model?: string
  /** The recorded models that `model` stood in for, or that were asked again. */
  replaced: string[]
  command?: string
  /** ISO 8601. */
  startedAt: string
  /** The runs of each test, where their number was fixed. */
  samples?: number
  /** All the runs that were paid for, those of the control included. Without a command, each is one call. */
  liveRuns: number
  stoppedBy?: StopCause
  /** What moved across the tests beyond chance. */
  findings: Finding[]
  suite: SuiteVerdict
  /** The gravest first. */
  tests: TriedTest[]
  /** The lines that would let runs go on which stopped at a frozen tool. */
  advice: Advice[]
  unusedSamples: UnusedSamples[]
  /** One run of all the tests that have live runs, on average. */
  before: Usage
  after: Usage
  /** What the whole trial cost in US dollars, judges included. Absent where the model under trial has no price. */
  spent?: number
  /** Where a judge was given. Its task types are the test files. */
  judge?: PairwiseReport
  notes: string[]
}
