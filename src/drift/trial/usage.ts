import { costOf } from '../../eval/cost.ts'
import type { Reply } from '../run/sender.ts'
import { mean, sum } from '../stats/moments.ts'
import type { Usage } from './trial-report.ts'

/** Each request counts once, at the mean of its replies. */
export async function usageOf(
  requests: readonly { url: string; replies: readonly Reply[] }[],
): Promise<Usage> {
  const total = (values: (number | undefined)[][]): number | undefined => {
    const found = sum(values.map((each) => mean(each.map((value) => value ?? NaN))))
    return Number.isNaN(found) ? undefined : found
  }
  const costs = await Promise.all(
    requests.map(({ url, replies }) => Promise.all(replies.map(({ output }) => costOf(output, { url })))),
  )
  return {
    inputTokens: total(requests.map(({ replies }) => replies.map(({ output }) => output.usage?.inputTokens))),
    outputTokens: total(
      requests.map(({ replies }) => replies.map(({ output }) => output.usage?.outputTokens)),
    ),
    cost: total(costs),
    latencyMs: mean(requests.map(({ replies }) => mean(replies.map(({ durationMs }) => durationMs)))),
  }
}
