import { wilson } from '../stats/wilson.ts'

/** How often something passed. */
export interface Rate {
  passed: number
  runs: number
  passRate: number
  /** The 95% Wilson interval of `passRate`. */
  interval: [low: number, high: number]
}

/** `outcomes` holds at least one. */
export function rateOf(outcomes: readonly { pass: boolean }[]): Rate {
  const runs = outcomes.length
  const passed = outcomes.filter((each) => each.pass).length
  return { passed, runs, passRate: passed / runs, interval: wilson(passed, runs) }
}
