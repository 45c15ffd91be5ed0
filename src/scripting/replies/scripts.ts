import { scopeState, type ScopeState } from '../../scope/scope-state.ts'
import type { Scope } from '../../scope/scope.ts'
import type { Script } from './script.ts'

/** `mockLLM` fills it, so that a test without a script loads none of that code. */
export const scripts: ScopeState<{ script?: Script }> = scopeState('script', () => ({}))

/** The script of a `withCassette`, then that of the test around it. */
export function scriptsIn(scope: Scope | undefined): Script[] {
  return scope === undefined ? [] : [scripts.find(scope)?.script ?? [], scriptsIn(scope.outer)].flat()
}
