import { wilson } from '../stats/wilson.ts'
import type { Agreement } from './calibration.ts'

type Counts = Agreement['counts']

export function countsOf(cases: readonly { label: boolean; pass: boolean }[]): Counts {
  const good = cases.filter(({ label }) => label)
  return {
    good: good.length,
    bad: cases.length - good.length,
    falsePasses: cases.filter(({ label, pass }) => pass && !label).length,
    falseFails: good.filter(({ pass }) => !pass).length,
  }
}

/** An agreement on kappa's scale, where 0 is that of a metric which passes as often, but blindly. */
function beyondChance(agreement: number, { good, bad, falsePasses, falseFails }: Counts): number {
  const [total, passes] = [good + bad, good - falseFails + falsePasses]
  const chance = (good * passes + bad * (total - passes)) / total ** 2
  return Math.max(-1, (agreement - chance) / (1 - chance))
}

export function kappaOf(counts: Counts): number {
  const { good, bad, falsePasses, falseFails } = counts
  return beyondChance((good + bad - falsePasses - falseFails) / (good + bad), counts)
}

/** There are labels of both kinds. */
export function agreementOf(counts: Counts): Agreement {
  const { good, bad, falsePasses, falseFails } = counts
  const agreed = good + bad - falsePasses - falseFails
  const [low, high] = wilson(agreed, good + bad)
  return {
    agreement: agreed / (good + bad),
    kappa: kappaOf(counts),
    falsePassRate: falsePasses / bad,
    falseFailRate: falseFails / good,
    intervals: {
      agreement: [low, high],
      // The usual standard error of kappa is zero at full agreement, even over four labels.
      kappa: [beyondChance(low, counts), beyondChance(high, counts)],
      falsePassRate: wilson(falsePasses, bad),
      falseFailRate: wilson(falseFails, good),
    },
    counts,
  }
}
