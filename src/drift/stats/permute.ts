import type { Contrast } from './contrast.ts'
import { shuffleFront } from './random.ts'

/** One prompt: how many answers each version gave, and a contrast for each measure that varies. */
export interface Stratum {
  before: number
  after: number
  contrasts: (Contrast | undefined)[]
}

// Below this a spread is rounding error, which scaling would blow up into evidence.
const NO_SPREAD = 1e-9

/** The root mean square. It counts the observed labels like any others, which keeps the test exact. */
function spreadOf(values: Float64Array): number {
  let squares = 0
  for (let at = 0; at < values.length; at++) squares += values[at]! * values[at]!
  return Math.sqrt(squares / values.length)
}

/**
 * For each measure, its z statistic over the strata: at index 0 as observed, and then once for each
 * random dealing of the version labels within the strata. All measures share a dealing, so that
 * their correlation survives for max-T. A measure that never varies gives undefined.
 */
export function permute(
  strata: readonly Stratum[],
  permutations: number,
  random: () => number,
): (Float64Array | undefined)[] {
  // With one answer a side, a prompt's spread is its own difference: scaling would leave only the sign.
  const standardise = strata.every(({ before, after }) => before + after > 2)
  const totals: (Float64Array | undefined)[] = []
  const scratch: Float64Array[] = []
  for (const { before, after, contrasts } of strata) {
    const varying = contrasts.flatMap((contrast, measure) => {
      if (contrast === undefined) return []
      return [{ contrast, measure, values: (scratch[measure] ??= new Float64Array(permutations + 1)) }]
    })
    if (varying.length === 0) continue
    const order = Array.from({ length: before + after }, (_, index) => index)
    for (let round = 0; round <= permutations; round++) {
      for (const { contrast, values } of varying) values[round] = contrast(order)
      shuffleFront(order, before, random)
    }
    for (const { measure, values } of varying) {
      const spread = spreadOf(values)
      if (spread < NO_SPREAD) continue
      const weight = standardise ? 1 / spread : 1
      const total = (totals[measure] ??= new Float64Array(permutations + 1))
      for (let round = 0; round <= permutations; round++) total[round]! += weight * values[round]!
    }
  }
  return Array.from(totals, (total) => {
    if (total === undefined) return undefined
    const spread = spreadOf(total)
    return total.map((value) => value / spread)
  })
}
