import type { PairwiseReport } from './pairwise/pairwise-report.ts'

/** One answer of a model to one prompt. */
export interface Sample {
  promptId: string
  taskType: string
  prompt: string
  response: string
  /** Whether the answer is correct. Leave it out where nothing checks that. */
  passed?: boolean
}

export type Direction =
  | 'more_verbose'
  | 'more_clipped'
  | 'more_hedged'
  | 'less_hedged'
  | 'more_refusals'
  | 'fewer_refusals'
  | 'less_accurate'
  | 'more_accurate'
  | 'format_changed'
  | 'content_changed'
  | 'stable'

export type MeasureName = 'accuracy' | 'refusals' | 'format' | 'hedging' | 'length' | 'content'

/** A change that is significant after correcting for everything that was tested. */
export interface Finding {
  direction: Direction
  measure: MeasureName
  /**
   * After minus before. A share of the answers for accuracy, refusals and format; hedges an answer;
   * the relative change of length, as a geometric mean (-0.2 is 20% shorter); distance beyond the noise for content.
   */
  effect: number
  /** The 95% interval of `effect`. Absent where the answers are too few to give one. */
  interval?: [number, number]
  pValue: number
  /** Large enough to matter, and not purely an improvement. */
  regression: boolean
  /** The change in words: `correct answers 85% → 51%`. */
  detail: string
}

/** Means over the prompts of one version. */
export interface SideSummary {
  answers: number
  characters: number
  hedges: number
  refusals: number
  /** Absent where no prompt has a check. */
  accuracy?: number
}

export interface TaskDrift {
  taskType: string
  prompts: number
  /** The mean, over the prompts, of the distance from the answers before to the answers after. */
  drift: number
  /** The largest such distance of one prompt. */
  max: number
  /** How many prompts drifted further than the threshold. */
  flagged: number
  /** The distance between answers of one version: the drift to expect from no change. Needs repeats. */
  noise?: number
  /** That of the first finding. With no finding it only describes, by the fixed rule. */
  direction: Direction
  verdict: 'changed' | 'not-detected' | 'too-few-samples'
  regression: boolean
  /** The significant changes only, the gravest kind first. */
  findings: Finding[]
  before: SideSummary
  after: SideSummary
  /** With `not-detected`: the change of each measure that would be found four times in five. */
  couldMiss?: Partial<Record<MeasureName, number>>
  /** With `too-few-samples`: how many samples of each prompt would give a verdict. */
  samplesNeeded?: number
}

export interface PromptDrift {
  promptId: string
  taskType: string
  prompt: string
  drift: number
  before: Pick<Sample, 'response' | 'passed'>[]
  after: Pick<Sample, 'response' | 'passed'>[]
}

export interface DriftReport {
  hasRegression: boolean
  distance: 'embedding' | 'lexical'
  threshold: number
  rule: 'permutation' | 'threshold'
  alpha: number
  tasks: TaskDrift[]
  /** Worst first: by drift, plus any fall in the share of correct answers. */
  prompts: PromptDrift[]
  /** Where a judge was given. A task type that it finds worse sets `hasRegression`. */
  judge?: PairwiseReport
  /** What was left out or could not be tested. */
  notes: string[]
}

/** A report that knows which two things it compares. */
export interface Comparison extends DriftReport {
  before: string
  after: string
}
