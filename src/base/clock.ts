import { sharedState } from './shared-state.ts'

// Taken when llmh first loads, so that a test's fake timers neither stall llmh nor change what it stores.
const real = sharedState('clock', () => ({
  Date,
  setTimeout,
  clearTimeout,
  setImmediate,
  now: Date.now,
  hrtime: process.hrtime,
}))
const { Date: RealDate, setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = real
const { setImmediate: realSetImmediate, now: realNow, hrtime } = real

export { RealDate }

export const DAY_MS = 86_400_000

/** Milliseconds since 1970. */
export function now(): number {
  return realNow()
}

/** Says how far the running test's `Date` is from the real one, in milliseconds. */
export const testClock: { shift: () => number } = sharedState('test-clock', () => ({ shift: () => 0 }))

/** When this process started, in milliseconds since 1970. */
export const runStartedAt: number = now() - Math.ceil(process.uptime() * 1000)

/** Milliseconds on a clock that never goes back, for durations. */
export function elapsed(): number {
  const [seconds, nanoseconds] = hrtime()
  return seconds * 1e3 + nanoseconds / 1e6
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const wake = (): void => {
      realClearTimeout(timer)
      signal?.removeEventListener('abort', wake)
      resolve()
    }
    const timer = realSetTimeout(wake, ms)
    signal?.addEventListener('abort', wake)
  })
}

/** Resolves when `work` does, after `ms`, or as `signal` aborts. It leaves no timer behind. */
export async function waitAtMost(ms: number, work: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  const waited = new AbortController()
  const stop = signal ? AbortSignal.any([signal, waited.signal]) : waited.signal
  await Promise.race([work, sleep(ms, stop)]).finally(() => waited.abort())
}

/** Resolves on the next turn of the event loop. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => realSetImmediate(resolve))
}

/** Keeps no process alive. */
export function afterUnreferenced(ms: number, run: () => unknown): void {
  realSetTimeout(run, ms).unref()
}
