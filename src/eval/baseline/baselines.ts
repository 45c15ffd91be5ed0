import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { readText } from '../../base/files/read-text.ts'
import { counted } from '../../base/terminal/printable.ts'
import type { Settings } from '../../config/settings.ts'
import { namedGoldenPath } from '../../golden/golden-paths.ts'
import { currentSettings } from '../../scope/current-scope.ts'
import { unlessConflicted } from '../../scope/merge-conflicts.ts'
import { approvalAdvice, approves, propose, withdraw, writeApproved } from '../../scope/proposals.ts'
import { refuseOtherSpelling } from '../../scope/scope-name.ts'
import { noteCheck } from '../../scope/test-notes.ts'
import { badArgument, need, needOptions } from '../arguments.ts'
import type { DatasetResult } from '../dataset/result.ts'
import type { Evaluation } from '../metric.ts'
import { show } from '../show.ts'
import { type BaselineComparison, compareEntries } from './compare.ts'
import { describeChanges } from './describe.ts'
import { entriesOf, namedAsNow, scrubEntry } from './entries.ts'
import { formatBaseline, readBaseline } from './file.ts'

export interface BaselineOptions {
  /** How far a score or a pass rate may move unremarked. Default 0. */
  tolerance?: number
  /** The folder of baselines, from the project's root. Default `golden/baselines`. */
  directory?: string
}

type Result = Evaluation | DatasetResult

const MOST_ROWS = 30

/** Where the baseline is written, and where it is read: llm-test-harness's file serves until there is a newer one. */
function pathsOf(
  where: string,
  name: string,
  { directory }: BaselineOptions,
  settings: Settings,
): { path: string; source: string } {
  need(where, 'the name', name, 'a string that is not empty')
  if (directory !== undefined) need(where, 'directory', directory, 'a string that is not empty')
  if (name.split(/[/\\]/).some((part) => /^\.{0,2}$/.test(part))) {
    throw badArgument(
      where,
      `the name ${show(name)} is no path inside the folder of baselines. Use one such as "refund" or "support/refund".`,
    )
  }
  const folder =
    directory === undefined ? join(settings.goldenDir, 'baselines') : resolve(settings.root, directory)
  const path = namedGoldenPath(folder, name)
  refuseOtherSpelling(path)
  const older = join(directory === undefined ? settings.cassettesDir : folder, '.baselines', `${name}.json`)
  return { path, source: !existsSync(path) && existsSync(older) ? older : path }
}

/**
 * Writes the scores of an evaluation or a data set, whatever the mode, and gives the file's path.
 * @example
 * saveBaseline('refund', await evaluate(response, metrics))
 */
export function saveBaseline(name: string, result: Result, options: BaselineOptions = {}): string {
  needOptions('saveBaseline', options, ['directory', 'tolerance'])
  const settings = currentSettings()
  const { path } = pathsOf('saveBaseline', name, options, settings)
  writeApproved(path, formatBaseline(name, entriesOf('saveBaseline', result, settings.scrubText)))
  return path
}

function compare(
  where: string,
  name: string,
  result: Result,
  given: BaselineOptions | number,
): { source: string; comparison: BaselineComparison } {
  const options = typeof given === 'number' ? { tolerance: given } : given
  needOptions(where, options, ['tolerance', 'directory'])
  const { tolerance = 0 } = options
  need(where, 'tolerance', tolerance, 'a number, 0 or more')
  const settings = currentSettings()
  const { path, source } = pathsOf(where, name, options, settings)
  const entries = entriesOf(where, result, settings.scrubText)
  if (where === 'assertBaseline' && entries.length === 0)
    throw badArgument(where, 'the result has no scores, so nothing would be checked. Give it a metric.')
  const content = formatBaseline(name, entries)
  const read = unlessConflicted(() => readBaseline(source))?.map((entry) =>
    scrubEntry(entry, settings.scrubText),
  )
  const stored = read && namedAsNow(read, entries, settings.secrets)
  const comparison = compareEntries(stored ?? [], entries, tolerance)
  const approved = approves(settings, stored === undefined ? 'missing' : 'changed')
  if (approved ? readText(path) !== content : stored === undefined || comparison.hasRegression)
    propose(settings, path, content, approved)
  else withdraw(settings, path)
  const verdict = approved ? { ...comparison, hasRegression: false, regressions: [] } : comparison
  noteCheck({ kind: 'baseline', result, name, path: source, stored: stored ?? [], comparison: verdict })
  if (approved) return { source, comparison: verdict }
  if (stored !== undefined) return { source, comparison }
  throw new LlmhError(
    'LLMH_MISSING_BASELINE',
    `There is no baseline ${displayPath(path)}. It would hold:\n\n${describeChanges(comparison, MOST_ROWS)}\n\n${approvalAdvice(settings)}`,
  )
}

/**
 * Compares scores with their baseline. A missing baseline throws, unless this run records or approves.
 * A run that approves takes the new scores, and so has no regressions.
 * @example
 * const { hasRegression, regressions } = compareBaseline('refund', result, { tolerance: 0.05 })
 */
export function compareBaseline(
  name: string,
  result: Result,
  options: BaselineOptions | number = {},
): BaselineComparison {
  return compare('compareBaseline', name, result, options).comparison
}

/**
 * Like `compareBaseline`, but throws a table of the changes if any is a regression.
 * @example
 * assertBaseline('refund', await evaluate(response, metrics))
 */
export function assertBaseline(
  name: string,
  result: Result,
  options: BaselineOptions | number = {},
): BaselineComparison {
  const { source, comparison } = compare('assertBaseline', name, result, options)
  if (!comparison.hasRegression) return comparison
  throw new LlmhError(
    'LLMH_REGRESSION',
    `${counted(comparison.regressions.length, 'regression')} from the baseline ${displayPath(source)}:\n\n${describeChanges(comparison, MOST_ROWS)}\n\n${approvalAdvice(currentSettings())}`,
  )
}
