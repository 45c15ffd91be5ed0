import { types } from 'node:util'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Output } from '../providers/output.ts'

/** What one metric made of one answer. */
export interface Score {
  name: string
  pass: boolean
  /** Higher is better. The built-in metrics score from 0 to 1. */
  score: number
  /** Always there on a failure. */
  reason?: string
  /** What the metric looks for. It tells apart metrics of one name. */
  about?: string
}

export interface Evaluation {
  /** Whether every metric passed. */
  pass: boolean
  /** The share of metrics that passed. */
  passRate: number
  scores: Score[]
}

/** What a metric can read besides the answer's text. */
export interface MetricContext {
  /** The value as it was given. */
  value?: unknown
  /** Absent where the value is plain text or JSON. */
  output?: Output
  /** What the model was asked. */
  input?: unknown
  /** A right answer. */
  expected?: unknown
  /** In a data set, the whole case. */
  case?: Record<string, unknown>
  /** The calls that led to the answer. A judge's calls are not among them. */
  calls?: () => Promise<LlmCall[]>
}

export interface Metric {
  name: string
  evaluate(text: string, context?: MetricContext): Score | Promise<Score>
}

export type Verdict = Pick<Score, 'pass' | 'score' | 'reason'>

type Check = (text: string, context: MetricContext) => Verdict | Promise<Verdict>

export function defineMetric(name: string, about: string | undefined, check: Check): Metric {
  const named = (verdict: Verdict): Score => ({ name, ...verdict, ...(about !== undefined && { about }) })
  return {
    name,
    evaluate(text, context = {}) {
      const verdict = check(text, context)
      return types.isPromise(verdict) ? verdict.then(named) : named(verdict)
    },
  }
}

const alwaysPassing = new WeakSet<Metric>()

/** Marks a metric that looks for an empty text, which every answer holds. */
export function markIfEmpty(isEmpty: boolean, metric: Metric): Metric {
  if (isEmpty) alwaysPassing.add(metric)
  return metric
}

export function seeksEmptyText(metric: Metric): boolean {
  return alwaysPassing.has(metric)
}

export const PASSED: Verdict = { pass: true, score: 1 }

export function failed(reason: string, score = 0): Verdict {
  return { pass: false, score, reason }
}

/** Scores are sums and quotients: 1 − 0.9 must not fall short of 0.1. */
export const ROUNDING = 1e-9

export function reaches(score: number, threshold: number): boolean {
  return score >= threshold - ROUNDING
}
