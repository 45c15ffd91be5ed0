import { elapsed, sleep } from '../base/clock.ts'
import { removeFile, writeAtomically } from '../base/files/atomic-write.ts'
import { readText } from '../base/files/read-text.ts'
import { pendingPath } from '../scope/pending.ts'
import type { Scope } from '../scope/scope.ts'

// Each write holds all the calls so far. This much is spent on that freely, and then a share of the test's time.
const FREE_MS = 500
const SHARE = 0.1

/** Keeps what a running test has paid for as a pending recording, since a timeout or a kill gives no warning. */
export class Checkpoint {
  readonly #scope: Scope
  readonly #write: () => void
  readonly #startedAt = elapsed()
  #spentMs = 0
  #waiting: AbortController | undefined
  /** What an earlier run had left pending. */
  #before: { text: string | undefined } | undefined

  constructor(scope: Scope, write: () => void) {
    this.#scope = scope
    this.#write = write
  }

  /** After each live call. A child's calls are in its journal, and a late call is saved in full. */
  request(): void {
    const { starter, ended, settings } = this.#scope
    if (starter !== undefined || ended || !settings.mayWrite || this.#waiting !== undefined) return
    const waitMs = (this.#spentMs - FREE_MS) / SHARE - (elapsed() - this.#startedAt)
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
  }

  #save(): void {
    const startedAt = elapsed()
    this.#waiting = undefined
    try {
      this.#before ??= { text: readText(pendingPath(this.#scope.cassettePath)) }
      this.#write()
    } catch {
      // The test's end meets the same fault, and reports it.
    }
    this.#spentMs += elapsed() - startedAt
  }
}
