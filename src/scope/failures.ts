import { writeSync } from 'node:fs'
import { isLlmhError, LlmhError, messageOf } from '../base/errors.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import type { LoggedCall } from './call-log.ts'

let isFailing = false
let lateOwner: ((error: LlmhError) => void) | undefined

/** Prints at once, so that it also works while the process exits. */
export function warn(message: string): void {
  try {
    writeSync(2, `llmh: ${message}\n`)
  } catch {
    // A full pipe refuses a direct write.
    console.error(`llmh: ${message}`)
  }
}

/** Names the calls that keep a test from ending, if any do. */
export function warnOfWait(title: string, calls: LoggedCall[], longestMs: number): void {
  const names = calls.flatMap(({ request }) =>
    request ? `${request.method} ${request.url.replace(/\?.*/s, '')}` : [],
  )
  if (names.length === 0) return
  warn(
    `"${printable(title)}" is over, and waits up to ${longestMs / 1000} s for ${printable([...new Set(names)].join(' and '))}. ` +
      'Await or abort that call in the test.',
  )
}

/** Fails the process, for an error that no running test can carry. */
export function failProcess(message: string): void {
  warn(message)
  process.exitCode ||= 1
  // Again at exit, since the application may call `process.exit(0)`.
  if (!isFailing) process.on('exit', () => (process.exitCode ||= 1))
  isFailing = true
}

/** For runners that take no notice of a worker's exit code. */
export function sendLateFailuresTo(owner: typeof lateOwner): void {
  lateOwner = owner
}

/** For an error that no running test can carry. */
export function failRun(error: LlmhError): void {
  if (lateOwner === undefined) failProcess(error.message)
  else lateOwner(error)
}

export function reportLate(title: string, error: unknown): void {
  failRun(new LlmhError('LLMH_FAILED', `After "${printable(title)}" had ended: ${messageOf(error)}`))
}

const MOST_SHOWN = 3

/** Begins the text of each reply that refuses a call. It is all that an SDK's own error is sure to pass on. */
export const REFUSAL_MARK = 'llmh: '

export const isRefusalEcho = (error: unknown): boolean => messageOf(error).includes(REFUSAL_MARK)

/**
 * The one error that a test fails with. llmh's own come first, since what the test itself threw is
 * mostly their consequence; it stays as the cause where it says something else.
 */
export function combineFailures(failures: unknown[], thrown: unknown): unknown {
  const messages = [...new Set(failures.map(messageOf))]
  const [first] = failures
  const isEcho = thrown === undefined || failures.includes(thrown) || isRefusalEcho(thrown)
  // The user's own error, as from a handler, keeps its stack.
  const standsAlone = first === thrown || !(first instanceof Error) || (isEcho && !isLlmhError(first))
  if (messages.length === 1 && standsAlone) return first
  const more =
    messages.length > MOST_SHOWN ? [`And ${counted(messages.length - MOST_SHOWN, 'more failure')}.`] : []
  const code = (first as Partial<LlmhError> | undefined)?.code ?? 'LLMH_FAILED'
  const message = [...messages.slice(0, MOST_SHOWN), ...more].join('\n\n')
  const error = new LlmhError(code as `LLMH_${string}`, message, isEcho ? undefined : { cause: thrown })
  // The frames would all be llmh's. One stays out of the reader's way, and keeps Node from bracketing the text.
  error.stack = `LlmhError: ${message}\n    at llmh`
  return error
}
