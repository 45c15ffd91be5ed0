// What the last test run did. Paths are from the project's root, with forward slashes.
import type { BaselineComparison } from '../../eval/baseline/compare.ts'
import type { Ranking } from '../../eval/compare/ranking.ts'
import type { ResultComparison } from '../../eval/compare/result-comparison.ts'
import type { DatasetResult } from '../../eval/dataset/result.ts'
import type { Evaluation } from '../../eval/metric.ts'
import type { Usage } from '../../models/usage.ts'
import type { Cause, FileVersion, Problem } from '../changes/model.ts'
import type { PendingTest } from '../review/review.ts'

export interface GoldenCheck {
  kind: 'golden'
  pass: boolean
  path: string
  /** What differs, with `[-old-]{+new+}` marks, or that there is no golden yet. */
  detail?: string
  /** The golden's value and the test's, as text, where they differ. */
  before?: string
  after?: string
  /** It failed, and the golden has been replaced since, as by a review. */
  isOutdated?: boolean
}

/** One answer and its scores. A judge's reason is its score's `reason`. */
export interface EvaluationCheck extends Evaluation {
  kind: 'evaluation'
  text: string
  baseline?: BaselineCheck
}

export interface DatasetCheck extends DatasetResult {
  kind: 'dataset'
  /** What each case asked and expected, as text, by its id. */
  inputs: Record<string, { input?: string; expected?: string }>
  baseline?: BaselineCheck
  /** The test has set no minimum and has not asserted it, so it neither passes nor fails. */
  isUngated?: boolean
}

/** How the scores of an evaluation or a data set stand to their baseline. */
export interface BaselineCheck extends BaselineComparison {
  name: string
  path: string
  /** Each metric's means in the baseline. Empty where there is no baseline yet. */
  metrics: { name: string; meanScore: number; passRate: number }[]
}

export type Check = GoldenCheck | EvaluationCheck | DatasetCheck

/** A test that used llmh. Hooks, a file's top level and each `withCassette` count as tests of their own. */
export interface RunTest {
  /** The path that its cassette has or would have, as in `TestChange`. */
  id: string
  title: string
  file?: string
  outcome: 'passed' | 'failed' | 'skipped'
  /** For `readConversation`: the pending recording if there is one, else the cassette, if there is one. */
  cassette?: FileVersion
  /** The ids of the causes of its misses. */
  causes: string[]
  /** What else llmh failed it for. */
  errors: string[]
  /** What its own code failed with. */
  failure?: string
  checks: Check[]
  /** What `compareResults` gave. A comparison neither passes nor fails. Absent where there is none. */
  comparisons?: ResultComparison[]
  /** The same for `rankResults`. */
  rankings?: Ranking[]
  replayed: Usage
  live: Usage
}

export interface MissCause extends Cause {
  /** A setting that would end these misses, where llmh knows one. */
  advice?: string
  /** One command that mends all its tests. */
  command: string
  /** The command records what is missing. */
  records: boolean
}

export interface LastRun {
  version: 1
  /** ISO 8601. Absent where no run has left notes, and `problems` then says so. */
  startedAt?: string
  /** How many runs or shards were merged. */
  runs: number
  /** The test files and configs that have been edited since. */
  editedSince: string[]
  /** Pending files have been accepted or rejected since. */
  isDecidedSince: boolean
  /** Those that failed first. */
  tests: RunTest[]
  /** The one with most tests first. */
  causes: MissCause[]
  /** Errors and failures that begin alike, such as those for a missing key. Each has its tests' ids. */
  errors: { message: string; tests: string[] }[]
  /** Where tests missed: one command that records all that is missing. */
  command?: string
  pending: PendingTest[]
  /** `replayed.cost` was saved, and `live.cost` was spent. */
  replayed: Usage
  live: Usage
  problems: Problem[]
}

/** For a failed test of which the notes say no more. */
export const UNEXPLAINED = "It failed. The runner's output says why."
