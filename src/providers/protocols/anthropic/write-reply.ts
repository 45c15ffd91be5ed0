import { stringifyJson } from '../../../base/json/json.ts'
import { type Fields, fields, objects } from '../../fields.ts'
import { type Answer, argumentsObject, namedEvent, piecesOf, type Writer } from '../../writer.ts'

export const STOP_REASONS = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  refusal: 'refusal',
}

function messageOf({ id, model, text, toolCalls, finishReason, finishWord, usage }: Answer): Fields {
  const uses = toolCalls.map((call) => ({
    type: 'tool_use',
    id: call.id,
    name: call.name,
    input: argumentsObject(call),
  }))
  return {
    id,
    type: 'message',
    role: 'assistant',
    model,
    content: [...(text === '' ? [] : [{ type: 'text', text }]), ...uses],
    stop_reason: finishWord ?? STOP_REASONS[finishReason],
    stop_sequence: null,
    usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
  }
}

type Event = Fields & { type: string }

function blockEvents(block: Fields, index: number): Event[] {
  const [empty, deltas] =
    typeof block.text === 'string'
      ? [{ text: '' }, piecesOf(block.text).map((text) => ({ type: 'text_delta', text }))]
      : [{ input: {} }, [{ type: 'input_json_delta', partial_json: stringifyJson(block.input) }]]
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]
}

/** The events of a stream that adds up to `message`. */
export function messageEvents(message: Fields): Event[] {
  const { stop_reason, usage } = message
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...objects(message.content).flatMap(blockEvents),
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ]
}

/** Also Claude on Vertex and on Bedrock. */
export const anthropicWriter: Writer = {
  endpoint: /^\/messages$|\/publishers\/anthropic\/.*rawPredict$|^\/model\/.*anthropic\..*\/invoke[a-z-]*$/i,
  plain: messageOf,
  streamed(answer, { url, json }) {
    const events = messageEvents(messageOf(answer))
    if (url.includes('/invoke-with-response-stream')) {
      const chunks = events.map((bytes) => ({ event: 'chunk', data: stringifyJson({ bytes }) }))
      return { framing: 'aws-event-stream', events: chunks }
    }
    return fields(json).stream === true ? { framing: 'sse', events: events.map(namedEvent) } : undefined
  },
}
