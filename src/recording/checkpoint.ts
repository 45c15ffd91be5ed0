import { elapsed, sleep } from '../base/clock.ts'
import { removeFile, writeAtomically } from '../base/files/atomic-write.ts'
import { readText } from '../base/files/read-text.ts'
import { pendingPath } from '../scope/pending.ts'
import type { Scope } from '../scope/scope.ts'

// Each write holds all the calls so far. Once writes are many or costly, they are spaced out to a tenth of the time.
const MANY_WRITES = 50
const COSTLY_MS = 250
const PAUSE_FACTOR = 9

/** Keeps what a running test has paid for as a pending recording, since a timeout or a kill gives no warning. */
export class Checkpoint {
  readonly #scope: Scope
  readonly #write: (drafts: string[]) => void
  /** The blobs that only a checkpoint needs. */
  readonly #drafts: string[] = []
  #writes = 0
  #nextAt = 0
  #waiting: AbortController | undefined
  /** What an earlier run had left pending. */
  #before: { text: string | undefined } | undefined

  constructor(scope: Scope, write: (drafts: string[]) => void) {
    this.#scope = scope
    this.#write = write
  }

  /** After each live call. A child's calls are in its journal, and a late call is saved in full. */
  request(): void {
    const { starter, ended, settings } = this.#scope
    if (starter !== undefined || ended || !settings.mayWrite || this.#waiting !== undefined) return
    const waitMs = this.#nextAt - elapsed()
    if (waitMs <= 0) return this.#save()
    const { signal } = (this.#waiting = new AbortController())
    void sleep(waitMs, signal).then(() => signal.aborted || this.#save())
  }

  /** Before the test's real end decides what becomes of its files. */
  undo(): void {
    this.#waiting?.abort()
    if (this.#before === undefined) return
    const [path, { text }] = [pendingPath(this.#scope.cassettePath), this.#before]
    this.#before = undefined
    if (text === undefined) removeFile(path)
    else writeAtomically(path, text)
    for (const blob of this.#drafts.splice(0)) removeFile(blob)
  }

  #save(): void {
    const [startedAt, usage] = [elapsed(), process.cpuUsage()]
    this.#waiting = undefined
    try {
      const path = pendingPath(this.#scope.cassettePath)
      this.#before ??= { text: readText(path) }
      this.#write(this.#drafts)
    } catch {
      // The test's end meets the same fault, and reports it.
    }
    const isCostly = process.cpuUsage(usage).user / 1000 > COSTLY_MS
    if (++this.#writes >= MANY_WRITES || isCostly)
      this.#nextAt = elapsed() + PAUSE_FACTOR * (elapsed() - startedAt)
  }
}
