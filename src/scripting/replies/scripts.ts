import { type Step, stepFor } from '../../scope/call.ts'
import { type Scope, scopeState, type ScopeState } from '../../scope/scope.ts'
import type { Script } from './script.ts'

/** `mockLLM` fills it, so that a test without a script loads none of that code. */
export const scripts: ScopeState<{ script?: Script }> = scopeState('script', () => ({}))

/** The script of a `withCassette`, then that of the test around it. */
export function scriptsIn(scope: Scope | undefined): Script[] {
  return scope === undefined ? [] : [scripts.find(scope)?.script ?? [], scriptsIn(scope.outer)].flat()
}

/** Answers the calls of a test that has a script, and leaves those that the script has no reply for. */
export const scriptStep: Step = stepFor(
  ({ traffic, scope, plan }) => traffic === 'llm' && (plan?.hasScript ?? scriptsIn(scope).length > 0),
  async () => (await import('./answer-from-script.ts')).answerFromScript,
)
