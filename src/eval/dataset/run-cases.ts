import { isLlmhError, LlmhError, messageOf } from '../../base/errors.ts'
import { mapConcurrently } from '../../base/map-concurrently.ts'
import { printable } from '../../base/terminal/printable.ts'
import { startProgress } from '../../base/terminal/progress.ts'
import type { Usage } from '../../models/usage.ts'
import { need } from '../arguments.ts'
import { runMetric } from '../evaluate.ts'
import type { Metric, MetricContext, Score } from '../metric.ts'
import { show } from '../show.ts'
import type { Case } from './cases.ts'
import type { CaseRun } from './result.ts'

export interface Pace {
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
  scrub(text: string): string
  /** Does `work` so that its calls are kept apart from those of every other run. */
  isolate<Result>(label: string, work: () => Promise<Result>): Promise<Result>
  /** Scores an answer, knowing the calls of the run that gave it. */
  score(value: unknown, metrics: Metric[], context: MetricContext): Promise<CaseRun>
  /** What the calls of the run that is under way have taken. */
  usage(): Promise<Usage>
}

export function caseError({ id, place }: Case, error: unknown): LlmhError {
  const code = isLlmhError(error) ? (error.code as `LLMH_${string}`) : 'LLMH_CASE_FAILED'
  return new LlmhError(
    code,
    printable(`${place}: case ${show(id)} could not be scored. ${messageOf(error)}`),
    { cause: error },
  )
}

export function checkPace(where: string, { concurrency = 1, progress }: Pace): void {
  need(where, 'concurrency', concurrency, 'a whole number, 1 or more')
  if (progress !== undefined && progress !== false) need(where, 'progress', progress, 'a function')
}

export interface Job {
  each: Case
  metrics: Metric[]
  repeat: number
}

export interface JobResult {
  run: CaseRun
  usage: Usage
  error?: LlmhError
}

async function runJob<Row>(
  { each, metrics, repeat }: Job,
  run: RunCase<Row>,
  host: DatasetHost,
): Promise<JobResult> {
  const { id, values } = each
  let error: LlmhError | undefined
  const noScore = ({ name }: Metric, thrown: unknown): Score => {
    error ??= caseError(each, thrown)
    return { name, pass: false, score: 0, reason: `error: ${host.scrub(messageOf(thrown))}` }
  }
  const guarded = metrics.map((metric) => ({
    name: metric.name,
    evaluate: (text: string, context: MetricContext) =>
      runMetric(metric, text, context).catch((thrown: unknown) => noScore(metric, thrown)),
  }))
  let scored: CaseRun
  try {
    const value: unknown = await run(values as Row, { id, repeat })
    scored = await host.score(value, guarded, {
      input: 'input' in each ? each.input : values.input,
      expected: values.expected,
      case: values,
    })
  } catch (thrown) {
    scored = { pass: false, passRate: 0, scores: metrics.map((metric) => noScore(metric, thrown)), text: '' }
  }
  return {
    run: { ...scored, ...(error && { error: host.scrub(error.message) }) },
    usage: await host.usage(),
    error,
  }
}

/** Runs and scores each job with its calls kept apart, and gives the results in the jobs' order. */
export function runCases<Row>(
  jobs: Job[],
  run: RunCase<Row>,
  { concurrency = 4, progress }: Pace,
  host: DatasetHost,
  stopsAtError = false,
): Promise<JobResult[]> {
  const meter = progress === undefined ? startProgress('Evaluating', jobs.length) : undefined
  let done = 0
  return mapConcurrently(jobs, concurrency, async (job) => {
    const result = await host.isolate(`${job.each.id} #${job.repeat}`, () => runJob(job, run, host))
    if (stopsAtError && result.error !== undefined) throw result.error
    meter?.tick()
    if (progress) progress(++done, jobs.length)
    return result
  }).finally(() => meter?.end())
}
