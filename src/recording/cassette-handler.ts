import { existsSync } from 'node:fs'
import { CallHandler } from '../scope/call-handler.ts'
import { scopeState } from '../scope/scope-state.ts'
import type { Scope } from '../scope/scope.ts'
import { loadedRecorder, loadRecorder } from './load-recorder.ts'

/** The path of the llm-test-harness cassette that answers for this scope, if one does. */
function version1PathOf({ version1Path, mode, onlyAdds, settings, cassettePath }: Scope): string | undefined {
  if (version1Path === undefined || (mode !== 'replay' && mode !== 'hybrid')) return undefined
  // The first use of a name has converted only its own calls.
  const isConverting = onlyAdds && settings.mode === 'hybrid'
  return (isConverting || !existsSync(cassettePath)) && existsSync(version1Path) ? version1Path : undefined
}

const version1Paths = scopeState('version-1-path', version1PathOf)

export const version1Handler = new CallHandler(
  'cassettes of llm-test-harness',
  ({ traffic, scope }) => traffic === 'llm' && version1Paths.of(scope) !== undefined,
  async (call) => {
    const { answerFromVersion1 } = await call.scope.load(import('./version-1.ts'))
    return answerFromVersion1(call, version1Paths.of(call.scope) as string, await loadRecorder(call.scope))
  },
)

/** The last handler: it replays, records or refuses each LLM call that gets this far. */
export const cassetteHandler = new CallHandler(
  'cassettes',
  ({ traffic }) => traffic === 'llm',
  async (call) => (loadedRecorder(call.scope) ?? (await loadRecorder(call.scope))).handle(call),
)
