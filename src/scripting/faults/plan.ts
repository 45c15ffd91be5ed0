import { LlmhError } from '../../base/errors.ts'
import { counted } from '../../base/terminal/printable.ts'
import { scopeState, type ScopeState } from '../../scope/scope-state.ts'
import { badFault, describeFault, type Fault } from './fault.ts'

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

export const faultPlans: ScopeState<FaultPlan> = scopeState('faults', (scope) => {
  const plan = new FaultPlan()
  plan.outer = scope.outer && faultPlans.of(scope.outer)
  scope.checkAtEnd(() => plan.unmet())
  return plan
})
