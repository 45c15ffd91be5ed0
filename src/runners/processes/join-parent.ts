import { existsSync, realpathSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { entryPoint } from '../../base/files/installed-file.ts'
import { watchGeneratedValues } from '../../cassette/matching/generated-values.ts'
import { TRIAL } from '../../config/trial.ts'
import { intercept } from '../../network/server.ts'
import { prepareClock } from '../../recording/recorded-clock.ts'
import { setScopeOutsideTests } from '../../scope/current-scope.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { Scope } from '../../scope/scope.ts'
import { child, preloadOption, type ChildSetup, CHILD_SETUP } from './child-setup.ts'
import { linkedScope } from './linked-scope.ts'
import { watchChildren } from './watch-children.ts'
import { watchServers } from './watch-servers.ts'

/** Takes the setup, and leaves the environment and the flags as the child would find them without llmh. */
function takeSetup(): ChildSetup | undefined {
  const threads = process.getBuiltinModule('node:worker_threads')
  if (!threads.isMainThread) {
    const setup = threads.getEnvironmentData(CHILD_SETUP) as ChildSetup | undefined
    threads.setEnvironmentData(CHILD_SETUP, undefined as never)
    if (setup?.execArgv !== undefined) process.execArgv = setup.execArgv
    return setup
  }
  const { [CHILD_SETUP]: text, NODE_OPTIONS = '' } = process.env
  if (text === undefined) return undefined
  delete process.env[CHILD_SETUP]
  if (NODE_OPTIONS === preloadOption()) delete process.env.NODE_OPTIONS
  else
    process.env.NODE_OPTIONS = NODE_OPTIONS.replace(` ${preloadOption()}`, '')
      .replace(preloadOption(), '')
      .trimStart()
  const setup = JSON.parse(text) as ChildSetup
  for (const [name, [given, before]] of Object.entries(setup.proxied ?? {})) {
    if (process.env[name] !== given) continue
    if (typeof before === 'string') process.env[name] = before
    else delete process.env[name]
  }
  return setup
}

/** Whether this is a test file of a nested runner, was given a mode of its own, or has no test above it. */
function isOwnRun({ inherited, fromLauncher, execArgv }: ChildSetup): boolean {
  if (execArgv !== undefined) return false
  const differs = (name: keyof typeof inherited): boolean =>
    process.env[name] !== undefined && process.env[name] !== inherited[name]
  return fromLauncher || differs('LLMH_MODE') || differs('NODE_TEST_CONTEXT')
}

/** The `llmh` command makes live calls on purpose, and its proxy keeps cassettes of its own. */
function isLlmhCommand(): boolean {
  const [, entry = ''] = process.argv
  return existsSync(entry) && realpathSync(entry) === entryPoint('cli')
}

/** Puts this worker or process to work for the test that started it. No config is read before it is needed. */
export function joinParent(): void {
  const setup = takeSetup()
  if (setup === undefined || isLlmhCommand()) return
  Object.assign(process.env, setup.placeholders)
  if (setup.settings.trial !== undefined) process.env[TRIAL] = JSON.stringify(setup.settings.trial)
  let scope: Scope | undefined
  child.setup = setup
  child.isOwnRun = isOwnRun(setup)
  const file = resolve(process.argv[1] ?? '_eval')
  child.scope = () => (scope ??= linkedScope(setup, { file, folder: dirname(file) }))
  intercept()
  watchGeneratedValues()
  watchChildren()
  watchServers()
  setScopeOutsideTests(child.scope)
  if (setup.clockShift !== 0) prepareClock()
  process.on('exit', (code) => {
    if (scope === undefined) return
    for (const warning of scope.finish(code === 0 ? 'passed' : 'failed').warnings)
      parentLinkOf(scope)?.warn(warning)
  })
}
