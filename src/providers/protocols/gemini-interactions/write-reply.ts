import { stringifyJson } from '../../../base/json/json.ts'
import { type Fields, joined, objects } from '../../fields.ts'
import {
  type Answer,
  argumentsObject,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  SIGNATURE,
  type Writer,
} from '../../writer.ts'

// An interaction has no status for a refusal.
const STATUSES = {
  stop: 'completed',
  length: 'incomplete',
  tool_calls: 'requires_action',
  refusal: 'completed',
}

const textPart = (text: string): Fields => ({ type: 'text', text })

function interactionOf({ id, model, created, finishReason, usage }: Answer): Fields {
  const time = new Date(created * 1000).toISOString()
  return {
    id,
    object: 'interaction',
    model,
    created: time,
    updated: time,
    status: STATUSES[finishReason],
    usage: {
      total_input_tokens: usage.inputTokens,
      total_output_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  }
}

function stepsOf({ text, reasoning, toolCalls }: Answer): Fields[] {
  return [
    ...ifSaid(reasoning, (said) => ({ type: 'thought', signature: SIGNATURE, summary: [textPart(said)] })),
    ...(text === '' && toolCalls.length > 0 ? [] : [{ type: 'model_output', content: [textPart(text)] }]),
    ...toolCalls.map((call) => ({
      type: 'function_call',
      id: call.id,
      name: call.name,
      arguments: argumentsObject(call),
    })),
  ]
}

/** What a step holds at its start, and the deltas that fill it. */
function deltasOf({ content, summary, ...step }: Fields): [start: Fields, deltas: Fields[]] {
  if (step.type === 'function_call') {
    const pieces = jsonPiecesOf(stringifyJson(step.arguments))
    return [
      { ...step, arguments: {} },
      pieces.map((piece) => ({ type: 'arguments_delta', arguments: piece })),
    ]
  }
  const parts = piecesOf(joined(objects(content ?? summary), 'text')).map(textPart)
  return [
    step,
    step.type === 'thought' ? parts.map((part) => ({ type: 'thought_summary', content: part })) : parts,
  ]
}

export const geminiInteractionsWriter: Writer = {
  endpoint: /\/interactions$/,
  plain: (answer) => ({ ...interactionOf(answer), steps: stepsOf(answer) }),
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const interaction = interactionOf(answer)
    const events = [
      {
        event_type: 'interaction.created',
        interaction: { ...interaction, status: 'in_progress', usage: undefined },
      },
      ...stepsOf(answer)
        .map(deltasOf)
        .flatMap(([step, deltas], index) => [
          { event_type: 'step.start', index, step },
          ...deltas.map((delta) => ({ event_type: 'step.delta', index, delta })),
          { event_type: 'step.stop', index },
        ]),
      { event_type: 'interaction.completed', interaction },
    ]
    return {
      framing: 'sse',
      events: events.map((each) => ({ event: each.event_type, data: stringifyJson(each) })),
    }
  },
}
