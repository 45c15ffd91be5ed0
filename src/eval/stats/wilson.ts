export type Interval = [low: number, high: number]

const Z_95 = 1.959963984540054

/** The 95% Wilson interval of a share. `total` is at least 1. */
export function wilson(count: number, total: number): Interval {
  const centre = (count + Z_95 ** 2 / 2) / (total + Z_95 ** 2)
  const half = (Z_95 * Math.sqrt((count * (total - count)) / total + Z_95 ** 2 / 4)) / (total + Z_95 ** 2)
  // The ends are exact, where rounding would leave 0.9999999999999999.
  return [count === 0 ? 0 : centre - half, count === total ? 1 : centre + half]
}
