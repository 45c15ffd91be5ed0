import type { LlmCall } from '../providers/llm-call.ts'
import type { LoggedCall } from './logged-call.ts'

/** The calls of a test, or of a part of one, in the order in which they began, whatever answered them. */
export class CallLog {
  /** The log of the test around a `withCassette`, which counts these calls among its own. */
  outer: CallLog | undefined
  /** Without those of inner logs. */
  readonly own: LoggedCall[] = []
  readonly #all: LoggedCall[] = []

  add(call: LoggedCall): void {
    this.own.push(call)
    this.include(call)
  }

  /** For an inner log, which may be of another copy of llmh and so cannot reach a private member. */
  include(call: LoggedCall): void {
    this.#all.push(call)
    this.outer?.include(call)
  }

  /** Those that the application has seen. `withMetrics`: also the calls that metrics made, such as a judge's. */
  entries(withMetrics = true): LoggedCall[] {
    return this.#all.filter((call) => call.seen && !call.replacedBy && (withMetrics || !call.isMetric))
  }

  calls(withMetrics = true): LlmCall[] {
    return this.entries(withMetrics).flatMap((call) => call.view() ?? [])
  }

  get isIdle(): boolean {
    return this.own.every(({ running }) => running === undefined)
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    while (!this.isIdle) for (const { running } of this.own) if (running) await running
  }
}
