// The public functions. Each loads its work on first use, so that importing llmh stays light.
import type { CompareVersionsOptions } from './compare-versions.ts'
import type { Comparison, DriftReport, Sample } from './drift-report.ts'
import type { DriftOptions } from './measure-drift.ts'
import type { RunCorpusOptions, RunCorpusResult } from './run/run-corpus.ts'
import type { TrialReport } from './trial/trial-report.ts'
import type { TrialOptions } from './trial/try-model.ts'

/**
 * Says which task types changed between two sets of answers to the same prompts. It uses no files.
 *
 * @example
 * const { hasRegression, tasks } = await measureDrift(lastWeek, today, { distance: 'lexical' })
 */
export async function measureDrift(
  before: readonly Sample[],
  after: readonly Sample[],
  options?: DriftOptions,
): Promise<DriftReport> {
  return (await import('./measure-drift.ts')).measureDrift(before, after, options)
}

/**
 * Puts a corpus to a model, and stores each answer as it comes. An interrupted run resumes.
 *
 * @example
 * await runCorpus({ version: 'march', provider: 'openai', model: 'gpt-4o-mini' })
 */
export async function runCorpus(options: RunCorpusOptions): Promise<RunCorpusResult> {
  return (await import('./run/run-corpus.ts')).runCorpus(options)
}

/**
 * `measureDrift` over two runs, each named by its tag or by the path of its exported `.json` file.
 *
 * @example
 * const { hasRegression } = await compareVersions('march', 'june')
 */
export async function compareVersions(
  before: string,
  after: string,
  options?: CompareVersionsOptions,
): Promise<Comparison> {
  return (await import('./compare-versions.ts')).compareVersions(before, after, options)
}

/**
 * Sends the requests in the cassettes to a model, live, and compares its replies with the recorded ones.
 *
 * @example
 * const { hasRegression, files } = await tryModel({ model: 'gpt-4.1-mini' })
 */
export async function tryModel(options: TrialOptions = {}): Promise<TrialReport> {
  return (await import('./trial/try-model.ts')).planTrial(options).run()
}
