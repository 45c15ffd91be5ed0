import { sharedState } from '../base/shared-state.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'

/** Each of these brings logs up to date with what a server in another process has done. */
export const logUpdaters: Set<() => void> = sharedState('log-updaters', () => new Set())

function update(): void {
  for (const updater of logUpdaters) updater()
}

/** The calls of a test, or of a part of one, in the order in which they began, whatever answered them. */
export class CallLog {
  /** The log of the test around a `withCassette`, which counts these calls among its own. */
  outer: CallLog | undefined
  /** The log of the test around a subtest, whose metrics read these calls too. */
  parent: CallLog | undefined
  /** Without those of inner logs. */
  readonly own: LoggedCall[] = []
  readonly #all: LoggedCall[] = []
  readonly #withSubtests: LoggedCall[] = []

  add(call: LoggedCall): void {
    if (!call.isRemote) update()
    this.own.push(call)
    this.include(call)
  }

  /** For an inner log, which may be of another copy of llmh and so cannot reach a private member. */
  include(call: LoggedCall, isOfSubtest = false): void {
    if (!isOfSubtest) this.#all.push(call)
    this.#withSubtests.push(call)
    this.outer?.include(call, isOfSubtest)
    this.parent?.include(call, true)
  }

  /** The LLM calls that the application has seen. `withMetrics`: also the calls that metrics made, such as a judge's. */
  entries(withMetrics = true): LoggedCall[] {
    return this.#seen().filter((call) => !call.isTool && (withMetrics || !call.isMetric))
  }

  toolEntries(): LoggedCall[] {
    return this.#seen().filter((call) => call.isTool && !call.isMetric)
  }

  #seen(calls = this.#all): LoggedCall[] {
    update()
    return calls.filter((call) => call.seen && !call.replacedBy && !call.isInTool)
  }

  calls(withMetrics = true): LlmCall[] {
    return this.entries(withMetrics).flatMap((call) => call.view() ?? [])
  }

  /** What a metric reads: the application's calls in this test and in its subtests. */
  evaluatedCalls(): LlmCall[] {
    return this.#seen(this.#withSubtests).flatMap(
      (call) => (!call.isTool && !call.isMetric && call.view()) || [],
    )
  }

  /** The calls that are under way, and will end by themselves. */
  underWay(withTools: boolean): LoggedCall[] {
    update()
    return this.own.filter(
      ({ running, isListening, isTool }) => running && !isListening && (withTools || !isTool),
    )
  }

  /** Resolves when there are none. */
  async idle(withTools = false): Promise<void> {
    for (let calls = this.underWay(withTools); calls.length > 0; calls = this.underWay(withTools))
      for (const { running } of calls) await running
  }
}

/** What answered a call. */
export type ReplySource = 'cassette' | 'pending' | 'live' | 'version-1' | 'fault' | 'script'

/** One call of the application, however often its SDK tried. */
export interface LoggedCall {
  source: ReplySource
  /** A metric made it. */
  isMetric: boolean
  /** Scrubbed. Absent in a child's call. */
  request?: RecordedRequest
  /** It went to a tool. */
  isTool?: boolean
  /** A recorded tool made it, so a replay would not. */
  isInTool?: boolean
  /** It only listens to a server, which never ends it. */
  isListening?: boolean
  /** A server in another process made it for this test. */
  isRemote?: boolean
  /** That server's number for it, under which the test has seen it before any scrubbing. */
  number?: number
  /** As the application met it, scrubbed. Absent while the call runs, and where no connection came about. */
  seen?: Interaction
  /** As it is or will be in the cassette. */
  stored?: Interaction
  /** While a live call runs: resolves when it has ended. */
  running?: Promise<void>
  /** The application saw a retry of it, or a fault made from it, in its place. */
  replacedBy?: 'retry' | 'fault'
  /** What `llmCalls()` shows, once the call has ended. It is read on demand, since most tests never ask. */
  view(): LlmCall | undefined
}
