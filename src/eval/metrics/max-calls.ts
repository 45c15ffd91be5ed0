import { counted } from '../../base/terminal/printable.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { badArgument } from '../arguments.ts'
import { defineMetric, type Metric } from '../metric.ts'
import { noCalls } from '../sent-calls.ts'
import { show } from '../show.ts'

/**
 * At most `limit` calls led to the answer. It catches an agent that goes round in circles.
 * @example Metrics.maxCalls(5)
 */
export function maxCalls(limit: number): Metric {
  if (!Number.isInteger(limit) || limit < 0) {
    throw badArgument('Metrics.maxCalls', `limit must be a whole number, 0 or more, but is ${show(limit)}.`)
  }
  return defineMetric('MaxCalls', undefined, async (_text, { calls }) => {
    const count = ((await calls?.()) ?? []).length
    // Calls that llmh did not see would fit any budget.
    if (count === 0 && (limit > 0 || currentScope() === undefined)) throw noCalls('LLMH_BUDGET_UNKNOWN')
    const pass = count <= limit
    const reason = `${counted(count, 'call')}, ${pass ? 'within' : 'over'} the budget of ${limit}`
    return { pass, score: Number(pass), reason }
  })
}
