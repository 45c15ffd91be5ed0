import { type Fields, fields, joined, latest, objects, ofType, string, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'
import { applicationCall } from './calls.ts'

const ENDS = ['response.completed', 'response.incomplete', 'response.failed']

function finishOf({ status, incomplete_details: details }: Fields): unknown {
  if (status === 'queued' || status === 'in_progress') return undefined
  return status === 'incomplete' ? (fields(details).reason ?? status) : status
}

function readResponse(response: Fields): Reading {
  const items = objects(response.output)
  // Commentary is what the model says on its way to the answer.
  const asides = items.filter(({ type, phase }) => type === 'reasoning' || phase === 'commentary')
  const parts = ofType(items, 'message').flatMap((item) =>
    asides.includes(item) ? [] : objects(item.content),
  )
  // Where a shell call names no environment, its output in the same reply shows that the provider ran it.
  const answered = new Set(ofType(items, 'shell_call_output').map((item) => item.call_id))
  const refusal = joined(parts, 'refusal')
  const usage = fields(response.usage)
  return {
    model: response.model,
    text: joined(parts, 'text') + refusal,
    reasoning: asides
      .flatMap((item) => [...objects(item.summary), ...objects(item.content)])
      .map((part) => string(part.text))
      .filter(Boolean)
      .join('\n\n'),
    toolCalls: items.flatMap((item) => (!answered.has(item.call_id) && applicationCall(item)) || []),
    finish: refusal ? 'refusal' : finishOf(response),
    inputTokens: total(usage.input_tokens),
    outputTokens: total(usage.output_tokens),
  }
}

/** The output items, for a stream whose last event does not repeat them. */
function assembleItems(events: Fields[]): Fields[] {
  const deltas = new Map<unknown, Fields[]>()
  const marks = new Map<unknown, Fields>()
  for (const event of events) {
    if (event.output_index === undefined && event.delta === undefined) continue
    const index = event.output_index ?? 0
    if (!deltas.has(index)) deltas.set(index, [])
    if (event.item !== undefined) marks.set(index, event)
    else deltas.get(index)?.push(event)
  }
  return [...deltas].map(([index, own]) => {
    const { type, item } = marks.get(index) ?? {}
    if (type === 'response.output_item.done') return fields(item)
    const said = (...kinds: string[]): string =>
      joined(ofType(own, ...kinds.map((kind) => `response.${kind}.delta`)), 'delta')
    return {
      type: 'message',
      ...fields(item),
      content: [{ text: said('output_text', 'reasoning_text'), refusal: said('refusal') }],
      summary: [{ text: said('reasoning_summary_text') }],
      arguments: said('function_call_arguments', 'custom_tool_call_input') || fields(item).arguments,
    }
  })
}

export const openaiResponses: Protocol = {
  provider: 'openai',
  read: (reply) =>
    reply.object === 'response' && Array.isArray(reply.output) ? readResponse(reply) : undefined,
  readStream({ events }) {
    if (!events.some((event) => string(event.type).startsWith('response.'))) return undefined
    const response = fields(latest(events, 'response'))
    const output = objects(response.output).length > 0 ? response.output : assembleItems(events)
    return { ...readResponse({ ...response, output }), complete: ofType(events, ...ENDS).length > 0 }
  },
}
