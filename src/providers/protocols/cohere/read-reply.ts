// Both versions of Cohere's chat. Its SDK renames fields to camel case.
import { type Fields, fields, joined, latest, objects, ofType, string, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

function tokensOf(usage: unknown): Pick<Reading, 'inputTokens' | 'outputTokens'> {
  const { tokens, billed_units, billedUnits } = fields(usage)
  const counts = fields(tokens ?? billed_units ?? billedUnits)
  return {
    inputTokens: total(counts.input_tokens ?? counts.inputTokens),
    outputTokens: total(counts.output_tokens ?? counts.outputTokens),
  }
}

function readVersion1(reply: Fields): Reading {
  return {
    text: string(reply.text),
    toolCalls: objects(reply.tool_calls ?? reply.toolCalls).map(({ name, parameters }) => ({
      name,
      arguments: parameters,
    })),
    finish: reply.finish_reason ?? reply.finishReason,
    ...tokensOf(reply.meta),
  }
}

/** `messages` is the whole message, or its deltas. In a delta, what would be a list is its one member. */
function readVersion2(messages: Fields[], end: Fields): Reading {
  const parts = objects(messages.flatMap((message) => message.content))
  const toolCalls: NonNullable<Reading['toolCalls']> = []
  for (const piece of objects(messages.flatMap((message) => message.tool_calls ?? message.toolCalls))) {
    const { name, arguments: text } = fields(piece.function)
    const last = toolCalls.at(-1)
    if (name || last === undefined) toolCalls.push({ id: piece.id, name, arguments: text })
    else last.arguments = string(last.arguments) + string(text)
  }
  return {
    text: joined(parts, 'text'),
    reasoning: joined(parts, 'thinking') + joined(messages, 'tool_plan') + joined(messages, 'toolPlan'),
    // A call without arguments comes as `null`.
    toolCalls: toolCalls.map((call) => (call.arguments === 'null' ? { ...call, arguments: {} } : call)),
    finish: end.finish_reason ?? end.finishReason,
    ...tokensOf(end.usage),
  }
}

export const cohere: Protocol = {
  provider: 'cohere',
  read(reply) {
    if (typeof reply.text === 'string' && (reply.generation_id ?? reply.generationId))
      return readVersion1(reply)
    const message = fields(reply.message)
    const known = message.role === 'assistant' && (reply.finish_reason ?? reply.finishReason)
    return known ? readVersion2([message], reply) : undefined
  },
  readStream({ events }) {
    if (ofType(events, 'message-start').length > 0) {
      const [end] = ofType(events, 'message-end')
      const messages = events.map(({ delta }) => fields(fields(delta).message))
      return { ...readVersion2(messages, fields(end?.delta)), complete: end !== undefined }
    }
    const named = (type: string): Fields[] =>
      events.filter((event) => (event.event_type ?? event.eventType) === type)
    const [texts, ends] = [named('text-generation'), named('stream-end')]
    if (named('stream-start').length + texts.length === 0) return undefined
    const whole = { text: joined(texts, 'text'), ...ends[0], ...fields(latest(ends, 'response')) }
    return { ...readVersion1(whole), complete: ends.length > 0 }
  },
}
