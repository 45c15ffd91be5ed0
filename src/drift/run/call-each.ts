import { LlmhError, messageOf } from '../../base/errors.ts'
import { mapConcurrently } from '../../base/map-concurrently.ts'
import { printable } from '../../base/terminal/printable.ts'
import { hideSecrets } from '../../secrets/secrets.ts'
import { checkCount, checkOption } from '../../base/check-option.ts'
import { CallError } from '../../models/call-error.ts'

export interface CallOptions {
  /** Calls in flight at a time. Default 4. */
  concurrency?: number
  /** Seconds that one call may take. Default 120. */
  timeout?: number
  /** Applied to what is stored or reported. Keys are hidden in any case. Default: nothing more. */
  scrub?: (text: string) => string
}

export interface CallLimits {
  concurrency: number
  timeoutMs: number
  scrub: (text: string) => string
}

export function limitsOf({ concurrency = 4, timeout = 120, scrub = String }: CallOptions): CallLimits {
  checkCount('concurrency', concurrency, 256)
  checkOption('timeout', timeout, timeout > 0 && timeout <= 86_400, 'a number of seconds, up to 86400')
  return { concurrency, timeoutMs: Math.ceil(timeout * 1000), scrub: (text) => scrub(hideSecrets(text)) }
}

// One bad prompt must not end a run, so only failures of this many different prompts in a row do.
const FAILURES_TO_GIVE_UP = 8

/** Makes a call for each job, and hands over each outcome as it comes. Throws once going on is pointless. */
export async function callEach<Job extends { promptId: string }, Result>(
  jobs: readonly Job[],
  { concurrency, scrub }: CallLimits,
  call: (job: Job) => Promise<Result>,
  take: (job: Job, outcome: { result: Result } | { error: string }) => void,
): Promise<void> {
  const failing = new Set<string>()
  await mapConcurrently(jobs, concurrency, async (job) => {
    let result: Result
    try {
      result = await call(job)
    } catch (thrown) {
      const error = printable(scrub(messageOf(thrown)))
      if (thrown instanceof CallError && thrown.hopeless) throw new LlmhError('LLMH_CALL_FAILED', error)
      if (failing.add(job.promptId).size >= FAILURES_TO_GIVE_UP) {
        throw new LlmhError(
          'LLMH_CALL_FAILED',
          `Stopped, since ${FAILURES_TO_GIVE_UP} prompts in a row failed. The last: ${error}`,
        )
      }
      return take(job, { error })
    }
    failing.clear()
    take(job, { result })
  })
}
