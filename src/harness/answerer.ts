import type { LlmCall } from '../core/llm-call.ts'
import type { Call } from './call.ts'

/** What answers a scope's calls: its recorder, or something that stands in front of that. */
export interface Answerer {
  handle(call: Call): Promise<Response>
  calls(withMetrics: boolean): LlmCall[]
}
