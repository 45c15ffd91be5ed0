// `llmh/register` under a runner that llmh does not know, such as Jasmine or AVA. No test can be told from
// another there, so all share one cassette. A miss still fails the run, and no recording is dropped.
import { displayPath } from '../base/files/paths.ts'
import { cassettePathOf } from '../config/settings.ts'
import { hasCalls } from '../recording/test-calls.ts'
import { setScopeOutsideTests } from '../scope/current-scope.ts'
import { warn } from '../scope/failures.ts'
import type { Scope } from '../scope/scope.ts'
import { setLauncherCheck } from './processes/test-children.ts'
import {
  afterExitListeners,
  endUnreported,
  isWebServer,
  openWholeRun,
  scopeOfRunAbove,
  toolOf,
} from './whole-run.ts'

// These only start the real run, which may be that of another package.
const PACKAGE_MANAGER = /[\\/](?:npm|npx|pnpm|pnpx|yarn|corepack)(?:-cli)?(?:\.[cm]?js)?$/

let scope: Scope | undefined
let isWatching = false

/** Whether the script of this process is an installed tool's, and so says nothing of which tests it runs. */
export function isOtherRunner(): boolean {
  const [, script = ''] = process.argv
  return /[\\/]node_modules[\\/]/.test(script) && !PACKAGE_MANAGER.test(script)
}

export const isWholeRun = (other: Scope): boolean => other === scope

export function scopeOfOtherRunner(): Scope {
  return scopeOfRunAbove() ?? (scope ??= openWholeRun())
}

/** For a runner's main process, which has not loaded `llmh/register`. */
export function attachToOtherRunner(): void {
  setScopeOutsideTests(scopeOfOtherRunner)
  setLauncherCheck(isWholeRun)
  watchOtherRunner()
}

export function watchOtherRunner(): void {
  if (isWatching) return
  isWatching = true
  afterExitListeners((code) => {
    if (scope === undefined) return
    endUnreported(scope, code === 0 ? 'passed' : 'failed')
    if (scope.settings.mode !== 'record' || !hasCalls(scope) || isWebServer()) return
    // These are the main processes of known runners, whose calls are those of a global set-up.
    if (/^(?:vitest|jest|playwright)/.test(toolOf(process.argv[1] ?? '') ?? '')) return
    warn(
      `This is no test runner that llmh knows, so all its tests share ${displayPath(cassettePathOf(scope))}, which only gains calls. ` +
        'Delete that file to record anew. To give a test a cassette of its own, wrap it in withCassette(name, run).',
    )
  })
}
