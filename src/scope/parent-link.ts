import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest, RecordedResponse, WireRequest } from '../wire/message.ts'
import type { LoggedCall } from './call-log.ts'
import type { CallPlan } from './call.ts'
import { Scope, scopeState } from './scope.ts'

/** A child's call as its test learns of it. A later report with the same `id` replaces an earlier one. */
export type CallReport = { id: number } & (
  | { kind: 'replayed'; source: 'cassette' | 'pending'; request: RecordedRequest; run?: string }
  /** `borrowed`: the answer came from a cassette other than the test's. */
  | { kind: 'recorded' | 'borrowed'; call: Interaction }
  /** `retried`: the SDK tried again, and the next try takes its place. */
  | { kind: 'running' | 'unanswered' | 'retried' }
)

/** What a server has beyond a child: the calls that it makes for a test's request count as the test's own. */
export interface ServerLink {
  /** Tells the test's log how a call stands. */
  show(call: LoggedCall): void
  planFor(call: WireRequest): Promise<CallPlan>
  /** The reply of the test's script, if it has one for this call. */
  scriptedReply(call: WireRequest): Promise<RecordedResponse | undefined>
  /** The scope of what started the server. llmh 0.2.0 stored all the server's calls there. */
  starter?: Scope
}

/** What ties a scope in another process or thread to the test that it works for, and that saves its calls. */
export interface ParentLink {
  /** The test's cassette. */
  cassettePath: string
  /** The test, where the cassette is a named one that other test files may use too. */
  usedBy?: string
  /** Tells this child's calls from equal ones of its siblings: `child #2`. A server's have only their case, if any. */
  run?: string
  server?: ServerLink
  /** The recorded tool that started this child. */
  within?: string
  /** The ports of servers in the processes above this one. */
  ports(): number[]
  /** Whether the test has ended. */
  isLate(): boolean
  /** Reserves a recorded call for this child. False where a sibling has it. */
  reserve(name: string): boolean
  /** Throws where the calls could not be stored as the test asks. */
  checkRecordable(): void
  report(call: CallReport): void
  fail(error: unknown): void
  warn(message: string): void
}

const links = scopeState('parent-link', (): { link?: ParentLink } => ({}))

export function linkToParent(scope: Scope, link: ParentLink): void {
  links.of(scope).link = link
}

/** Only a worker, a child process or a server has one. */
export const parentLinkOf = (scope: Scope): ParentLink | undefined => links.find(scope)?.link
