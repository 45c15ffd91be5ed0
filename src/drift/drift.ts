// Drift's public functions, with the project's settings. Each loads its work on first use, so that
// importing llmh stays light.
import { need, needOptions } from '../eval/arguments.ts'
import { currentSettings } from '../scope/current-scope.ts'
import type { TrialReport } from '../trial/report.ts'
import type { TrialOptions } from '../trial/options.ts'
import type { CompareVersionsOptions } from './compare-versions.ts'
import type { Comparison, DriftReport, Sample } from './drift-report.ts'
import type { DriftOptions } from './measure-drift.ts'
import type { RunCorpusOptions, RunCorpusResult } from './run/run-corpus.ts'

const JUDGING = ['judge', 'rubric', 'onJudged']
const MEASURING = [
  'distance',
  'model',
  'threshold',
  'rule',
  'alpha',
  'seed',
  'onProgress',
  ...JUDGING,
  'judgeAll',
  'concurrency',
  'timeout',
  'scrub',
]
const CALLING = ['model', 'baseUrl', 'samples', 'concurrency', 'timeout', 'scrub']
const RUNNING = [
  'version',
  'provider',
  'module',
  'caller',
  'maxTokens',
  'corpus',
  'quick',
  'shard',
  'overwrite',
]

async function databaseOr(db: string | undefined): Promise<string> {
  return db ?? (await import('./store/database.ts')).defaultDatabase(currentSettings().root)
}

/** A judge's reasons are reported and kept. Without one, the config is not even read. */
function scrubbing<Options extends DriftOptions>(options: Options | undefined): Options | undefined {
  return options?.judge === undefined
    ? options
    : { ...options, scrub: options.scrub ?? currentSettings().scrubText }
}

/**
 * Says which task types changed between two sets of answers to the same prompts. Without a judge it uses
 * no files and makes no call.
 *
 * @example
 * const { hasRegression, tasks } = await measureDrift(lastWeek, today, { distance: 'lexical' })
 */
export async function measureDrift(
  before: readonly Sample[],
  after: readonly Sample[],
  options?: DriftOptions,
): Promise<DriftReport> {
  needOptions('measureDrift', options ?? {}, MEASURING)
  return (await import('./measure-drift.ts')).measureDrift(before, after, scrubbing(options))
}

/**
 * Puts a corpus to a model, and stores each answer as it comes. An interrupted run resumes.
 *
 * @example
 * await runCorpus({ version: 'march', provider: 'openai', model: 'gpt-4o-mini' })
 */
export async function runCorpus(options: RunCorpusOptions): Promise<RunCorpusResult> {
  needOptions('runCorpus', options, [...CALLING, ...RUNNING, 'db', 'onStart', 'onCall'])
  const { db, scrub = currentSettings().scrubText } = options
  return (await import('./run/run-corpus.ts')).runCorpus({
    ...options,
    db: await databaseOr(db),
    scrub,
  })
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
  for (const tag of [before, after]) need('compareVersions', 'each tag', tag, 'a string that is not empty')
  needOptions('compareVersions', options ?? {}, [...MEASURING, 'db'])
  const db = await databaseOr(options?.db)
  return (await import('./compare-versions.ts')).compareVersions(before, after, { ...scrubbing(options), db })
}

/**
 * Runs the tests live on a model, as `llmh try-model` does. Without `command`, it sends the recorded requests again.
 *
 * @example
 * const { hasRegression, findings, tests } = await tryModel({ model: 'gpt-4.1-mini', command: ['npm', 'test'] })
 */
export async function tryModel(options: TrialOptions = {}): Promise<TrialReport> {
  const own = [
    'command',
    'cassettesDir',
    'from',
    'module',
    'only',
    'distance',
    'threshold',
    'maxCost',
    'price',
    'signal',
  ]
  needOptions('tryModel', options, [...CALLING, ...JUDGING, ...own])
  const report = await (await import('../trial/trial.ts')).runTrial(options, currentSettings())
  if (report === undefined) throw options.signal?.reason
  return report
}
