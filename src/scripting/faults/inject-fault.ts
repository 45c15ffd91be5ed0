import { LlmhError } from '../../base/errors.ts'
import { counted } from '../../base/terminal/printable.ts'
import { currentContext } from '../../scope/call-context.ts'
import type { CallPlan, Step } from '../../scope/call.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { type Scope, scopeState, type ScopeState } from '../../scope/scope.ts'
import { badFault, checkFault, describeFault, type Fault } from './fault.ts'

interface Planned {
  fault: Fault
  first: number
  last: number
}

/** Which of a test's requests are to fail. */
export class FaultPlan {
  /** The plan of the test around a `withCassette`, whose faults hold inside it too. */
  outer: FaultPlan | undefined
  /** A request has met a fault. */
  hasStruck = false
  readonly #planned: Planned[] = []
  #requests = 0

  /** Faults without `call` queue up, one after the other. */
  add(fault: Fault): void {
    const length = fault.times ?? 1
    const clash = (first: number): Planned | undefined =>
      this.#planned.find((each) => each.first < first + length && each.last >= first)
    let first = fault.call ?? this.#requests + 1
    if (first <= this.#requests)
      throw badFault(`call ${first} has been made already. Inject the fault before it`)
    for (let other = clash(first); other !== undefined; other = clash(first)) {
      if (fault.call !== undefined || other.last === Infinity) {
        throw badFault(`call ${Math.max(first, other.first)} already gets ${describeFault(other.fault)}`)
      }
      first = other.last + 1
    }
    this.#planned.push({ fault, first, last: first + length - 1 })
  }

  /** Counts a request, and gives its fault. */
  next(): Fault | undefined {
    const number = ++this.#requests
    const outer = this.outer?.next()
    return this.#planned.find(({ first, last }) => first <= number && number <= last)?.fault ?? outer
  }

  /** A test that passes without meeting its fault has not shown what it claims. */
  unmet(): LlmhError[] {
    return this.#planned
      .filter(({ first }) => first > this.#requests)
      .map(
        ({ fault, first }) =>
          new LlmhError(
            'LLMH_UNUSED_FAULT',
            `The fault ${describeFault(fault)} never happened: it is for call ${first}, and the test made ${counted(this.#requests, 'LLM call')}. Inject it before the call that is to fail, or remove it.`,
          ),
      )
  }
}

const faultPlans: ScopeState<FaultPlan> = scopeState('faults', (scope) => {
  const plan = new FaultPlan()
  plan.outer = scope.outer && faultPlans.of(scope.outer)
  scope.checkAtEnd(() => plan.unmet())
  return plan
})

/**
 * Makes one of this test's LLM calls fail as it could in production. The fault is never stored and uses
 * up no recording, so a retry gets the real reply. A fault that never happens fails the test.
 * @example
 * injectFault({ call: 2, status: 429 })
 * injectFault({ cutAfterEvents: 7 })
 */
export function injectFault(fault: Fault): void {
  checkFault(fault)
  const scope = currentScope()
  if (scope === undefined || scope.isShared) {
    throw new LlmhError(
      'LLMH_NOT_ACTIVE',
      'injectFault() found no test. Call it inside a test that runs with --import llmh/register, or inside withCassette().',
    )
  }
  faultPlans.of(scope).add({ ...fault })
}

/** Counts an LLM call, and gives its fault. */
export function nextFault(scope: Scope): CallPlan {
  // A replay makes none of a recorded tool's own calls, and must count the same ones.
  if (currentContext()?.within !== undefined) return {}
  const plan = faultPlans.of(scope)
  const fault = plan.next()
  return { fault, hasStruck: (plan.hasStruck ||= fault !== undefined) }
}

/** Fails the calls that have a fault. */
export const faultStep: Step = (call, next) => {
  if (call.traffic !== 'llm' || currentContext()?.within !== undefined) return next(call)
  const { fault, hasStruck } = call.plan ?? nextFault(call.scope)
  // Once a test has had a fault, its later calls may be retries that a kept reply answers.
  if (!hasStruck) return next(call)
  return call.scope.load(import('./apply-fault.ts')).then(async ({ applyFault }) => {
    const response = await applyFault(call, fault as Fault | undefined, next)
    return response === undefined ? next(call) : { response }
  })
}
