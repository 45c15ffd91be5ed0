// What `compareResults` gives. All of it is plain data, which reports store and show.

/** A pass rate on two sides. Rates are means over the cases, from 0 to 1. */
export interface RateChange {
  /** How many cases were compared. */
  cases: number
  before: number
  after: number
  /** `after` minus `before`. */
  difference: number
  /** The 95% interval of `difference`. A case counts once, however often it was repeated. */
  interval: [low: number, high: number]
  pValue: number
  /** `not-detected` does not say that the sides are equal: the interval says how far apart they may be. */
  verdict: 'better' | 'worse' | 'not-detected'
}

/** Its `pValue` is corrected for the number of metrics. */
export interface MetricChange extends RateChange {
  name: string
  /** The mean score. It has no interval where all cases moved alike. */
  score: { before: number; after: number; difference: number; interval?: [low: number, high: number] }
}

/** One case on one side. */
export interface CaseSide {
  passRate: number
  /** One for each repeat. `failures` has a sentence for each metric that failed. */
  runs: { text: string; pass: boolean; failures: string[] }[]
}

interface MovedCase {
  id: string
  /** The case's file and line, or its place in the list. */
  place: string
  /** Its question. */
  input?: string
  /** The change of its pass rate. */
  difference: number
  before: CaseSide
  after: CaseSide
}

/** Its own rate counts the runs in which every metric passed. */
export interface ResultComparison extends RateChange {
  /** What the two sides are called. */
  names: { before: string; after: string }
  metrics: MetricChange[]
  /** The cases whose pass rate changed, the worst first. */
  moved: MovedCase[]
  /** What limits the comparison. */
  notes: string[]
  /** The verdict and the figures, as text for a terminal. */
  summary: string
}
