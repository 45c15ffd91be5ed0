import type { Reason } from '../../scope/test-notes.ts'
import type { Cause } from './model.ts'

/** Gathers tests under their causes. It keeps one edit for each, however many tests have it. */
export class Causes {
  readonly #byId = new Map<string, Cause>()

  /** Gives the ids of the test's causes. */
  add(test: string, reasons: Reason[]): string[] {
    const own = new Map(reasons.toReversed().map((reason) => [reason.id, reason]))
    for (const { id, summary, place, isContent, isMedia, before, after } of own.values()) {
      if (!this.#byId.get(id)?.tests.push(test))
        this.#byId.set(id, {
          id,
          summary,
          ...(place && { edit: { place, isContent, isMedia, before, after } }),
          tests: [test],
        })
    }
    return [...new Set(reasons.map(({ id }) => id))]
  }

  /** The one with most tests first. */
  list(): Cause[] {
    return [...this.#byId.values()].sort(
      (a, b) => b.tests.length - a.tests.length || (a.summary < b.summary ? -1 : 1),
    )
  }
}
