import { LlmhError } from '../base/errors.ts'

export interface RefusedReply {
  status: number
  /** What the provider said, without llmh's advice. */
  problem: string
}

/** A failure of one call. */
export class CallError extends LlmhError {
  /** Every other call would fail the same way. */
  readonly hopeless: boolean
  /** Where the provider refused the request. */
  readonly reply?: RefusedReply

  constructor(message: string, hopeless = false, reply?: RefusedReply) {
    super('LLMH_CALL_FAILED', message)
    this.hopeless = hopeless
    this.reply = reply
  }
}
