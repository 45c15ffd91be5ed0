import { sum } from '../../../base/moments.ts'
import { expectedCost } from '../spending.ts'
import type { CallEntry } from './journal.ts'
import { costOfCall, isTried, type RunPlan } from './run-plan.ts'

export interface Estimate {
  /** In dollars, for one live run. Absent where the model under trial has no price. */
  cost?: number
  /** The models under trial that have no price. */
  unpriced: string[]
  /** Other models that have none, such as a local judge. They count as free. */
  uncounted: string[]
}

/** What a live run costs if it makes the recorded calls, with as many tokens. */
export async function estimateRun(recorded: readonly CallEntry[], plan: RunPlan): Promise<Estimate> {
  const [unpriced, uncounted] = [new Set<string>(), new Set<string>()]
  const costs: number[] = []
  for (const call of recorded) {
    if (call.charge === undefined) continue
    const tried = isTried(call, plan)
    const model =
      (tried ? plan.model : undefined) ?? call.asked?.model ?? call.charge.model ?? 'an unnamed model'
    const cost =
      tried && model !== call.asked?.model
        ? await expectedCost(call.charge, model, plan.price)
        : await costOfCall(call, plan, false)
    if (cost === undefined) (tried ? unpriced : uncounted).add(model)
    else costs.push(cost)
  }
  return {
    ...(unpriced.size === 0 && { cost: sum(costs) }),
    unpriced: [...unpriced],
    uncounted: [...uncounted],
  }
}
