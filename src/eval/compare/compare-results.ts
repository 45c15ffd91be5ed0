import { mean } from '../../base/moments.ts'
import { directionOf, holm, pairedEstimate, tInterval } from '../../compare/stats/paired.ts'
import { currentSettings } from '../../scope/current-scope.ts'
import { noteCheck } from '../../scope/test-notes.ts'
import { need, needOptions } from '../arguments.ts'
import { type CaseResult, type DatasetResult, meanScore, scoresByMetric } from '../dataset/result.ts'
import type { Score } from '../metric.ts'
import { alignCases, notesOnErrors, sideOf } from './align-cases.ts'
import { ALPHA, describeComparison, notesOn } from './describe.ts'
import type { MetricChange, RateChange, ResultComparison } from './result-comparison.ts'

type Sides<Value> = [before: Value, after: Value]

export interface CompareResultsOptions {
  /** What reports call the two sides, such as their models. Default `before` and `after`. */
  names?: { before?: string; after?: string }
}

const WHERE = 'compareResults'

const differencesOf = (values: Sides<number>[]): number[] => values.map(([before, after]) => after - before)

function meansOf(values: Sides<number>[]): { before: number; after: number } {
  return { before: mean(values.map(([before]) => before)), after: mean(values.map(([, after]) => after)) }
}

function rateChange(rates: Sides<number>[]): RateChange {
  const estimate = pairedEstimate(differencesOf(rates))
  return { cases: rates.length, ...meansOf(rates), ...estimate, verdict: directionOf(estimate, ALPHA) }
}

/** Each metric over the cases that have it on both sides, and the names of those that some case has on one only. */
function metricChanges(pairs: Sides<CaseResult>[]): { metrics: MetricChange[]; lopsided: string[] } {
  const byName = new Map<string, Sides<Score[]>[]>()
  const lopsided = new Set<string>()
  for (const [before, after] of pairs) {
    const [old, fresh] = [scoresByMetric(before.results), scoresByMetric(after.results)]
    for (const name of new Set([...old.keys(), ...fresh.keys()])) {
      const [one, other] = [old.get(name), fresh.get(name)]
      if (one === undefined || other === undefined) lopsided.add(name)
      else if (!byName.get(name)?.push([one, other])) byName.set(name, [[one, other]])
    }
  }
  const changes = [...byName].map(([name, cases]) => {
    const each = (figure: (scores: Score[]) => number): Sides<number>[] =>
      cases.map(([before, after]) => [figure(before), figure(after)])
    const scores = each(meanScore)
    const interval = tInterval(differencesOf(scores))
    return {
      name,
      ...rateChange(each((all) => mean(all.map(({ pass }) => Number(pass))))),
      score: { ...meansOf(scores), difference: mean(differencesOf(scores)), ...(interval && { interval }) },
    }
  })
  const corrected = holm(changes.map(({ pValue }) => pValue))
  const metrics = changes
    .map((change, index) => ({ ...change, pValue: corrected[index]! }))
    .map((change) => ({ ...change, verdict: directionOf(change, ALPHA) }))
  return { metrics, lopsided: [...lopsided] }
}

/**
 * Whether a second prompt or model did better or worse over the same data set. Cases are paired by id, and
 * the repeats of a case count as one piece of evidence.
 * @example
 * const { verdict, summary } = compareResults(before, after)
 * assert.notEqual(verdict, 'worse', summary)
 */
export function compareResults(
  before: DatasetResult,
  after: DatasetResult,
  options: CompareResultsOptions = {},
): ResultComparison {
  needOptions(WHERE, options, ['names'])
  needOptions(`${WHERE}, in names`, options.names ?? {}, ['before', 'after'])
  const names = { before: options.names?.before ?? 'before', after: options.names?.after ?? 'after' }
  for (const [side, name] of Object.entries(names))
    need(WHERE, `names.${side}`, name, 'a string that is not empty')
  const { scrubText } = currentSettings()
  const pairs = alignCases(WHERE, { before, after }, scrubText) as Sides<CaseResult>[]
  const overall = rateChange(pairs.map(([old, fresh]) => [old.passRate, fresh.passRate]))
  const { metrics, lopsided } = metricChanges(pairs)
  const moved = pairs
    .filter(([old, fresh]) => old.passRate !== fresh.passRate)
    .map(([old, fresh]) => ({
      id: fresh.id,
      place: fresh.place,
      ...(fresh.input !== undefined && { input: fresh.input }),
      difference: fresh.passRate - old.passRate,
      before: sideOf(old),
      after: sideOf(fresh),
    }))
    .sort((a, b) => a.difference - b.difference)
  const comparison = {
    names,
    ...overall,
    metrics,
    moved,
    notes: [
      ...notesOn(overall, moved.length, lopsided),
      ...notesOnErrors({ [names.before]: before, [names.after]: after }),
    ],
  }
  const result = { ...comparison, summary: scrubText(describeComparison(comparison)) }
  noteCheck({ kind: 'comparison', result })
  return result
}
