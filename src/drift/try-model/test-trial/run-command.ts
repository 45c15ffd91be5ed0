import { once } from 'node:events'
import spawn from 'cross-spawn'
import { sleep } from '../../../base/clock.ts'
import { codeOf, LlmhError, messageOf } from '../../../base/errors.ts'
import { printable } from '../../../base/terminal/printable.ts'
import { groupsBelow, signalGroups } from './process-groups.ts'

export interface CommandResult {
  passed: boolean
  /** The end of all that it printed. */
  output: string
}

const KEPT_CHARACTERS = 2_000_000
const GRACE_MS = 2000

function startError(program: string, error: unknown): LlmhError {
  const cause = codeOf(error) === 'ENOENT' ? 'there is no such command' : messageOf(error)
  const fix = /[\s=]/.test(program)
    ? 'No shell reads it: give its words apart, and set variables in front of llmh'
    : 'Check its spelling and your PATH'
  return new LlmhError('LLMH_BAD_ARGUMENT', `Cannot run "${printable(program)}": ${cause}. ${fix}.`)
}

/**
 * Runs a command without a terminal, so that no runner waits for changes, and in a process group of its own, so
 * that Ctrl-C reaches llmh first. Nothing that it started outlives it, since that could go on making live calls.
 */
export async function runQuietly(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<CommandResult> {
  const child = spawn(program, args, {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr])
    stream
      ?.setEncoding('utf8')
      .on('data', (text: string) => (output = (output + text).slice(-KEPT_CHARACTERS)))
  const closed = new Promise((resolve) => child.once('close', resolve))
  const over = new AbortController()
  let groups = child.pid === undefined ? [] : [child.pid]
  const stop = (): void => {
    groups = groups.flatMap(groupsBelow)
    signalGroups(groups, 'SIGINT')
    void sleep(GRACE_MS, over.signal).then(() => signalGroups(groups, 'SIGKILL'))
  }
  signal?.addEventListener('abort', stop)
  try {
    const [code] = (await once(child, 'exit')) as [number | null]
    if (!signal?.aborted) signalGroups(groups, 'SIGKILL')
    await Promise.race([closed, sleep(GRACE_MS, over.signal)])
    return { passed: code === 0, output }
  } catch (error) {
    throw startError(program, error)
  } finally {
    signal?.removeEventListener('abort', stop)
    over.abort()
    child.stdout?.destroy()
    child.stderr?.destroy()
  }
}
