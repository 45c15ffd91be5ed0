export { LlmhError } from './core/errors.ts'
export type { LlmCall } from './core/llm-call.ts'
export type { Output, ToolCall } from './core/output.ts'
