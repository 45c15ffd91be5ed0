// A child that is Node loads llmh through NODE_OPTIONS, and any other finds a proxy through its base URLs. Both are set
// for each child alone, below `child_process`, so that they hold whatever `env` is given and whenever `spawn` was imported.
import type { ChildProcess } from 'node:child_process'
import { subscribe } from 'node:diagnostics_channel'
import { syncBuiltinESMExports } from 'node:module'
import type { Worker, WorkerOptions } from 'node:worker_threads'
import { codeOf, messageOf } from '../../base/errors.ts'
import { nodeBinding } from '../../base/node-binding.ts'
import { sharedState } from '../../base/shared-state.ts'
import { variablesAtStart } from '../../base/variables.ts'
import { patch } from '../../network/patch.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { warn } from '../../scope/failures.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import type { Scope } from '../../scope/scope.ts'
import { type Launch, mcpServerOf, standInForServer } from '../../tools/mcp/by-command.ts'
import { isOtherRunner } from '../other-runner.ts'
import { bypassError, leadToProxy, withholdKeys } from './child-environment.ts'
import { child, CHILD_SETUP, type ChildSetup, preloadOption, preloadPath } from './child-setup.ts'
import { setupFor } from './test-children.ts'

// Under the permission model, Node would refuse to read the preload and not start.
const RESTRICTED = /(?:^|\s)--(?:experimental-)?permission(?:\s|$)/
// tsx compiles with such a process or worker, so every test file would pay for a child that it has not started.
const COMPILER = /node_modules[\\/](?:esbuild|@esbuild)[\\/]/

const isNode = (file: string): boolean => file === process.execPath || /^node(?:\.exe)?$/.test(file)

/** For a child that may not load llmh, or may start one that does not. It changes `env`. */
function confine(
  scope: Scope,
  setup: ChildSetup,
  env: NodeJS.ProcessEnv,
  launch: Launch,
  loadsLlmh: boolean,
): Launch {
  const { models } = scope.policy
  // A child with a mode of its own may be a run of its own.
  const hasOwnMode = env.LLMH_MODE !== undefined && env.LLMH_MODE !== process.env.LLMH_MODE
  if (hasOwnMode || (setup.fromLauncher && (loadsLlmh || !isOtherRunner()))) return launch
  const bypass = loadsLlmh || !models.usesCassette ? undefined : bypassError(scope, launch)
  if (bypass !== undefined) throw scope.miss(bypass)
  // Where llmh sees every call, a key that the test has made up for its child may stay.
  if (!models.goesLive)
    withholdKeys(scope, env, (name, value) => !loadsLlmh || value === variablesAtStart[name])
  if (loadsLlmh || (!models.usesCassette && scope.settings.trial === undefined)) return launch
  try {
    return leadToProxy(scope, setup, env, launch)
  } catch (error) {
    const message = `LLM calls of a child process cannot be recorded or replayed, since llmh could not start its proxy: ${messageOf(error)}`
    ;(parentLinkOf(scope) ?? { warn }).warn(message)
    return launch
  }
}

function forScope(launch: Launch): Launch {
  const env: NodeJS.ProcessEnv = {}
  for (const pair of launch.envPairs ?? []) {
    // On Windows, the name of a variable may start with the sign.
    const at = pair.indexOf('=', 1)
    env[pair.slice(0, at)] = pair.slice(at + 1)
  }
  // This is `node --test` starting a test file, which loads llmh by itself.
  const startsTestFile = env.NODE_TEST_CONTEXT !== undefined && process.env.NODE_TEST_CONTEXT === undefined
  const { file = '', args = [] } = launch
  const scope =
    (startsTestFile && child.setup === undefined) || COMPILER.test(file) ? undefined : currentScope()
  if (scope === undefined) return launch
  const setup = setupFor(scope, env)
  const isRestricted = RESTRICTED.test(`${env.NODE_OPTIONS} ${args.join(' ')}`)
  const confined = confine(scope, setup, env, launch, isNode(file) && !isRestricted)
  if (!isRestricted) {
    // Last, since an earlier preload may be what lets Node find llmh, as under Yarn's Plug'n'Play.
    env.NODE_OPTIONS =
      env.NODE_OPTIONS === undefined ? preloadOption() : `${env.NODE_OPTIONS} ${preloadOption()}`
    env[CHILD_SETUP] = JSON.stringify(setup)
  }
  return { ...confined, envPairs: Object.entries(env).map(([name, value]) => `${name}=${value}`) }
}

type Spawn = (this: ChildProcess, launch: Launch) => unknown

const syncInScope = (spawn: Spawn): Spawn =>
  function (launch) {
    return spawn.call(this, forScope(launch))
  }

const inScope = (spawn: Spawn): Spawn =>
  function (launch) {
    const start = (child: ChildProcess): unknown => spawn.call(child, forScope(launch))
    const name = mcpServerOf(launch)
    return name === undefined ? start(this) : standInForServer(this, name, launch, start)
  }

function watchProcesses(): void {
  // Node tells of each new ChildProcess before it is spawned, so llmh need not load `child_process`.
  subscribe('child_process', () =>
    patch(process.getBuiltinModule('node:child_process').ChildProcess.prototype, 'spawn', inScope),
  )
  // The synchronous functions have nothing in common above this binding.
  const binding = nodeBinding('spawn_sync')
  if (binding !== undefined) patch(binding, 'spawn', syncInScope)
}

type Start = (options?: WorkerOptions) => Worker

/** A worker inherits the flags of the whole process, such as V8's, but refuses to be given them. */
function withoutRefused(flags: string[], error: unknown): string[] {
  const refused = new Set(messageOf(error).split(': ').at(-1)?.split(', '))
  const isValueOfRefused = (word: string, at: number): boolean =>
    !word.startsWith('-') && refused.has(flags[at - 1] ?? '')
  return flags.filter((word, at) => !refused.has(word) && !isValueOfRefused(word, at))
}

function startPreloaded(start: Start, options: WorkerOptions | undefined, flags: string[]): Worker {
  try {
    // It may inherit from another object, and then cannot be copied.
    const own = { execArgv: { value: ['--require', preloadPath(), ...flags], enumerable: true } }
    return start(Object.create(options ?? null, own) as WorkerOptions)
  } catch (error) {
    const mayRetry = codeOf(error) === 'ERR_WORKER_INVALID_EXEC_ARGV' && !options?.execArgv
    const rest = mayRetry ? withoutRefused(flags, error) : flags
    if (rest.length === flags.length) throw error
    return startPreloaded(start, options, rest)
  }
}

function watchWorkers(): void {
  const threads = process.getBuiltinModule('node:worker_threads')
  const Original = threads.Worker
  let isStarting = false
  function construct(
    target: typeof Worker,
    [file, options]: [unknown, WorkerOptions?],
    as: Function,
  ): Worker {
    const start: Start = (given) => Reflect.construct(target, [file, given], as) as Worker
    const execArgv = options?.execArgv ?? process.execArgv
    const isCompiler = !options?.eval && typeof file === 'string' && COMPILER.test(file)
    const scope = isCompiler || !Array.isArray(execArgv) ? undefined : currentScope()
    isStarting = true
    try {
      if (scope === undefined) return start(options)
      const env = (typeof options?.env === 'object' && options.env) || process.env
      // The constructor copies it at once.
      threads.setEnvironmentData(CHILD_SETUP, { ...setupFor(scope, env), execArgv })
      return startPreloaded(start, options, execArgv)
    } finally {
      isStarting = false
      threads.setEnvironmentData(CHILD_SETUP, undefined as never)
    }
  }
  Reflect.set(threads, 'Worker', new Proxy(Original, { construct }))
  syncBuiltinESMExports()
  subscribe('worker_threads', (message) => {
    const { worker } = message as { worker: Worker }
    if (isStarting || worker.constructor !== Original || currentScope()?.isShared !== false) return
    warn(
      'LLM calls of a worker would go out live, because its Worker class was required before llmh started. ' +
        'Run with --import llmh/register.',
    )
  })
}

/** From now on, each process or worker that a scope starts works for that scope. */
export function watchChildren(): void {
  sharedState('watching-children', () => {
    watchProcesses()
    watchWorkers()
    return true
  })
}
