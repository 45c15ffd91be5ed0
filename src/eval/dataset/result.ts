import { LlmhError } from '../../base/errors.ts'
import { asText } from '../../base/json/json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { wilson } from '../../compare/stats/intervals.ts'
import type { Usage } from '../../models/usage.ts'
import type { Evaluation, Score } from '../metric.ts'
import type { Case } from './cases.ts'

/** How often something passed. */
export interface Rate {
  passed: number
  runs: number
  passRate: number
  /** The 95% Wilson interval of `passRate`. */
  interval: [low: number, high: number]
}

/** `outcomes` holds at least one. */
export function rateOf(outcomes: readonly { pass: boolean }[]): Rate {
  const runs = outcomes.length
  const passed = outcomes.filter((each) => each.pass).length
  return { passed, runs, passRate: passed / runs, interval: wilson(passed, runs) }
}

/** One run of one case. */
export interface CaseRun extends Evaluation {
  text: string
  /** Why it could not be scored in full. Each metric that gave no score has then failed with 0. */
  error?: string
}

export interface CaseResult extends Rate {
  id: string
  /** The case's file and line, or its place in the list. */
  place: string
  /** Its question, as text. */
  input?: string
  /** One for each repeat. */
  results: CaseRun[]
}

interface MetricResult extends Rate {
  /** The second metric of one name is `Contains #2`. */
  name: string
  meanScore: number
}

/** Its own rate counts the runs in which every metric passed. */
export interface DatasetResult extends Rate {
  /** Whether every gate is met. */
  pass: boolean
  /** A sentence for each gate that is missed. */
  failures: string[]
  cases: CaseResult[]
  metrics: MetricResult[]
  /** The runs that could not be scored, each with its case. Absent where there is none. */
  errors?: string[]
  /** They are more than `maxErrors` allows. */
  hasTooManyErrors?: boolean
  /** Of all its runs, without judges. */
  usage: Usage
}

/** Scores that stand in for an error must not pass for a model's. */
export function checkScored(where: string, { errors = [], hasTooManyErrors }: Partial<DatasetResult>): void {
  if (hasTooManyErrors)
    throw new LlmhError(
      'LLMH_CASE_FAILED',
      `${where}: ${counted(errors.length, 'run')} could not be scored. Mend that, or allow it with maxErrors. The first:\n${errors[0]}`,
    )
}

/** Each metric's scores over several runs, by name. */
export function scoresByMetric(runs: readonly Evaluation[]): Map<string, Score[]> {
  const groups = new Map<string, Score[]>()
  for (const { scores } of runs) {
    const counts = new Map<string, number>()
    for (const score of scores) {
      const count = (counts.get(score.name) ?? 0) + 1
      counts.set(score.name, count)
      const name = count === 1 ? score.name : `${score.name} #${count}`
      const group = groups.get(name) ?? []
      group.push(score)
      groups.set(name, group)
    }
  }
  return groups
}

export function meanScore(scores: readonly Score[]): number {
  return scores.reduce((sum, each) => sum + each.score, 0) / scores.length
}

export type Summary = Omit<DatasetResult, 'pass' | 'failures' | 'usage'>

/** `runs` holds each case's repeats in turn. */
export function summarise(cases: Case[], runs: CaseRun[]): Summary {
  const repeats = runs.length / cases.length
  return {
    ...rateOf(runs),
    cases: cases.map(({ id, place, question }, index) => {
      const results = runs.slice(index * repeats, (index + 1) * repeats)
      return {
        id,
        place,
        ...(question !== undefined && { input: asText(question) }),
        ...rateOf(results),
        results,
      }
    }),
    metrics: [...scoresByMetric(runs)].map(([name, scores]) => ({
      name,
      ...rateOf(scores),
      meanScore: meanScore(scores),
    })),
  }
}
