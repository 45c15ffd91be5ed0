import type { Charge } from '../../cassette/charge.ts'
import { costOf } from '../../eval/cost.ts'
import type { Usage } from './model.ts'

export function totalUsage(parts: Iterable<Partial<Usage> | undefined>): Usage {
  const total: Usage = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0, unpriced: 0, durationMs: 0 }
  for (const part of parts)
    for (const key of Object.keys(total) as (keyof Usage)[]) total[key] += part?.[key] ?? 0
  return total
}

export async function usageOf(charges: Charge[]): Promise<Usage> {
  const parts: Partial<Usage>[] = []
  for (const { bill, isFree, durationMs } of charges) {
    const cost = bill && (await costOf(bill))
    parts.push({
      calls: 1,
      ...bill?.usage,
      cost,
      unpriced: Number(cost === undefined && !isFree),
      durationMs,
    })
  }
  return totalUsage(parts)
}
