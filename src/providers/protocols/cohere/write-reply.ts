import type { Fields } from '../../fields.ts'
import type { ToolCall } from '../../output.ts'
import {
  type Answer,
  argumentsObject,
  argumentsText,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  namedEvent,
  piecesOf,
  unnamedEvent,
  type Writer,
} from '../../writer.ts'

const VERSION_1_REASONS = {
  stop: 'COMPLETE',
  length: 'MAX_TOKENS',
  tool_calls: 'COMPLETE',
  refusal: 'ERROR_TOXIC',
}
// Version 2 has no word for a refusal.
const VERSION_2_REASONS = { ...VERSION_1_REASONS, tool_calls: 'TOOL_CALL', refusal: 'COMPLETE' }

function usageOf({ usage }: Answer): object {
  const tokens = { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens }
  return { billed_units: tokens, tokens }
}

function version1Reply(answer: Answer): Fields {
  const calls = answer.toolCalls.map((call) => ({ name: call.name, parameters: argumentsObject(call) }))
  return {
    response_id: answer.id,
    generation_id: answer.id,
    text: answer.text,
    ...(calls.length > 0 && { tool_calls: calls }),
    finish_reason: VERSION_1_REASONS[answer.finishReason],
    meta: usageOf(answer),
  }
}

export const cohereVersion1Writer: Writer = {
  endpoint: /^\/v1\/chat$/,
  plain: version1Reply,
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const response = version1Reply(answer)
    const { tool_calls, finish_reason } = response
    const events = [
      { event_type: 'stream-start', generation_id: answer.id },
      ...piecesOf(answer.text).map((text) => ({ event_type: 'text-generation', text })),
      ...(tool_calls === undefined ? [] : [{ event_type: 'tool-calls-generation', tool_calls }]),
      { event_type: 'stream-end', is_finished: true, finish_reason, response },
    ]
    return {
      framing: 'ndjson',
      events: events.map((event) => unnamedEvent({ is_finished: false, ...event })),
    }
  },
}

type Part = [type: 'thinking' | 'text', text: string]
type Event = Fields & { type: string }

function partsOf({ reasoning, text }: Answer): Part[] {
  return [
    ...ifSaid(reasoning, (said): Part => ['thinking', said]),
    ...ifSaid(text, (): Part => ['text', text]),
  ]
}

function callOf({ id, name }: ToolCall, text: string): object {
  return { id, type: 'function', function: { name, arguments: text } }
}

function blockEvents(kind: string, index: number, start: object, deltas: object[]): Event[] {
  return [
    { type: `${kind}-start`, index, delta: { message: start } },
    ...deltas.map((message) => ({ type: `${kind}-delta`, index, delta: { message } })),
    { type: `${kind}-end`, index },
  ]
}

export const cohereVersion2Writer: Writer = {
  endpoint: /^\/v2\/chat$/,
  plain(answer) {
    const content = partsOf(answer).map(([type, text]) => ({ type, [type]: text }))
    const calls = answer.toolCalls.map((call) => callOf(call, argumentsText(call)))
    return {
      id: answer.id,
      message: {
        role: 'assistant',
        ...(content.length > 0 && { content }),
        ...(calls.length > 0 && { tool_calls: calls }),
      },
      finish_reason: VERSION_2_REASONS[answer.finishReason],
      usage: usageOf(answer),
    }
  },
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const events = [
      { type: 'message-start', id: answer.id, delta: { message: { role: 'assistant' } } },
      ...partsOf(answer).flatMap(([type, text], index) => {
        const deltas = piecesOf(text).map((piece) => ({ content: { [type]: piece } }))
        return blockEvents('content', index, { content: { type, [type]: '' } }, deltas)
      }),
      ...answer.toolCalls.flatMap((call, index) => {
        const deltas = jsonPiecesOf(argumentsText(call)).map((piece) => ({
          tool_calls: { function: { arguments: piece } },
        }))
        return blockEvents('tool-call', index, { tool_calls: callOf(call, '') }, deltas)
      }),
      {
        type: 'message-end',
        delta: { finish_reason: VERSION_2_REASONS[answer.finishReason], usage: usageOf(answer) },
      },
    ]
    return { framing: 'sse', events: [...events.map(namedEvent), { data: '[DONE]' }] }
  },
}
