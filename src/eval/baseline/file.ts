import { LlmhError } from '../../base/errors.ts'
import { displayPlace, mendingOf } from '../../base/files/paths.ts'
import { readText } from '../../base/files/read-text.ts'
import { readJsonFile } from '../../base/json/json-file.ts'
import { isObject } from '../../base/json/json.ts'
import { fits, having, is, share, text } from '../../base/schema.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { BaselineScore } from './entries.ts'

// Version 1 is llm-test-harness's.
const VERSION = 2

/** One line an entry, and no date, so that a diff shows only the scores that moved. */
export function formatBaseline(name: string, entries: BaselineScore[]): string {
  const lines = entries.map(
    ({ case: id, metric, about, score, passRate }) =>
      `\n    ${JSON.stringify({ case: id, metric, about, score, passRate })}`,
  )
  return `{\n  "version": ${VERSION},\n  "name": ${JSON.stringify(name)},\n  "scores": [${lines.join(',')}\n  ]\n}\n`
}

const SCORE = having(
  { metric: text, score: is('a number', Number.isFinite), passRate: share },
  { case: text, about: text },
)

function fromVersion1(entry: unknown): unknown {
  if (!isObject(entry) || typeof entry.pass !== 'boolean') return undefined
  return { metric: entry.metricName, score: entry.score, passRate: Number(entry.pass) }
}

/** Whether llmh wrote this file as a baseline, in whichever folder. */
export function isBaseline(path: string): boolean {
  return /^\{\n {2}"version": \d+,\n {2}"name": .*\n {2}"scores": \[/.test(readText(path) ?? '')
}

function damaged(path: string, problem: string, line?: number): LlmhError {
  return new LlmhError('LLMH_BAD_BASELINE', printable(`${displayPlace(path, line)}: ${problem}.`), {
    fix: ` ${mendingOf(path, 'Mend the file, restore it from version control, or delete it and run with LLMH_UPDATE=1.')}`,
  })
}

/** The entries of a baseline of either version, or `undefined` if there is no such file. */
export function readBaseline(path: string): BaselineScore[] | undefined {
  const file = readJsonFile(path, { version: VERSION, subject: 'the baseline', damaged })
  if (file === undefined) return undefined
  const { version, entries, scores } = isObject(file) ? file : ({} as Record<string, unknown>)
  const list =
    version === 1 && Array.isArray(entries)
      ? entries.map(fromVersion1)
      : version === VERSION
        ? scores
        : undefined
  if (!Array.isArray(list))
    throw damaged(path, 'this is not a baseline, which has a version and a list of scores')
  const bad = list.findIndex((each) => !fits(SCORE, each))
  if (bad >= 0)
    throw damaged(
      path,
      `entry ${bad + 1} needs a metric's name, a numeric score and ${version === 1 ? 'pass' : 'a passRate from 0 to 1'}`,
    )
  return list as BaselineScore[]
}
