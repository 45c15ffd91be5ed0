import { setMaxListeners } from 'node:events'
import { constants } from 'node:os'
import { STOP_SIGNALS } from '../network/proxy/run-command.ts'

/** The first signal aborts what this gives, and decides the exit code. The process stays, to report what it has. */
export function stopOnSignals(): AbortSignal {
  const stopping = new AbortController()
  // Each call in flight may listen.
  setMaxListeners(0, stopping.signal)
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (!stopping.signal.aborted) process.exitCode = 128 + constants.signals[name]
      stopping.abort()
    })
  }
  return stopping.signal
}
