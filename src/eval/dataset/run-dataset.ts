import { counted } from '../../base/terminal/printable.ts'
import { totalUsage } from '../../models/usage.ts'
import { warn } from '../../scope/failures.ts'
import { noteCheck } from '../../scope/test-notes.ts'
import { badArgument, need, needOptions } from '../arguments.ts'
import { toMetrics } from '../evaluate.ts'
import { type Metric, seeksEmptyText } from '../metric.ts'
import type { Scorer } from '../metrics/custom.ts'
import { type Case, readCases } from './cases.ts'
import { checkGates, GATE_OPTIONS, type Gates, hasMinimum, missedGates } from './gates.ts'
import { type DatasetResult, summarise } from './result.ts'
import { caseError, checkPace, type DatasetHost, type Pace, type RunCase, runCases } from './run-cases.ts'

type MetricList = readonly (Metric | Scorer)[]

export interface DatasetOptions<Row> extends Gates, Pace {
  /** The metrics for every case, or a function that gives a case its own. */
  metrics: MetricList | ((row: Row) => MetricList)
  /** How many times each case runs. Default 1. */
  repeats?: number
  /** How many runs may throw or get no score. Each still counts as failed. Default 0. */
  maxErrors?: number
}

const WHERE = 'evaluateDataset'

function metricsOf<Row>(each: Case, given: DatasetOptions<Row>['metrics']): Metric[] {
  try {
    const metrics = toMetrics(WHERE, typeof given === 'function' ? given(each.values as Row) : given)
    if (metrics.length === 0) throw badArgument(WHERE, 'there are no metrics, so nothing would be checked.')
    // A blank cell would otherwise make a case that always passes.
    const empty = typeof given === 'function' ? metrics.find(seeksEmptyText) : undefined
    if (empty === undefined) return metrics
    throw badArgument(
      WHERE,
      `${empty.name} looks for an empty text, so it cannot fail. Fill in the case, or leave that metric out for it.`,
    )
  } catch (error) {
    throw typeof given === 'function' ? caseError(each, error) : error
  }
}

export async function runDataset<Row>(
  source: unknown,
  run: RunCase<Row>,
  options: DatasetOptions<Row>,
  host: DatasetHost,
  isAsserted: boolean,
): Promise<DatasetResult> {
  needOptions(WHERE, options, ['metrics', 'repeats', 'maxErrors', 'concurrency', 'progress', ...GATE_OPTIONS])
  const { repeats = 1, maxErrors = 0 } = options
  if (maxErrors !== 0) need(WHERE, 'maxErrors', maxErrors, 'a whole number, 1 or more')
  need(WHERE, 'the second argument', run, 'a function')
  need(WHERE, 'repeats', repeats, 'a whole number, 1 or more')
  checkPace(WHERE, options)
  checkGates(WHERE, options)
  const cases = await readCases(source, host.root)
  // All metrics are made first, so that a bad last row does not waste the calls of the others.
  const jobs = cases.flatMap((each) => {
    const metrics = metricsOf(each, options.metrics)
    return Array.from({ length: repeats }, (_, index) => ({ each, metrics, repeat: index + 1 }))
  })
  const done = await runCases(jobs, run, options, host)
  const runs = done.map((each) => each.run)
  const errors = runs.flatMap(({ error }) => error ?? [])
  // With no score at all, there is nothing to give back.
  if (errors.length === runs.length) throw done[0]!.error!
  const hasTooManyErrors = errors.length > maxErrors
  // A test may look at nothing but a rate.
  if (hasTooManyErrors)
    warn(`${counted(errors.length, 'run')} of a data set could not be scored. The first:\n${errors[0]}`)
  const summary = summarise(cases, runs)
  const failures = [
    ...(hasTooManyErrors ? errors : []),
    ...missedGates(WHERE, summary, options, errors.length),
  ]
  const result = {
    pass: failures.length === 0,
    failures,
    ...summary,
    ...(errors.length > 0 && { errors, hasTooManyErrors }),
    usage: totalUsage(done.map(({ usage }) => usage)),
  }
  noteCheck({ kind: 'dataset', result, cases, isGated: isAsserted || hasMinimum(options) })
  return result
}
