import { subscribe } from 'node:diagnostics_channel'
import { syncBuiltinESMExports } from 'node:module'
import type { Worker, WorkerOptions } from 'node:worker_threads'
import { codeOf, messageOf } from '../../base/errors.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { warn } from '../../scope/late-reports.ts'
import { issueTicket } from './issue-ticket.ts'
import { preloadPath, TICKET } from './ticket.ts'

type Start = (options?: WorkerOptions) => Worker

// tsx compiles CommonJS in such a worker, so every test file would pay for llmh twice.
const COMPILER = /node_modules[\\/]esbuild[\\/]/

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

export function watchWorkers(): void {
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
      threads.setEnvironmentData(TICKET, { ...issueTicket(scope, env), execArgv })
      return startPreloaded(start, options, execArgv)
    } finally {
      isStarting = false
      threads.setEnvironmentData(TICKET, undefined as never)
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
