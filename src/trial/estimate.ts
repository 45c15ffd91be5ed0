// What a run is expected to cost, if its replies are as long as the recorded ones.
import { roleOf } from '../cassette/call-role.ts'
import { totalUsage, type Usage } from '../models/usage.ts'
import { modelOf } from '../providers/model.ts'
import type { Output } from '../providers/output.ts'
import type { Interaction } from '../wire/interaction.ts'
import { askedOf } from './choose-calls.ts'
import { costOfCall, isSwapped, isTried, type PlannedCall, type RunPlan } from './command/run-plan.ts'
import { chargeOf, expectedCost } from './spending.ts'

export interface Estimate {
  calls: number
  /** In dollars. Absent where the model under trial has no price. */
  cost?: number
  /** The models under trial that have no price. */
  unpriced: string[]
  /** Other models that have none, such as a local judge. They count as free. */
  uncounted: string[]
}

export async function estimateCalls(recorded: readonly PlannedCall[], plan: RunPlan): Promise<Estimate> {
  const [unpriced, uncounted] = [new Set<string>(), new Set<string>()]
  let total = 0
  for (const call of recorded) {
    if (call.charge === undefined) continue
    const tried = isTried(call, plan)
    const model =
      (tried ? plan.model : undefined) ?? call.asked?.model ?? call.charge.model ?? 'an unnamed model'
    const cost =
      tried && isSwapped(call, plan)
        ? await expectedCost({ ...call.charge, ...plan.candidate }, model, plan.price)
        : await costOfCall(call, plan, false)
    if (cost === undefined) (tried ? unpriced : uncounted).add(model)
    else total += cost
  }
  return {
    calls: recorded.length,
    ...(unpriced.size === 0 && { cost: total }),
    unpriced: [...unpriced],
    uncounted: [...uncounted],
  }
}

export function notesOnPrices({ unpriced, uncounted }: Estimate): string[] {
  return [
    unpriced.length > 0 &&
      `No price is known for ${unpriced.join(', ')}. Give one with --price IN,OUT, in dollars for a million tokens.`,
    uncounted.length > 0 && `No price is known for ${uncounted.join(', ')}, so those calls count as free.`,
  ].filter((note) => note !== false)
}

export function plannedCall({
  request,
  response,
  metadata,
  output,
}: Interaction & { output?: Output }): PlannedCall {
  const model = modelOf(request)
  return {
    role: roleOf(request, metadata.metric),
    asked: model === undefined ? undefined : askedOf(model, new URL(request.url)),
    charge: chargeOf(request, response, output),
  }
}

/** A judge is no part of the application. */
export function usageOfCalls(calls: readonly (PlannedCall & { cost?: number; durationMs: number })[]): Usage {
  const parts = calls
    .filter(({ role }) => role !== 'judge')
    .map(({ charge, cost, durationMs }) => ({
      calls: 1,
      inputTokens: charge?.usage.inputTokens ?? 0,
      outputTokens: charge?.usage.outputTokens ?? 0,
      cost,
      unpriced: Number(cost === undefined),
      durationMs,
      approximate: charge?.approximate,
    }))
  return totalUsage(parts)
}
