import { mean, variance } from '../../base/moments.ts'
import { signFlipTest } from './sign-flip.ts'
import { tCritical } from './student-t.ts'
import { type Interval, wilson } from './wilson.ts'

export interface PairedEstimate {
  difference: number
  interval: Interval
  pValue: number
}

const NO_SPREAD = 1e-18

/** The 95% t interval of a mean. Nothing where the values are all alike, and so show no error. */
export function tInterval(values: readonly number[]): Interval | undefined {
  const spread = values.length < 2 ? 0 : variance(values)
  if (spread < NO_SPREAD) return undefined
  const margin = tCritical(values.length - 1) * Math.sqrt(spread / values.length)
  return [mean(values) - margin, mean(values) + margin]
}

/** Ten cases that all moved alike do not prove that every case would: some unseen share may lie at either end. */
function intervalWithoutSpread(value: number, count: number): Interval {
  const [, unseen] = wilson(0, count)
  return [value - unseen * (1 + value), value + unseen * (1 - value)]
}

/** The mean of one difference for each case, each from -1 to 1. There is at least one. */
export function pairedEstimate(differences: readonly number[]): PairedEstimate {
  // Thirds that cancel would otherwise leave a trace.
  const difference = Number(mean(differences).toFixed(15)) + 0
  const [low, high] = tInterval(differences) ?? intervalWithoutSpread(difference, differences.length)
  return { difference, interval: [Math.max(-1, low), Math.min(1, high)], pValue: signFlipTest(differences) }
}

/** It takes both the exact test and an interval without zero, so that a verdict never contradicts its figures. */
export function directionOf(
  { interval: [low, high], pValue }: PairedEstimate,
  alpha: number,
): 'better' | 'worse' | 'not-detected' {
  if (pValue > alpha) return 'not-detected'
  return low > 0 ? 'better' : high < 0 ? 'worse' : 'not-detected'
}

/** The fewest cases that must move, all one way, for the exact test to reach `alpha`. */
export function fewestToTell(alpha: number): number {
  return Math.ceil(Math.log2(2 / alpha))
}
