import { codeOf, isLlmhError, LlmhError, messageOf } from '../base/errors.ts'
import { showScore } from '../base/figures.ts'
import { isObject } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { badArgument, need } from './arguments.ts'
import type { Evaluation, Metric, MetricContext, Score } from './metric.ts'
import { scorer, type Scorer } from './metrics/custom.ts'
import { indentedTable, labelOf, show } from './show.ts'

export function isMetric(value: unknown): value is Metric {
  return isObject(value) && typeof value.name === 'string' && typeof value.evaluate === 'function'
}

export function toMetric(where: string, given: Metric | Scorer): Metric {
  if (typeof given === 'function') return scorer(given)
  if (isMetric(given)) return given
  throw badArgument(
    where,
    `${show(given)} is not a metric. Make one with Metrics, such as Metrics.contains('Paris').`,
  )
}

export function toMetrics(where: string, given: readonly (Metric | Scorer)[]): Metric[] {
  need(where, 'metrics', given, 'a list')
  return given.map((each) => toMetric(where, each))
}

/** A metric's score, checked. A metric that breaks is an error, which no one can take for a bad answer. */
export async function runMetric(metric: Metric, text: string, context: MetricContext): Promise<Score> {
  let result: unknown
  try {
    result = await metric.evaluate(text, context)
  } catch (error) {
    const code = isLlmhError(error) ? (codeOf(error) as `LLMH_${string}`) : 'LLMH_NO_SCORE'
    throw new LlmhError(code, printable(`Metric ${metric.name} gave no score: ${messageOf(error)}`), {
      cause: error,
    })
  }
  const { name, pass, score, reason, about } = isObject(result) ? result : ({} as Record<string, unknown>)
  if (typeof score !== 'number' || !Number.isFinite(score) || typeof pass !== 'boolean') {
    throw new LlmhError(
      'LLMH_NO_SCORE',
      printable(
        `Metric ${metric.name} returned ${show(result)}. It must return a finite number as \`score\`, and true or false as \`pass\`.`,
      ),
    )
  }
  const checked: Score = { name: typeof name === 'string' && name !== '' ? name : metric.name, pass, score }
  if (typeof reason === 'string' && reason.trim() !== '') checked.reason = reason
  else if (!pass) checked.reason = `scored ${showScore(score)} for ${show(text)}`
  if (typeof about === 'string') checked.about = about
  return checked
}

export async function runMetrics(
  metrics: Metric[],
  text: string,
  context: MetricContext,
): Promise<Evaluation> {
  // All are awaited before an error is thrown, so that no judge's call outlives the test.
  const outcomes = await Promise.allSettled(metrics.map((metric) => runMetric(metric, text, context)))
  const scores = outcomes.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason
    return outcome.value
  })
  const passes = scores.filter((score) => score.pass).length
  return {
    pass: passes === scores.length,
    passRate: scores.length === 0 ? 1 : passes / scores.length,
    scores,
  }
}

export function describeEvaluation({ scores }: Evaluation, text: string): string {
  const failures = scores.filter((score) => !score.pass).length
  const rows = scores.map((each) => [
    each.pass ? 'pass' : 'FAIL',
    labelOf(each),
    showScore(each.score),
    each.reason ?? '',
  ])
  return [
    `${failures} of ${scores.length} metrics failed.`,
    indentedTable([['', 'Metric', 'Score', 'Reason'], ...rows]),
    `The answer: ${printable(show(text, 400))}`,
  ].join('\n\n')
}
