import type { LlmCall } from '../providers/llm-call.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'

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
