import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sum } from '../../base/moments.ts'
import { Budget } from '../../models/budget.ts'
import type { Price } from '../../models/cost.ts'
import { type Choice, isChosen, type Swap } from '../choose-calls.ts'
import { costOfCharge } from '../spending.ts'
import { appendEntry, type CallEntry, entriesSoFar } from './journal.ts'

/** What the processes of a live run need to know. */
export interface RunPlan {
  /** Absent where each call keeps its model. */
  model?: string
  choice: Choice
  /** Given where the calls are translated for another provider, whose prices then hold. */
  candidate?: { provider: string; url?: string }
  /** Where the tests' processes hand such calls to the trial. */
  socket?: string
  price?: Price
  /** In dollars: what this run may spend, and what a call is expected to cost. */
  limit?: { left: number; perCall: number }
}

const planIn = (folder: string): string => join(folder, 'plan.json')

export function writePlan(folder: string, plan: RunPlan): void {
  writeFileSync(planIn(folder), JSON.stringify(plan))
}

export function readPlan(folder: string): RunPlan {
  return JSON.parse(readFileSync(planIn(folder), 'utf8')) as RunPlan
}

export type PlannedCall = Pick<CallEntry, 'role' | 'asked' | 'charge'>

/** Whether a call goes to the model under trial. */
export function isTried({ role, asked }: Pick<CallEntry, 'role' | 'asked'>, { choice }: RunPlan): boolean {
  return role === 'answer' && asked !== undefined && isChosen(asked, choice)
}

/** Whether a call that is tried goes to another model than it asks for. */
export function isSwapped({ asked }: Pick<CallEntry, 'asked'>, { model, candidate }: RunPlan): boolean {
  return candidate !== undefined || (model !== undefined && model !== asked?.model)
}

/** In dollars, and nothing where the model has no price. A recorded call was answered by the model that it asked for. */
export async function costOfCall(
  call: PlannedCall,
  plan: RunPlan,
  isLive: boolean,
): Promise<number | undefined> {
  const { charge, asked } = call
  if (charge === undefined) return 0
  const { model = asked?.model, price } = plan
  if (!isTried(call, plan) || (!isLive && isSwapped(call, plan))) return costOfCharge(charge, asked?.model)
  // Where a reply names no model, its charge has the one in the application's request.
  const named = charge.model === asked?.model ? { ...charge, model } : charge
  return costOfCharge({ ...named, ...plan.candidate }, model, price)
}

/** What the processes of one run may spend together. */
export function sharedBudget(folder: string, limit: number): Budget {
  return new Budget(limit, {
    add: (amount) => appendEntry(folder, { kind: 'cost', amount }),
    total: () => sum(entriesSoFar(folder).flatMap((entry) => (entry.kind === 'cost' ? entry.amount : []))),
  })
}

export function planOfSwap({ choice, model, translatedFor }: Swap, price?: Price): RunPlan {
  const candidate = translatedFor && {
    provider: translatedFor.provider,
    url: translatedFor.url ?? 'about:blank',
  }
  return { model, choice, price, candidate }
}
