import { AsyncLocalStorage } from 'node:async_hooks'
import { dirname, resolve } from 'node:path'
import { LlmhError } from '../base/errors.ts'
import { sharedState } from '../base/shared-state.ts'
import { type Settings, settingsFor } from '../config/settings.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Scope } from './scope.ts'
import { noteRunning } from './shared-queues.ts'

const state = sharedState('scope', () => ({
  storage: new AsyncLocalStorage<Scope | null>(),
  outsideTests: (): Scope | undefined => undefined,
}))

/** The running test's scope, else the top level's. `undefined` where llmh is not active. */
export function currentScope(): Scope | undefined {
  const scope = state.storage.getStore()
  return scope === undefined ? state.outsideTests() : (scope ?? undefined)
}

/** For llmh's own sockets, threads and timers, which it must neither intercept nor count as a test's. */
export function withoutScope<Result>(run: () => Result): Result {
  return state.storage.run(null, run)
}

export const scopeOutsideTests = (): Scope | undefined => state.outsideTests()

export function runInScope<Result>(scope: Scope, run: () => Result): Result {
  noteRunning(scope, currentScope)
  return state.storage.run(scope, run)
}

/** For a runner that offers no way to wrap a test: the caller itself goes on in `scope`. */
export function enterScope(scope: Scope): void {
  noteRunning(scope, currentScope)
  state.storage.enterWith(scope)
}

/** A runner says here who owns the calls that no test makes. */
export function setScopeOutsideTests(find: () => Scope | undefined): void {
  state.outsideTests = find
}

/** The folder of the running script, or the working folder where that script is some tool's. */
export function entryFolder(): string {
  const entry = process.argv[1]
  return entry === undefined || entry.includes('node_modules') ? process.cwd() : dirname(resolve(entry))
}

/** The settings that hold here, inside a test or not. */
export function currentSettings(): Settings {
  return currentScope()?.settings ?? settingsFor(entryFolder())
}

/**
 * The LLM calls that this test has finished so far, in the order in which it began them.
 * @example
 * assert.equal(llmCalls()[0].output.toolCalls[0].name, 'find_order')
 */
export function llmCalls(): LlmCall[] {
  const scope = currentScope()
  if (scope !== undefined) return scope.log.calls()
  throw new LlmhError(
    'LLMH_NOT_ACTIVE',
    'llmCalls() found no test. Run with --import llmh/register, or call it inside withCassette().',
  )
}
