// A judge's verdicts on pairs of answers. All of it is plain data, which reports store and show.

/** One answer before against one answer after. */
export interface JudgedPair {
  promptId: string
  taskType: string
  prompt: string
  before: string
  after: string
  winner: 'before' | 'after' | 'tie'
  /** False where the verdict changed with the order of the answers, which makes a tie. */
  consistent: boolean
  /** The judge's reason with `before` shown first, and with `after` shown first. */
  reasons: [string, string]
}

/** The verdicts in one task type, or in one test file. A win is one of the answer after. */
export interface JudgedTask {
  taskType: string
  prompts: number
  /** These four count pairs of answers. The inconsistent ones are among the ties. */
  wins: number
  ties: number
  losses: number
  inconsistent: number
  /** The mean over the prompts, with a tie as half a win. 0.5 is no difference. */
  winRate: number
  /** The 95% interval of `winRate`. A prompt counts once, however many samples it has. */
  interval: [low: number, high: number]
  /** Corrected for the number of task types. */
  pValue: number
  /** `worse` is a regression. With `too-few-prompts`, not even a loss on every prompt would be significant. */
  verdict: 'better' | 'worse' | 'not-detected' | 'too-few-prompts'
}

export interface PairwiseReport {
  /** The judge's name. */
  model: string
  rubric: string
  tasks: JudgedTask[]
  /** All the task types together, where there are several. */
  overall?: JudgedTask
  /** The losses first, then the wins, then the ties. */
  pairs: JudgedPair[]
  /** The pairs that got no verdict. They are not counted, and leave the report incomplete. */
  failures: { promptId: string; taskType: string; error: string }[]
}
