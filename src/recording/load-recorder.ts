// The code for cassettes loads when a test first needs it, so that other test files never pay for it.
import { existsSync } from 'node:fs'
import { scopeState } from '../scope/scope-state.ts'
import { Scope, type ScopeOptions } from '../scope/scope.ts'
import type { Recorder } from './recorder.ts'

const recorders = scopeState('recorder', (scope) => {
  const state: { loading: Promise<Recorder>; loaded?: Recorder } = {
    loading: scope
      .load(import('./recorder.ts'))
      .then(({ Recorder }) => (state.loaded ??= new Recorder(scope))),
  }
  return state
})

export function loadRecorder(scope: Scope): Promise<Recorder> {
  return recorders.of(scope).loading
}

export function loadedRecorder(scope: Scope): Recorder | undefined {
  return recorders.find(scope)?.loaded
}

/** For a caller that has loaded the class itself, and cannot wait. */
export function recorderNow(scope: Scope, Class: typeof Recorder): Recorder {
  return (recorders.of(scope).loaded ??= new Class(scope))
}

/** A scope for a runner. Its cassette is looked at even if no call comes, since that must be noticed too. */
export function openScope(options: ScopeOptions): Scope {
  const scope = new Scope(options)
  if (scope.mode !== 'passthrough' && existsSync(scope.cassettePath)) void loadRecorder(scope)
  return scope
}
