export interface ToolCall {
  id?: string
  name: string
  /** The parsed arguments, or their text where the model wrote broken JSON. */
  arguments: unknown
}

export type FinishReason = 'stop' | 'length' | 'tool_calls' | 'refusal' | 'error' | 'other'

/** What a model said, the same for every provider, streamed or not. */
export interface Output {
  provider: string
  model?: string
  text: string
  reasoning?: string
  toolCalls: ToolCall[]
  finishReason?: FinishReason
  usage?: { inputTokens: number; outputTokens: number }
}
