import { sum } from '../../base/moments.ts'

const FINEST_STEP = 1000
// The work is the number of differences times the sum of their steps.
const MOST_WORK = 2e8

/** Differences of pass rates are fractions with a small denominator. Any others are rounded. */
function inSteps(differences: readonly number[]): number[] {
  const finest = Math.min(FINEST_STEP, MOST_WORK / (differences.length * sum(differences.map(Math.abs))))
  const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 1e-9
  const fits = (scale: number): boolean => differences.every((each) => isWhole(each * scale))
  let scale = 1
  while (scale < finest && !fits(scale)) scale++
  return differences.map((each) => Math.sign(each) * Math.ceil(Math.abs(each) * scale - 1e-9))
}

/**
 * The exact two-sided p-value of paired differences from -1 to 1: how often their sum is as far from zero
 * when each takes its sign from a coin. With differences of one size, this is McNemar's exact test.
 */
export function signFlipTest(differences: readonly number[]): number {
  const steps = inSteps(differences.filter((each) => each !== 0))
  const smaller = (sum(steps.map(Math.abs)) - Math.abs(sum(steps))) / 2
  // The chance of each total of the steps that get a minus, up to the total on the side that has less.
  const chances = new Float64Array(smaller + 1)
  chances[0] = 1
  for (const step of steps.map(Math.abs)) {
    for (let total = smaller; total >= 0; total--)
      chances[total] = (chances[total]! + (total >= step ? chances[total - step]! : 0)) / 2
  }
  return Math.min(1, 2 * chances.reduce((all, chance) => all + chance))
}

/** Holm's correction: the chance that any of the tests errs is then at most the level that each is held to. */
export function holm(pValues: readonly number[]): number[] {
  const corrected = [...pValues]
  let floor = 0
  for (const [rank, [index, pValue]] of [...pValues.entries()].sort(([, a], [, b]) => a - b).entries())
    floor = corrected[index] = Math.min(1, Math.max(floor, pValue * (pValues.length - rank)))
  return corrected
}
