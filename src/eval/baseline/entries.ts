import { isObject } from '../../base/json/json.ts'
import { wasNamed } from '../../cassette/legacy/released-goldens.ts'
import { hasMark } from '../../secrets/marks.ts'
import type { Secrets } from '../../secrets/secrets.ts'
import { badArgument } from '../arguments.ts'
import { checkScored, type DatasetResult, meanScore, rateOf, scoresByMetric } from '../dataset/result.ts'
import type { Evaluation, Score } from '../metric.ts'
import { show } from '../show.ts'

/** One metric's result, for one answer or over one case's repeats. */
export interface BaselineScore {
  case?: string
  metric: string
  about?: string
  score: number
  /** 1 or 0 for a single run. */
  passRate: number
  /** Why it failed in this run. Never stored. */
  reason?: string
}

function isScore(value: unknown): value is Score {
  return (
    isObject(value) &&
    typeof value.name === 'string' &&
    Number.isFinite(value.score) &&
    typeof value.pass === 'boolean'
  )
}

function isEvaluation(value: unknown): value is Evaluation {
  return isObject(value) && Array.isArray(value.scores) && value.scores.every(isScore)
}

function isDataset(value: unknown): value is DatasetResult {
  const isCase = (each: unknown): boolean =>
    isObject(each) &&
    typeof each.id === 'string' &&
    Array.isArray(each.results) &&
    each.results.every(isEvaluation)
  return isObject(value) && Array.isArray(value.cases) && value.cases.every(isCase)
}

export function scrubEntry(entry: BaselineScore, scrub: (text: string) => string): BaselineScore {
  const [id, about, reason] = [entry.case, entry.about, entry.reason].map((text) => text && scrub(text))
  return { ...entry, case: id, metric: scrub(entry.metric), about, reason }
}

/**
 * A case that is named by its input has another name where a credential in it is unset, or where a release hid
 * what is data. This gives such stored entries the names that they have in this run.
 */
export function namedAsNow(
  stored: BaselineScore[],
  current: BaselineScore[],
  secrets: Secrets,
): BaselineScore[] {
  const fits = (old: string, now: string): boolean => wasNamed(old, now, secrets)
  return (['case', 'metric'] as const).reduce((entries, field) => {
    const [olds, nows] = [entries, current].map((list) => new Set(list.map((entry) => entry[field] ?? '')))
    const free = [...nows!].filter((name) => !olds!.has(name))
    const renamed = new Map<string | undefined, string>()
    for (const old of [...olds!].filter((name) => hasMark(name) && !nows!.has(name))) {
      const at = free.findIndex((now) => fits(old, now))
      if (at >= 0) renamed.set(old, free.splice(at, 1)[0]!)
    }
    return entries.map((entry) => ({ ...entry, [field]: renamed.get(entry[field]) ?? entry[field] }))
  }, stored)
}

export function entriesOf(where: string, result: unknown, scrub: (text: string) => string): BaselineScore[] {
  const entriesOfRuns = (runs: Evaluation[], id?: string): BaselineScore[] =>
    [...scoresByMetric(runs).values()].map((scores) => {
      const { name, about } = scores[0]!
      const { reason } = scores.find((each) => !each.pass) ?? {}
      return scrubEntry(
        {
          case: id,
          metric: name,
          about,
          score: meanScore(scores),
          passRate: rateOf(scores).passRate,
          reason,
        },
        scrub,
      )
    })
  if (isEvaluation(result)) return entriesOfRuns([result])
  if (isDataset(result)) {
    checkScored(where, result)
    return result.cases.flatMap((each) => entriesOfRuns(each.results, each.id))
  }
  const got = isObject(result) && 'then' in result ? 'a promise. Await it first' : show(result)
  throw badArgument(where, `the result must come from evaluate or evaluateDataset, but is ${got}.`)
}
