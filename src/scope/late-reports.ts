import { writeSync } from 'node:fs'
import { LlmhError, messageOf } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import type { LoggedCall } from './logged-call.ts'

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

export function reportLate(title: string, error: unknown): void {
  const message = `After "${printable(title)}" had ended: ${messageOf(error)}`
  if (lateOwner === undefined) failProcess(message)
  else lateOwner(new LlmhError('LLMH_FAILED', message))
}
