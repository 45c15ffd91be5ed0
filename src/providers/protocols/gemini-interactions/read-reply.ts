import { type Fields, fields, joined, latest, objects, ofType, string, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

const FINISHES: Record<string, string> = { requires_action: 'tool_calls', incomplete: 'length' }

function readInteraction({ model, status, usage }: Fields, steps: Fields[]): Reading {
  const textOf = (type: string, key: string): string =>
    joined(
      ofType(steps, type).flatMap((step) => objects(step[key])),
      'text',
    )
  const counts = fields(usage)
  return {
    model,
    text: textOf('model_output', 'content'),
    reasoning: textOf('thought', 'summary'),
    toolCalls: ofType(steps, 'function_call').map((call) => ({
      id: call.id,
      name: call.name,
      arguments: call.arguments,
    })),
    finish: status === 'in_progress' ? undefined : (FINISHES[string(status)] ?? status),
    inputTokens: total(counts.total_input_tokens, counts.total_tool_use_tokens),
    outputTokens: total(counts.total_output_tokens, counts.total_thought_tokens),
  }
}

function assembleSteps(events: Fields[]): Fields[] {
  const steps = new Map<unknown, { step: Fields; deltas: Fields[] }>()
  for (const { event_type, index, step, delta } of events) {
    if (event_type === 'step.start') steps.set(index, { step: fields(step), deltas: [] })
    else if (event_type === 'step.delta') steps.get(index)?.deltas.push(fields(delta))
  }
  return [...steps.values()].map(({ step, deltas }) => ({
    ...step,
    content: [...objects(step.content), ...ofType(deltas, 'text')],
    summary: [...objects(step.summary), ...ofType(deltas, 'thought_summary').map(({ content }) => content)],
    arguments: joined(deltas, 'arguments') || step.arguments,
  }))
}

/** Gemini's Interactions API. */
export const geminiInteractions: Protocol = {
  provider: 'gemini',
  read(reply) {
    const steps = objects(reply.steps)
    const known =
      'status' in reply &&
      'id' in reply &&
      ofType(steps, 'model_output', 'function_call', 'thought').length > 0
    // A stored interaction lists the earlier turns too.
    const start = steps.findLastIndex(({ type }) => type === 'user_input' || type === 'function_result') + 1
    return known ? readInteraction(reply, steps.slice(start)) : undefined
  },
  readStream({ events }) {
    const types = events.map((event) => string(event.event_type))
    if (!types.some((type) => /^(?:interaction\.|step\.(?:start|delta)$)/.test(type))) return undefined
    const interaction = { ...fields(events[0]?.interaction), ...fields(latest(events, 'interaction')) }
    return {
      ...readInteraction(interaction, assembleSteps(events)),
      complete: types.includes('interaction.completed'),
    }
  },
}
