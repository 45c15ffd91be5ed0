import { LlmhError } from '../../base/errors.ts'
import { currentSettings } from '../../scope/current-scope.ts'
import { rethrowScrubbed } from '../scrub-error.ts'
import type { DatasetResult } from './result.ts'
import type { RunCase } from './run-cases.ts'
import { datasetHost } from './host.ts'
import type { DatasetOptions } from './run-dataset.ts'

// A file's fields are whatever its author wrote. A caller who wants them checked gives `Row`.
// oxlint-disable-next-line typescript/no-explicit-any
type AnyRow = Record<string, any>

async function scoreDataset<Row>(
  cases: unknown,
  run: RunCase<Row>,
  options: DatasetOptions<Row>,
  isAsserted: boolean,
): Promise<DatasetResult> {
  const host = datasetHost()
  const { runDataset } = await import('./run-dataset.ts')
  return runDataset(cases, run, options, host, isAsserted).catch(rethrowScrubbed)
}

/**
 * Runs a function over cases, from a list or a JSON, JSONL, YAML or CSV file, and scores what it returns.
 * @example
 * const { cases, metrics } = await evaluateDataset('cases.csv', ({ input }) => agent(input), {
 *   metrics: ({ expected }) => [Metrics.contains(expected)],
 *   repeats: 5,
 * })
 */
export async function evaluateDataset<Row extends object = AnyRow>(
  cases: string | URL | readonly Row[],
  run: RunCase<Row>,
  options: DatasetOptions<Row>,
): Promise<DatasetResult> {
  return scoreDataset(cases, run, options, false)
}

/**
 * Like `evaluateDataset`, but throws a report unless every gate is met.
 * @example
 * await assertDataset('cases.csv', ask, { metrics: [Metrics.notRefusal()], repeats: 5, minCasePassRate: 0.8 })
 */
export async function assertDataset<Row extends object = AnyRow>(
  cases: string | URL | readonly Row[],
  run: RunCase<Row>,
  options: DatasetOptions<Row>,
): Promise<DatasetResult> {
  const result = await scoreDataset(cases, run, options, true)
  if (result.pass) return result
  const { describeDataset } = await import('./describe.ts')
  throw new LlmhError('LLMH_DATASET_FAILED', currentSettings().scrubText(describeDataset(result)))
}
