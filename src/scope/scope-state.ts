import type { Scope } from './scope.ts'

export interface ScopeState<State> {
  /** Makes it on first use. */
  of(scope: Scope): State
  /** Nothing where the scope has had no use for it. */
  find(scope: Scope): State | undefined
}

/** What a feature keeps for each test. It goes by name, since a loader can make a second copy of the feature. */
export function scopeState<State>(name: string, create: (scope: Scope) => State): ScopeState<State> {
  const find = (scope: Scope): State | undefined => scope.states.get(name) as State | undefined
  return {
    find,
    of(scope) {
      if (!scope.states.has(name)) scope.states.set(name, create(scope))
      return find(scope) as State
    },
  }
}
