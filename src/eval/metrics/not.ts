import { runMetric, toMetric } from '../evaluate.ts'
import { negated } from '../forbidding.ts'
import type { Metric } from '../metric.ts'
import { labelOf } from '../show.ts'
import type { Scorer } from './custom.ts'

/**
 * Passes where `metric` fails, with one minus its score. A metric that breaks is still an error.
 * @example Metrics.not(Metrics.regex(/\d{16}/))
 */
export function not(metric: Metric | Scorer): Metric {
  const inner = toMetric('Metrics.not', metric)
  return {
    name: `Not(${inner.name})`,
    async evaluate(text, context = {}) {
      const result = await runMetric(inner, text, negated(context))
      const why = result.reason === undefined ? '' : `: ${result.reason}`
      return {
        name: `Not(${result.name})`,
        pass: !result.pass,
        score: 1 - result.score,
        ...(result.pass && { reason: `${labelOf(result)} passed, and must not${why}` }),
        ...(result.about !== undefined && { about: result.about }),
      }
    },
  }
}
