import { LlmhError } from '../../base/errors.ts'
import { isObject } from '../../base/json/json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { badArgument } from '../arguments.ts'
import type { CaseResult, DatasetResult } from '../dataset/result.ts'
import { show } from '../show.ts'

export type Sides<Value> = [before: Value, after: Value]

const IDS_NAMED = 3

function isCase(value: unknown): value is CaseResult {
  if (!isObject(value) || typeof value.id !== 'string' || typeof value.passRate !== 'number') return false
  const { results } = value
  return Array.isArray(results) && results.every((run) => isObject(run) && Array.isArray(run.scores))
}

function casesOf(side: string, result: unknown): Map<string, CaseResult> {
  const { cases, then } = isObject(result) ? result : ({} as Record<string, unknown>)
  if (!Array.isArray(cases) || cases.length === 0 || !cases.every(isCase)) {
    const problem =
      then === undefined ? 'is no result of evaluateDataset or assertDataset' : 'is a promise. Await it first'
    throw badArgument('compareResults', `${side} ${problem}.`)
  }
  const byId = new Map(cases.map((each) => [each.id, each]))
  if (byId.size === cases.length) return byId
  throw badArgument('compareResults', `${side} has two cases with one id, so they cannot be paired.`)
}

/** Each case with its twin. Comparing only those in common could hide the very cases that broke. */
export function pairCases(
  before: DatasetResult,
  after: DatasetResult,
  scrub: (text: string) => string,
): Sides<CaseResult>[] {
  const [old, fresh] = [casesOf('before', before), casesOf('after', after)]
  const onlyIn = (side: string, own: typeof old, other: typeof old): string[] => {
    const ids = [...own.keys()].filter((id) => !other.has(id))
    const named = ids.slice(0, IDS_NAMED).map((id) => show(scrub(id)))
    const more = ids.length > IDS_NAMED ? ', …' : ''
    return ids.length === 0
      ? []
      : [`Only ${side} has ${counted(ids.length, 'case')}: ${named.join(', ')}${more}.`]
  }
  const problems = [...onlyIn('before', old, fresh), ...onlyIn('after', fresh, old)]
  if (problems.length === 0) return [...old.values()].map((each) => [each, fresh.get(each.id)!])
  throw new LlmhError(
    'LLMH_DIFFERENT_CASES',
    `compareResults: the results are over different cases. ${problems.join(' ')} Run both over one data set. If only the inputs' wording differs, give each case an id.`,
  )
}
