import { stringifyJson } from '../../../base/json/json.ts'
import { type Fields, objects, string } from '../../fields.ts'
import {
  type Answer,
  argumentsObject,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  namedEvent,
  piecesOf,
  SIGNATURE,
  type Writer,
} from '../../writer.ts'

export const STOP_REASONS = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  refusal: 'refusal',
}

function messageOf({
  id,
  model,
  text,
  reasoning,
  toolCalls,
  finishReason,
  finishWord,
  usage,
}: Answer): Fields {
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
    content: [
      ...ifSaid(reasoning, (thinking) => ({ type: 'thinking', thinking, signature: SIGNATURE })),
      ...ifSaid(text, () => ({ type: 'text', text })),
      ...uses,
    ],
    stop_reason: finishWord ?? STOP_REASONS[finishReason],
    stop_sequence: null,
    usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
  }
}

type Event = Fields & { type: string }

/** What a block holds at its start, and the deltas that fill it. */
function deltasOf(block: Fields): [empty: Fields, deltas: Event[]] {
  if (block.type === 'tool_use') {
    const pieces = jsonPiecesOf(stringifyJson(block.input))
    return [{ input: {} }, pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json }))]
  }
  const key = string(block.type)
  const deltas = piecesOf(string(block[key])).map((piece) => ({ type: `${key}_delta`, [key]: piece }))
  return key === 'text'
    ? [{ text: '' }, deltas]
    : [{ thinking: '', signature: '' }, [...deltas, { type: 'signature_delta', signature: block.signature }]]
}

function blockEvents(block: Fields, index: number): Event[] {
  const [empty, deltas] = deltasOf(block)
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

/** Also Claude on Vertex. */
export const anthropicWriter: Writer = {
  endpoint: /^\/messages$|\/publishers\/anthropic\/models\/(?!count-tokens).*rawPredict$/i,
  plain: messageOf,
  streamed: (answer, request) =>
    asksForStream(request)
      ? { framing: 'sse', events: messageEvents(messageOf(answer)).map(namedEvent) }
      : undefined,
}

function completionOf({ id, model, text, finishReason }: Answer): Event {
  const stop_reason = finishReason === 'length' ? 'max_tokens' : 'stop_sequence'
  return { type: 'completion', id, model, completion: text, stop_reason }
}

/** The older text completions. */
export const anthropicTextWriter: Writer = {
  endpoint: /^\/complete$/,
  plain: completionOf,
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const last = completionOf({ ...answer, text: '' })
    const pieces = piecesOf(answer.text).map((completion) => ({ ...last, completion, stop_reason: null }))
    return { framing: 'sse', events: [...pieces, last].map(namedEvent) }
  },
}
