import { LlmhError } from '../../base/errors.ts'
import { isObject } from '../../base/json/json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { badArgument } from '../arguments.ts'
import { type CaseResult, checkScored, type DatasetResult } from '../dataset/result.ts'
import { labelOf, show } from '../show.ts'
import type { CaseSide } from './result-comparison.ts'

const IDS_NAMED = 3

function isCase(value: unknown): value is CaseResult {
  if (!isObject(value) || typeof value.id !== 'string' || typeof value.passRate !== 'number') return false
  const { results } = value
  return Array.isArray(results) && results.every((run) => isObject(run) && Array.isArray(run.scores))
}

function casesOf(where: string, side: string, result: unknown): Map<string, CaseResult> {
  const { cases, then } = isObject(result) ? result : ({} as Record<string, unknown>)
  if (!Array.isArray(cases) || cases.length === 0 || !cases.every(isCase)) {
    const problem =
      then === undefined ? 'is no result of evaluateDataset or assertDataset' : 'is a promise. Await it first'
    throw badArgument(where, `${side} ${problem}.`)
  }
  checkScored(`${where}, in ${side}`, result as DatasetResult)
  const byId = new Map(cases.map((each) => [each.id, each]))
  if (byId.size === cases.length) return byId
  throw badArgument(where, `${side} has two cases with one id, so they cannot be paired.`)
}

/** Each case on every side. Comparing only those in common could hide the very cases that broke. */
export function alignCases(
  where: string,
  results: Record<string, DatasetResult>,
  scrub: (text: string) => string,
): CaseResult[][] {
  const sides = Object.entries(results).map(([name, result]) => ({
    name,
    cases: casesOf(where, name, result),
  }))
  const onlyIn = (own: (typeof sides)[number], other: typeof own): string[] => {
    const ids = [...own.cases.keys()].filter((id) => !other.cases.has(id))
    const named = ids.slice(0, IDS_NAMED).map((id) => show(scrub(id)))
    const more = ids.length > IDS_NAMED ? ', …' : ''
    const of = sides.length > 2 ? `Of ${own.name} and ${other.name}, only` : 'Only'
    return ids.length === 0
      ? []
      : [`${of} ${own.name} has ${counted(ids.length, 'case')}: ${named.join(', ')}${more}.`]
  }
  const first = sides[0]!
  for (const side of sides) {
    const problems = [...onlyIn(first, side), ...onlyIn(side, first)]
    if (problems.length > 0)
      throw new LlmhError(
        'LLMH_DIFFERENT_CASES',
        `${where}: the results are over different cases. ${problems.join(' ')} Run ${sides.length > 2 ? 'all' : 'both'} over one data set. If only the inputs' wording differs, give each case an id.`,
      )
  }
  return [...first.cases.keys()].map((id) => sides.map(({ cases }) => cases.get(id)!))
}

export function sideOf({ passRate, results }: CaseResult): CaseSide {
  const runs = results.map(({ text, pass, scores }) => ({
    text,
    pass,
    failures: scores.filter((score) => !score.pass).map((score) => `${labelOf(score)}: ${score.reason}`),
  }))
  return { passRate, runs }
}

export function notesOnErrors(results: Record<string, DatasetResult>): string[] {
  return Object.entries(results).flatMap(([name, { errors }]) =>
    errors ? `${counted(errors.length, 'run')} of "${name}" could not be scored, and count as failed.` : [],
  )
}
