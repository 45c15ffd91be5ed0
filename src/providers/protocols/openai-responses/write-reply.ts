import { type Fields, fields, objects, string } from '../../fields.ts'
import { type Answer, argumentsText, namedEvent, piecesOf, type Writer } from '../../writer.ts'

function responseOf({ id, created, model, text, toolCalls, finishReason, usage }: Answer): Fields {
  const status = finishReason === 'length' ? 'incomplete' : 'completed'
  const part =
    finishReason === 'refusal'
      ? { type: 'refusal', refusal: text }
      : { type: 'output_text', text, annotations: [] }
  const messages =
    text === '' ? [] : [{ id: `msg_${id}`, type: 'message', role: 'assistant', content: [part] }]
  const calls = toolCalls.map((call) => ({
    id: `fc_${call.id}`,
    type: 'function_call',
    call_id: call.id,
    name: call.name,
    arguments: argumentsText(call),
  }))
  return {
    id,
    object: 'response',
    created_at: created,
    model,
    status,
    error: null,
    incomplete_details: status === 'incomplete' ? { reason: 'max_output_tokens' } : null,
    output: [...messages, ...calls].map((item) => ({ ...item, status })),
    usage: {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  }
}

type Step = [type: string, fields: Fields]

function stepsOf(item: Fields): Step[] {
  const [part] = objects(item.content)
  if (part === undefined) {
    return [
      ['output_item.added', { item: { ...item, arguments: '' } }],
      ['function_call_arguments.delta', { delta: item.arguments }],
      ['function_call_arguments.done', { arguments: item.arguments }],
    ]
  }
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
  streamed(answer, { json }) {
    if (fields(json).stream !== true) return undefined
    const response = responseOf(answer)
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
