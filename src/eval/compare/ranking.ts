// What `rankResults` gives. All of it is plain data, which reports store and show.
import type { CaseSide } from './result-comparison.ts'

export interface Standing {
  name: string
  /** From 1. It goes by the pass rate alone, so see `betterThan` for what is more than chance. */
  place: number
  /** The mean over the cases, of the runs in which every metric passed. */
  passRate: number
  /** The mean of all its scores. */
  meanScore: number
  /** Those that it beats beyond chance. */
  betterThan: string[]
  /** Of one run on average, without judges. In US dollars, and absent where a price is unknown. */
  cost?: number
  /** The time of one run's calls, as they were recorded. Absent where no call was seen. */
  latencyMs?: number
}

export interface RankedPair {
  /** The one that stands higher, and the other. */
  higher: string
  lower: string
  /** Of their pass rates, with its 95% interval. */
  difference: number
  interval: [low: number, high: number]
  /** Corrected for the number of pairs. */
  pValue: number
  isReal: boolean
}

interface PartingCase {
  id: string
  /** The case's file and line, or its place in the list. */
  place: string
  /** Its question. */
  input?: string
  /** In the order of the standings. */
  sides: CaseSide[]
}

export interface Ranking {
  /** Some difference is more than chance. */
  hasDifference: boolean
  /** Those that no other beats beyond chance, the highest first. */
  best: string[]
  cases: number
  /** From the best down. */
  standings: Standing[]
  pairs: RankedPair[]
  /** The cases on which they do not all pass equally often, the widest gap first. */
  parting: PartingCase[]
  /** What limits the ranking. */
  notes: string[]
  /** All of this, as text for a terminal. */
  summary: string
}
