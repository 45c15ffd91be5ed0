import type { Scope } from '../../scope/scope.ts'
import type { TestFile } from '../test-file.ts'
import type { MochaRunnable, MochaRunner } from './internals.ts'

const VERDICTS = new Set(['pass', 'fail', 'pending', 'retry', 'test end'])

/** One attempt at a test, with its each-hooks. Reporters hear of its result only once llmh has had its say. */
export class Attempt {
  readonly scope: Scope
  readonly #test: MochaRunnable
  readonly #file: TestFile
  readonly #held: [event: string, error: unknown][] = []
  readonly #hookErrors: unknown[] = []

  constructor(test: MochaRunnable, file: TestFile, scope: Scope) {
    this.#test = test
    this.#file = file
    this.scope = scope
  }

  /** Whether the event is one to hold back. */
  holds(event: string, subject: unknown, error: unknown): boolean {
    if (subject !== this.#test && event === 'fail') this.#hookErrors.push(error)
    if (subject !== this.#test || !VERDICTS.has(event)) return false
    if (event === 'fail') this.#test.err ??= error
    this.#held.push([event, error])
    return true
  }

  /** Ends the scope. Gives the function that reports the result, for when no event is held back any more. */
  async end(): Promise<(runner: MochaRunner) => void> {
    const test = this.#test
    const thrown = this.#held
      .filter(([event]) => event === 'fail' || event === 'retry')
      .map(([, error]) => error)
      .concat(this.#hookErrors)
    const outcome = thrown.length > 0 ? 'failed' : test.pending ? 'skipped' : 'passed'
    const errors = await this.#file.end(this.scope, outcome, thrown)
    return (runner) => {
      // A reporter would take an error that is already there for an earlier failure.
      delete test.err
      const count = (wanted: string): number => this.#held.filter(([event]) => event === wanted).length
      if (errors === undefined || count('retry') > 0) {
        for (const [event, error] of this.#held) runner.emit(event, test, ...(error ? [error] : []))
        return
      }
      runner.failures -= count('fail')
      // Skipping on an error is one more way to swallow a miss.
      test.pending = false
      const [own, other] = errors
      // Mocha shows one error a test, with its cause.
      if (own instanceof Error && other !== undefined) own.cause ??= other
      runner.fail(test, own, true)
      runner.emit('test end', test)
    }
  }
}
