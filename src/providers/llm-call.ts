import type { RecordedRequest } from '../wire/message.ts'
import type { Output } from './output.ts'

/** One call that a test made, live or replayed. */
export interface LlmCall {
  /** Without credentials. A JSON body is in `request.json`. */
  request: RecordedRequest
  status: number
  /** Absent where the reply is no answer of a model. `toOutput(call)` then says why. */
  output?: Output
  /** Why there is no `output`. */
  unreadable?: string
  /** How long the provider took, also on replay. */
  durationMs: number
}
