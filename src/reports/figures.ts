import { counted } from '../base/terminal/printable.ts'
import type { Usage } from '../project/changes/model.ts'

export function dollars(cost: number): string {
  return cost > 0 && cost < 0.0001 ? '<$0.0001' : `$${cost.toFixed(cost < 1 ? 4 : 2)}`
}

export function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens
}

/** `+18%`, or nothing where the change rounds to none or has no base. */
export function percentChange(before: number, after: number): string | undefined {
  const percent = before > 0 ? Math.round((after / before - 1) * 100) : 0
  return percent === 0 ? undefined : `${percent > 0 ? '+' : ''}${percent}%`
}

/** `$0.0123 and 4.5 s`, less what is unknown. */
export function costAndTime({ calls, cost, unpriced, durationMs }: Usage): string {
  const unknown =
    unpriced > 0 && unpriced < calls ? ` (no price is known for ${counted(unpriced, 'call')})` : ''
  return `${cost > 0 ? `${dollars(cost)} and ` : ''}${(durationMs / 1000).toFixed(1)} s${cost > 0 ? unknown : ''}`
}
