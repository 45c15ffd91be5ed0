import { showPercent } from '../../base/figures.ts'
import { isObject } from '../../base/json/json.ts'
import { badArgument, need, needOneOf } from '../arguments.ts'
import { reaches } from '../metric.ts'
import { show } from '../show.ts'
import type { Rate, Summary } from './result.ts'

/** With none of the three minimums, every run must pass. With any, only those given apply. */
export interface Gates {
  /** The least share of all runs that must pass. */
  minPassRate?: number
  /** The least share of each case's repeats that must pass. */
  minCasePassRate?: number
  /** The least pass rate of each metric, or of the metrics named. */
  minMetricPassRate?: number | Record<string, number>
  /** What must reach the minimums: the `rate` seen (the default), or the `lower-bound` of its interval. */
  gateOn?: 'rate' | 'lower-bound'
}

export const GATE_OPTIONS = ['minPassRate', 'minCasePassRate', 'minMetricPassRate', 'gateOn']

export function checkGates(
  where: string,
  { minPassRate, minCasePassRate, minMetricPassRate, gateOn = 'rate' }: Gates,
): void {
  const byMetric = isObject(minMetricPassRate)
    ? Object.entries(minMetricPassRate).map(([name, least]) => [`minMetricPassRate.${name}`, least] as const)
    : [['minMetricPassRate', minMetricPassRate] as const]
  if (byMetric.length === 0) throw badArgument(where, 'minMetricPassRate names no metric.')
  const given = [...Object.entries({ minPassRate, minCasePassRate }), ...byMetric].filter(
    ([, least]) => least !== undefined,
  )
  for (const [name, least] of given) need(where, name, least, 'a number from 0 to 1')
  needOneOf(where, 'gateOn', gateOn, ['rate', 'lower-bound'])
  if (gateOn === 'lower-bound' && (given.length === 0 || given.some(([, least]) => least === 1))) {
    throw badArgument(
      where,
      "a lower bound never reaches 1, so gateOn: 'lower-bound' needs minimums below it, such as minPassRate: 0.8.",
    )
  }
}

export const hasMinimum = ({ minPassRate, minCasePassRate, minMetricPassRate }: Gates): boolean =>
  (minPassRate ?? minCasePassRate ?? minMetricPassRate) !== undefined

/** A sentence for each gate that is missed. */
export function missedGates(where: string, summary: Summary, gates: Gates, errors = 0): string[] {
  const { minPassRate, minCasePassRate, minMetricPassRate, gateOn } = gates
  const missed = (
    subject: string,
    { passed, runs, passRate, interval: [low] }: Rate,
    least: number | undefined,
  ): string[] => {
    if (least === undefined || reaches(gateOn === 'lower-bound' ? low : passRate, least)) return []
    const figure = gateOn === 'lower-bound' ? `lower bound ${showPercent(low)}` : showPercent(passRate)
    return [`${subject} passed ${passed} of ${runs} runs (${figure}), and must reach ${showPercent(least)}.`]
  }
  const names = summary.metrics.map((metric) => metric.name)
  const byName = new Map(
    isObject(minMetricPassRate)
      ? Object.entries(minMetricPassRate)
      : names.map((name) => [name, minMetricPassRate]),
  )
  for (const name of byName.keys()) needOneOf(where, 'a name in minMetricPassRate', name, names)
  const ungated = !hasMinimum(gates)
  // Errors have a limit of their own, which would be of no use if every run had to pass.
  const wholeRate = summary.passed + errors < summary.runs ? 1 : undefined
  return [
    ...missed('The data set', summary, ungated ? wholeRate : minPassRate),
    ...summary.metrics.flatMap((metric) => missed(`Metric ${metric.name}`, metric, byName.get(metric.name))),
    ...summary.cases.flatMap((each) => missed(`Case ${show(each.id)}`, each, minCasePassRate)),
  ]
}
