// Several uses of one name in a process share a file, so those that may write it take turns.
import { LlmhError } from '../base/errors.ts'
import { sharedState } from '../base/shared-state.ts'
import type { Scope } from '../scope/scope.ts'

const uses = sharedState('namedCassettes', () => ({
  /** By cassette: resolves when its last recording use has ended. */
  last: new Map<string, Promise<unknown>>(),
  /** The cassettes that a scope and those around it are recording. */
  held: new WeakMap<Scope, string[]>(),
}))

export function wasRecorded(path: string): boolean {
  return uses.last.has(path)
}

/** Runs `use` once the earlier uses of its cassette have saved their calls. */
export function inTurn<Result>(
  scope: Scope,
  outer: Scope | undefined,
  use: () => Promise<Result>,
): Promise<Result> {
  const { cassettePath, mode, name } = scope
  const around = (outer && uses.held.get(outer)) ?? []
  const records = mode === 'record' || mode === 'hybrid'
  uses.held.set(scope, records ? [...around, cassettePath] : around)
  if (!records) return use()
  if (around.includes(cassettePath) && !outer?.ended) {
    throw new LlmhError(
      'LLMH_BAD_NAME',
      `withCassette(${JSON.stringify(name)}) cannot record inside itself. Drop the inner one, or give it another name.`,
    )
  }
  const result = uses.last.get(cassettePath)?.then(use) ?? use()
  uses.last.set(
    cassettePath,
    result.then(
      () => {},
      () => {},
    ),
  )
  return result
}
