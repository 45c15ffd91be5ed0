import { elapsed } from '../clock.ts'
import { printable } from './printable.ts'

export interface Progress {
  /** One more step has ended. */
  tick(): void
  /** Clears the line. Call it before printing anything else. */
  end(): void
}

export interface ProgressStream {
  isTTY?: boolean
  write(text: string): unknown
}

const TERMINAL_INTERVAL_MS = 100
const LOG_INTERVAL_MS = 5000
const CLEAR_LINE = '\r\u001B[K'

function roughly(ms: number): string {
  return ms < 90_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`
}

/**
 * Shows `label: 12/40, about 30 s left`: on a terminal as one line that changes, and in a log as
 * a line every five seconds. Quick work prints nothing.
 */
export function startProgress(
  label: string,
  total: number,
  stream: ProgressStream = process.stderr,
): Progress {
  const startedAt = elapsed()
  let shownAt = startedAt
  let done = 0
  return {
    tick() {
      done++
      const time = elapsed()
      if (done >= total || time - shownAt < (stream.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return
      shownAt = time
      const left = roughly(((time - startedAt) / done) * (total - done))
      const line = `${printable(label)}: ${done}/${total}, about ${left} left`
      stream.write(stream.isTTY ? CLEAR_LINE + line : `${line}\n`)
    },
    end() {
      if (stream.isTTY && shownAt !== startedAt) stream.write(CLEAR_LINE)
    },
  }
}
