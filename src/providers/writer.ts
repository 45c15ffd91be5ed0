import { isObject, type Json, stringifyJson } from '../base/json/json.ts'
import type { Framing, RecordedRequest, StreamEvent } from '../wire/message.ts'
import type { FinishReason, ToolCall } from './output.ts'

/** What a made-up reply says. */
export interface Answer {
  id: string
  model: string
  /** Seconds since 1970. */
  created: number
  text: string
  /** `arguments` is a value, or JSON text. */
  toolCalls: ToolCall[]
  finishReason: Exclude<FinishReason, 'error' | 'other'>
  /** The provider's own word, where it is known. */
  finishWord?: string
  usage: { inputTokens: number; outputTokens: number }
}

/** Writes an answer in one protocol. */
export interface Writer {
  /** Tested against `endpointOf`. */
  endpoint: RegExp
  plain(answer: Answer): object
  /** Gives nothing where the request asks for no stream. */
  streamed(answer: Answer, request: RecordedRequest): { framing: Framing; events: StreamEvent[] } | undefined
}

export function argumentsText(call: ToolCall): string {
  return typeof call.arguments === 'string' ? call.arguments : stringifyJson(call.arguments)
}

export function argumentsObject(call: ToolCall): Json {
  return isObject(call.arguments) ? (call.arguments as Json) : {}
}

export function unnamedEvent(value: object): StreamEvent {
  return { data: stringifyJson(value) }
}

export function namedEvent<Event extends { type: string }>(value: Event): StreamEvent {
  return { event: value.type, data: stringifyJson(value) }
}

/** A text cut before each word, as a model streams it. */
export function piecesOf(text: string): string[] {
  return text.split(/(?<=\S)(?=\s)/).filter(Boolean)
}
