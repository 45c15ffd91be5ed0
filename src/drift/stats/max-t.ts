// Equal statistics, summed in another order, differ in their last digits and must still tie.
const TIE = 1e-9

/**
 * Westfall and Young's step-down max-T. Each series holds one test's statistic, large where there
 * is a change: observed at index 0, then under each permutation. Gives the corrected p-values, and
 * the value that the largest statistic must pass to be significant at `alpha`.
 */
export function maxT(
  series: readonly Float64Array[],
  alpha: number,
): { pValues: number[]; critical: number } {
  const rounds = series[0]?.length ?? 0
  const weakestFirst = [...series.entries()].sort(([, a], [, b]) => a[0]! - b[0]!)
  const largest = new Float64Array(rounds).fill(-Infinity)
  const pValues = series.map(() => 1)
  for (const [test, values] of weakestFirst) {
    let asLarge = 0
    for (let round = 0; round < rounds; round++) {
      largest[round] = Math.max(largest[round]!, values[round]!)
      if (largest[round]! >= values[0]! - TIE) asLarge++
    }
    pValues[test] = asLarge / rounds
  }
  let floor = 0
  for (const [test] of weakestFirst.toReversed()) floor = pValues[test] = Math.max(floor, pValues[test]!)
  return { pValues, critical: largest.sort()[Math.ceil((1 - alpha) * rounds) - 1] ?? 0 }
}
