import { once } from 'node:events'
import spawn from 'cross-spawn'
import { codeOf, LlmhError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/terminal/printable.ts'
import { withoutProxyForLoopback } from './routes.ts'

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

export interface Ending {
  passed: boolean
  /** The signal that llmh got while the command ran. */
  stoppedBy?: NodeJS.Signals
}

/** Runs a command to its end with more variables. Signals go to it, and llmh outlives it. */
export async function runCommand(
  [program = '', ...args]: string[],
  environment: Record<string, string | undefined>,
): Promise<Ending> {
  let stoppedBy: NodeJS.Signals | undefined
  try {
    const child = spawn(program, args, {
      stdio: 'inherit',
      env: { ...process.env, ...withoutProxyForLoopback(process.env), ...environment },
    })
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => {
        stoppedBy = signal
        // A terminal sends Ctrl-C to the command too, and many take a second one as "stop at once".
        if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal)
      })
    }
    const [code] = (await once(child, 'exit')) as [number | null]
    return { passed: code === 0 && stoppedBy === undefined, stoppedBy }
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'there is no such command. Check its spelling and your PATH',
      EACCES: 'it is not executable',
    }
    const cause = causes[codeOf(error) ?? ''] ?? messageOf(error)
    throw new LlmhError('LLMH_BAD_ARGUMENT', `Cannot run "${printable(program)}": ${cause}.`, {
      cause: error,
    })
  }
}
