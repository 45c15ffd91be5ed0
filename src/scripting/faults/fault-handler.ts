import { getResponse, type RequestHandler } from 'msw'
import { currentContext } from '../../scope/call-context.ts'
import { CallHandler } from '../../scope/call-handler.ts'
import type { Call } from '../../scope/call.ts'
import type { Fault } from './fault.ts'
import { faultPlans } from './plan.ts'

const faults = new WeakMap<Call, Fault>()

/** Counts each LLM call. Once a test has had a fault, its later calls may be retries that a kept reply answers. */
function needsHandler(call: Call): boolean {
  // A replay makes none of a recorded tool's own calls, and must count the same ones.
  if (call.traffic !== 'llm' || currentContext()?.within !== undefined) return false
  const plan = faultPlans.of(call.scope)
  const fault = plan.next()
  if (fault !== undefined) faults.set(call, fault)
  return (plan.hasStruck ||= fault !== undefined)
}

/** Fails the calls that have a fault. A fault that spoils a real reply asks the `later` handlers for it. */
export function faultHandler(later: RequestHandler[]): RequestHandler {
  return new CallHandler('faults', needsHandler, async (call, request) => {
    const { applyFault } = await call.scope.load(import('./apply-fault.ts'))
    return applyFault(call, faults.get(call), async () => (await getResponse(later, request)) as Response)
  })
}
