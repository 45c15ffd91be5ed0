import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../errors.ts'
import { sha256 } from '../sha256.ts'

const WAIT_MS = 10
// A holder that takes longer has been killed.
const MOST_WAITS = 500

/** Runs `work` while no other process does so for `path`. Without a usable temporary folder it runs anyway. */
export function whileLocked<Result>(path: string, work: () => Result): Result {
  const lock = join(process.getBuiltinModule('node:os').tmpdir(), `llmh-${sha256(path).slice(0, 24)}.lock`)
  for (let waits = 0; waits < MOST_WAITS; waits++) {
    try {
      mkdirSync(lock)
      break
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') return work()
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT_MS)
    }
  }
  try {
    return work()
  } finally {
    rmSync(lock, { recursive: true, force: true })
  }
}
