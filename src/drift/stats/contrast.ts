/**
 * How one prompt's two versions differ in one measure, had its answers been dealt in this order:
 * the first `before` to the old version, the rest to the new. Over all orders its mean is 0.
 */
export type Contrast = (order: readonly number[]) => number

/** The distance between each two answers to one prompt. */
export type Distances = readonly (readonly number[])[]

/** The mean after minus the mean before. Undefined where all values are equal, and no order matters. */
export function meanContrast(values: readonly number[], before: number): Contrast | undefined {
  if (values.every((value) => value === values[0])) return undefined
  const total = values.reduce((sum, value) => sum + value)
  return (order) => {
    let first = 0
    for (let at = 0; at < before; at++) first += values[order[at]!]!
    return (total - first) / (values.length - before) - first / before
  }
}

function sumWithin(distances: Distances, order: readonly number[], from: number, to: number): number {
  let total = 0
  for (let at = from; at < to; at++) {
    const row = distances[order[at]!]!
    for (let other = at + 1; other < to; other++) total += row[order[other]!]!
  }
  return total
}

/** For any order, the mean distance between the versions, and within them (NaN without a repeat). */
export function splitDistances(
  distances: Distances,
  before: number,
): (order?: readonly number[]) => { between: number; within: number } {
  const count = distances.length
  const observed = [...distances.keys()]
  const total = sumWithin(distances, observed, 0, count)
  const pairsBetween = before * (count - before)
  const pairsWithin = (count * (count - 1)) / 2 - pairsBetween
  return (order = observed) => {
    const within = sumWithin(distances, order, 0, before) + sumWithin(distances, order, before, count)
    return { between: (total - within) / pairsBetween, within: within / pairsWithin }
  }
}

/** The distance between the versions beyond that within them. It takes three answers that are not all alike. */
export function distanceContrast(distances: Distances, before: number): Contrast | undefined {
  if (distances.length < 3 || distances[0]!.every((distance) => distance === 0)) return undefined
  const split = splitDistances(distances, before)
  return (order) => {
    const { between, within } = split(order)
    return between - within
  }
}
