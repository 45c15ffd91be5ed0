import type { Charge } from '../cassette/charge.ts'
import { costOf } from './cost.ts'

/** What some calls took together. */
export interface Usage {
  calls: number
  inputTokens: number
  outputTokens: number
  /** In US dollars, of the calls whose price is known. */
  cost: number
  /** The calls that `cost` leaves out. */
  unpriced: number
  durationMs: number
  /** Some reply states no usage, so its tokens were reckoned from the length of the text. */
  approximate?: boolean
}

/** The sum of the parts, over `runs`. */
export function totalUsage(parts: readonly (Partial<Usage> | undefined)[], runs = 1): Usage {
  const total = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0, unpriced: 0, durationMs: 0 }
  for (const key of Object.keys(total) as (keyof typeof total)[])
    total[key] = parts.reduce((sum, part) => sum + (part?.[key] ?? 0), 0) / runs
  return { ...total, ...(parts.some((part) => part?.approximate) && { approximate: true }) }
}

export const meanUsage = (parts: readonly Usage[]): Usage => totalUsage(parts, parts.length || 1)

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
