// What must be there has to be there exactly. What must not be there is also found where it only looks the same.
import { failed, type MetricContext, PASSED, type Verdict } from './metric.ts'

const FORBIDS = Symbol.for('llmh.forbids')

type Marked = MetricContext & { [FORBIDS]?: boolean }

/** The context for the metric inside a `not`. */
export function negated(context: Marked): Marked {
  return { ...context, [FORBIDS]: !context[FORBIDS] }
}

export function isForbidding(context: Marked): boolean {
  return context[FORBIDS] === true
}

/** The verdict where the text that is sought is not there. `lookAlike` says how it seems to be. */
export function notFound(
  reason: string,
  lookAlike: string | undefined,
  context: MetricContext,
  score = 0,
): Verdict {
  if (lookAlike === undefined) return failed(reason, score)
  return isForbidding(context) ? { ...PASSED, reason: lookAlike } : failed(`${reason}: ${lookAlike}`, score)
}
