import { isLlmhError, LlmhError, messageOf } from '../../base/errors.ts'
import { mapConcurrently } from '../../base/map-concurrently.ts'
import { printable } from '../../base/terminal/printable.ts'
import { startProgress } from '../../base/terminal/progress.ts'
import { badArgument, need, needOptions } from '../arguments.ts'
import { toMetrics } from '../evaluate.ts'
import { type Metric, type MetricContext, seeksEmptyText } from '../metric.ts'
import type { Scorer } from '../metrics/custom.ts'
import { show } from '../show.ts'
import { type Case, readCases } from './cases.ts'
import { checkGates, GATE_OPTIONS, type Gates, missedGates } from './gates.ts'
import { type CaseRun, type DatasetResult, summarise } from './result.ts'

type MetricList = readonly (Metric | Scorer)[]

export interface DatasetOptions<Row> extends Gates {
  /** The metrics for every case, or a function that gives a case its own. */
  metrics: MetricList | ((row: Row) => MetricList)
  /** How many times each case runs. Default 1. */
  repeats?: number
  /** How many runs are under way at once. Default 4. */
  concurrency?: number
  /** Called after each run, or false for silence. Default: long runs report on standard error. */
  progress?: false | ((done: number, total: number) => void)
}

/** Gives the value to evaluate for a case. `repeat` counts from 1. */
export type RunCase<Row> = (row: Row, about: { id: string; repeat: number }) => unknown

/** What a data set needs of the test that it runs in. */
export interface DatasetHost {
  root: string
  /** Does `work` so that its calls are kept apart from those of every other run. */
  isolate<Result>(label: string, work: () => Promise<Result>): Promise<Result>
  /** Scores an answer, knowing the calls of the run that gave it. */
  score(value: unknown, metrics: Metric[], context: MetricContext): Promise<CaseRun>
}

const WHERE = 'evaluateDataset'

function caseError({ id, place }: Case, error: unknown): LlmhError {
  const code = isLlmhError(error) ? (error.code as `LLMH_${string}`) : 'LLMH_CASE_FAILED'
  return new LlmhError(
    code,
    printable(`${place}: case ${show(id)} could not be scored. ${messageOf(error)}`),
    { cause: error },
  )
}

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
): Promise<DatasetResult> {
  needOptions(WHERE, options, ['metrics', 'repeats', 'concurrency', 'progress', ...GATE_OPTIONS])
  const { repeats = 1, concurrency = 4, progress } = options
  need(WHERE, 'the second argument', run, 'a function')
  need(WHERE, 'repeats', repeats, 'a whole number, 1 or more')
  need(WHERE, 'concurrency', concurrency, 'a whole number, 1 or more')
  if (progress !== undefined && progress !== false) need(WHERE, 'progress', progress, 'a function')
  checkGates(WHERE, options)
  const cases = await readCases(source, host.root)
  // All metrics are made first, so that a bad last row does not waste the calls of the others.
  const jobs = cases.flatMap((each) => {
    const metrics = metricsOf(each, options.metrics)
    return Array.from({ length: repeats }, (_, index) => ({ each, metrics, repeat: index + 1 }))
  })

  const meter = progress === undefined ? startProgress('Evaluating', jobs.length) : undefined
  let done = 0
  const runs = await mapConcurrently(jobs, concurrency, async ({ each, metrics, repeat }) => {
    const { id, values } = each
    const result = await host
      .isolate(`${id} #${repeat}`, async () =>
        host.score(await run(values as Row, { id, repeat }), metrics, {
          input: values.input,
          expected: values.expected,
          case: values,
        }),
      )
      .catch((error: unknown) => Promise.reject(caseError(each, error)))
    meter?.tick()
    if (progress) progress(++done, jobs.length)
    return result
  }).finally(() => meter?.end())

  const summary = summarise(cases, runs)
  const failures = missedGates(WHERE, summary, options)
  return { pass: failures.length === 0, failures, ...summary }
}
