import type { RecordedRequest } from '../../../wire/message.ts'
import { type Fields, fields, objects, ofType, string } from '../../fields.ts'
import {
  type Answer,
  argumentsText,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  namedEvent,
  piecesOf,
  type Writer,
} from '../../writer.ts'

/** A refusal without words is the work of a content filter. */
function whyIncomplete({ finishReason, text }: Answer): string | undefined {
  if (finishReason === 'length') return 'max_output_tokens'
  return finishReason === 'refusal' && text === '' ? 'content_filter' : undefined
}

function responseOf(answer: Answer, { json }: RecordedRequest): Fields {
  const { id, created, model, text, reasoning, toolCalls, finishReason, usage } = answer
  const reason = whyIncomplete(answer)
  const status = reason === undefined ? 'completed' : 'incomplete'
  const thoughts = ifSaid(reasoning, (summary) => ({
    id: `rs_${id}`,
    type: 'reasoning',
    summary: [{ type: 'summary_text', text: summary }],
  }))
  const takeText = ofType(objects(fields(json).tools), 'custom').map((tool) => tool.name)
  const part =
    finishReason === 'refusal'
      ? { type: 'refusal', refusal: text }
      : { type: 'output_text', text, annotations: [] }
  const messages =
    text === '' ? [] : [{ id: `msg_${id}`, type: 'message', role: 'assistant', content: [part] }]
  const calls = toolCalls.map((call) => ({
    id: `fc_${call.id}`,
    call_id: call.id,
    name: call.name,
    ...(takeText.includes(call.name)
      ? { type: 'custom_tool_call', input: argumentsText(call) }
      : { type: 'function_call', arguments: argumentsText(call) }),
  }))
  return {
    id,
    object: 'response',
    created_at: created,
    model,
    status,
    error: null,
    incomplete_details: reason === undefined ? null : { reason },
    output: [...thoughts, ...messages, ...calls].map((item) => ({ ...item, status })),
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: usage.outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  }
}

type Step = [type: string, fields: Fields]

function callSteps(item: Fields): Step[] {
  const key = item.type === 'function_call' ? 'arguments' : 'input'
  const type = `${string(item.type)}_${key}`
  return [
    ['output_item.added', { item: { ...item, [key]: '' } }],
    ...jsonPiecesOf(string(item[key])).map((delta): Step => [`${type}.delta`, { delta }]),
    [`${type}.done`, { name: item.name, [key]: item[key] }],
  ]
}

function reasoningSteps(item: Fields, part: Fields): Step[] {
  const summary_index = 0
  return [
    ['output_item.added', { item: { ...item, summary: [] } }],
    ['reasoning_summary_part.added', { summary_index, part: { ...part, text: '' } }],
    ...piecesOf(string(part.text)).map((delta): Step => [
      'reasoning_summary_text.delta',
      { summary_index, delta },
    ]),
    ['reasoning_summary_text.done', { summary_index, text: part.text }],
    ['reasoning_summary_part.done', { summary_index, part }],
  ]
}

function stepsOf(item: Fields): Step[] {
  const [part] = objects(item.content ?? item.summary)
  if (part === undefined) return callSteps(item)
  if (item.type === 'reasoning') return reasoningSteps(item, part)
  const [type, key] = [string(part.type), part.type === 'refusal' ? 'refusal' : 'text']
  const content_index = 0
  return [
    ['output_item.added', { item: { ...item, content: [] } }],
    ['content_part.added', { content_index, part: { ...part, [key]: '' } }],
    ...piecesOf(string(part[key])).map((delta): Step => [`${type}.delta`, { content_index, delta }]),
    [`${type}.done`, { content_index, [key]: part[key] }],
    ['content_part.done', { content_index, part }],
  ]
}

export const openaiResponsesWriter: Writer = {
  endpoint: /\/responses$/,
  plain: responseOf,
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const response = responseOf(answer, request)
    const begun = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null }
    const steps: Step[] = [
      ['created', { response: begun }],
      ...objects(response.output).flatMap((item, output_index) =>
        [...stepsOf(item), ['output_item.done', { item }] satisfies Step].map(([type, rest]): Step => [
          type,
          { item_id: item.id, output_index, ...rest },
        ]),
      ),
      [string(response.status), { response }],
    ]
    const events = steps.map(([type, rest], sequence_number) =>
      namedEvent({ type: `response.${type}`, sequence_number, ...rest }),
    )
    return { framing: 'sse', events }
  },
}
