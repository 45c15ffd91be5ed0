import { scopeState, type ScopeState } from '../../scope/scope-state.ts'
import type { Scope } from '../../scope/scope.ts'
import { Script } from './script.ts'

export const scripts: ScopeState<Script> = scopeState('script', (scope) => {
  const script = new Script()
  scope.checkAtEnd(() => [script.unused() ?? []].flat())
  return script
})

/** The script of a `withCassette`, then that of the test around it. */
export function scriptsIn(scope: Scope | undefined): Script[] {
  return scope === undefined ? [] : [scripts.find(scope) ?? [], scriptsIn(scope.outer)].flat()
}
