import { LlmhError } from '../../base/errors.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { checkFault, type Fault } from './fault.ts'
import { faultPlans } from './plan.ts'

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
