// Calls that belong to no test file: all those under a runner that llmh does not know, and those of
// Mocha's global set-up and root hook plugins.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf } from '../base/errors.ts'
import { type Command, inMode } from '../base/terminal/command.ts'
import { printable } from '../base/terminal/printable.ts'
import { type Settings, settingsFor } from '../config/settings.ts'
import { patch } from '../network/patch.ts'
import { openScope } from '../recording/open-scope.ts'
import { combineFailures, failProcess, warn } from '../scope/failures.ts'
import { fileFolder, TOP_LEVEL } from '../scope/scope-name.ts'
import type { Outcome, Scope } from '../scope/scope.ts'
import { launcher } from './commands.ts'
import { child } from './processes/child-setup.ts'
import { finishScope } from './finish-scope.ts'

const WHOLE_RUN = '_whole-run'

/** The package of an installed tool's script, such as `next`. */
export const toolOf = (script: string): string | undefined =>
  /.*[\\/]node_modules[\\/](?:\.bin[\\/]|@[^\\/]+[\\/])?([^\\/]+)/.exec(script)?.[1]

/** Playwright marks the processes of its `webServer` and its workers alike, and numbers only the workers. */
export const isWebServer = (): boolean =>
  process.env.PLAYWRIGHT_TEST === '1' && process.env.TEST_WORKER_INDEX === undefined

/** A server's start-up is recorded by the run that starts it. */
export const commandOfWebServer = (): Command =>
  inMode('hybrid', { words: [...launcher('playwright'), 'test'], folder: undefined })

/** llmh 0.1.0 named this cassette after the runner's own script. Where it did, that name stays. */
function placeOfRun(): { settings: Settings; name: string } {
  const script = process.argv[1] ?? ''
  const near = settingsFor(dirname(script))
  const name = `${fileFolder(near.root, script)}/${TOP_LEVEL}`
  if (existsSync(join(near.cassettesDir, `${name}.yaml`))) return { settings: near, name }
  return { settings: settingsFor(), name: isWebServer() ? `_start-up/${toolOf(script)}` : WHOLE_RUN }
}

/** In a worker of the runner, the scope that hands its calls and its misses to the runner's own process. */
export function scopeOfRunAbove(): Scope | undefined {
  const { setup, isOwnRun, scope } = child
  if (setup === undefined || !isOwnRun) return scope?.()
  const isSameRun =
    !isWebServer() &&
    setup.inherited.LLMH_MODE === process.env.LLMH_MODE &&
    setup.cassettePath === join(settingsFor().cassettesDir, `${WHOLE_RUN}.yaml`)
  return isSameRun ? scope?.() : undefined
}

/** Nothing tells which tests this run leaves out, so its cassette only gains calls. */
export function openWholeRun(): Scope {
  return openScope({
    ...placeOfRun(),
    title: isWebServer() ? "the server's start-up" : 'the whole run',
    command: (mode) =>
      isWebServer() ? commandOfWebServer() : inMode(mode === 'record' ? 'hybrid' : mode, { words: [] }),
    isShared: true,
    coverage: { isFiltered: true },
  })
}

/** Ends a scope that no runner reports on. A failure in it fails the process. */
export function endUnreported(scope: Scope, outcome: Outcome): void {
  const { failures, warnings } = finishScope(scope, outcome)
  for (const warning of warnings) warn(warning)
  if (failures.length > 0)
    failProcess(`In ${printable(scope.title)}: ${messageOf(combineFailures(failures, undefined))}`)
}

/** Runs `end` after every listener for the exit, since a runner may set its exit code in one of its own. */
export function afterExitListeners(end: (code: number) => void): void {
  let hasEnded = false
  function endOnce(): void {
    if (hasEnded) return
    hasEnded = true
    end(Number(process.exitCode ?? 0))
  }
  patch(
    process,
    'emit',
    (emit: (...args: unknown[]) => boolean) =>
      function (this: unknown, ...args) {
        const result = emit.apply(this, args)
        if (args[0] === 'exit') endOnce()
        return result
      },
  )
  // A listener that calls `process.exit` cuts the event short.
  patch(process, 'reallyExit', (exit: (code?: number) => void) => (code) => {
    endOnce()
    exit.call(process, code || Number(process.exitCode ?? 0))
  })
}
