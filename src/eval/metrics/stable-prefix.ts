import { defineMetric, type Metric } from '../metric.ts'
import { sentCalls } from '../sent-calls.ts'

/**
 * Each request of a conversation extends the one before it, as it was sent, so that a provider's prompt cache
 * holds. A failure names the first place where the prefix breaks.
 * @example await assertMetrics(await agent.run('Where is order 7?'), [Metrics.stablePrefix()])
 */
export function stablePrefix(): Metric {
  return defineMetric('StablePrefix', undefined, async (_text, context) => {
    const { checkPrefix } = await import('../prefix/check-prefix.ts')
    return checkPrefix(await sentCalls(context))
  })
}
