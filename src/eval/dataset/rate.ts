/** How often something passed. */
export interface Rate {
  passed: number
  runs: number
  passRate: number
  /** The 95% Wilson interval of `passRate`. */
  interval: [low: number, high: number]
}

const Z_95 = 1.959963984540054

/** `outcomes` holds at least one. */
export function rateOf(outcomes: readonly { pass: boolean }[]): Rate {
  const runs = outcomes.length
  const passed = outcomes.filter((each) => each.pass).length
  const centre = (passed + Z_95 ** 2 / 2) / (runs + Z_95 ** 2)
  const half = (Z_95 * Math.sqrt((passed * (runs - passed)) / runs + Z_95 ** 2 / 4)) / (runs + Z_95 ** 2)
  // The ends are exact, where rounding would leave 0.9999999999999999.
  return {
    passed,
    runs,
    passRate: passed / runs,
    interval: [passed === 0 ? 0 : centre - half, passed === runs ? 1 : centre + half],
  }
}
