// Recordings made up in memory, in a provider's own protocol. No reply here came from a model.
import { writeReply } from '../../src/providers/write-reply.ts'

let count = 0

/** One call. `said` is a text, `{ text, toolCalls, finishReason }`, or `{ status, json }` for an error. */
export function call(json, said, metadata = {}, url = 'https://api.openai.com/v1/chat/completions') {
  const request = { method: 'POST', url, json: { model: 'gpt-4o-mini', ...json } }
  const { text = '', toolCalls = [], ...rest } = typeof said === 'string' ? { text: said } : said
  const answer = {
    id: `made-up-${++count}`,
    model: request.json.model,
    created: 1_700_000_000 + count,
    text,
    toolCalls,
    finishReason: toolCalls.length > 0 ? 'tool_calls' : 'stop',
    usage: { inputTokens: 100, outputTokens: 10 },
    ...rest,
  }
  return {
    request,
    response: said.status ? said : writeReply(request, answer),
    metadata: { recordedAt: '2026-01-05T10:00:00Z', durationMs: 100 + count, rules: 2, ...metadata },
  }
}

export const tool = (name, more = {}) => ({ type: 'function', function: { name, ...more } })

export function ask(question, said, { system = 'Be brief.', metadata, ...more } = {}) {
  const messages = [
    { role: 'system', content: system },
    { role: 'user', content: question },
  ]
  return call({ messages, ...more }, said, metadata)
}

/** A tool call, its result and an answer, with ids of their own. */
export function lookUp({
  name = 'find_order',
  given = { id: 7 },
  result = 'shipped',
  said = 'It has shipped.',
  ...more
} = {}) {
  const id = `call_${++count}`
  const first = ask('Where is it?', { toolCalls: [{ id, name, arguments: given }] }, more)
  const asked = { id, type: 'function', function: { name, arguments: JSON.stringify(given) } }
  const messages = [
    ...first.request.json.messages,
    { role: 'assistant', content: null, tool_calls: [asked] },
    { role: 'tool', tool_call_id: id, content: result },
  ]
  return [first, call({ ...first.request.json, messages }, said, more.metadata)]
}

export function toolRun(name, input, output, recordedAt = '2026-01-05T10:00:00Z') {
  return {
    request: { method: 'POST', url: `tool://${name}/`, json: input },
    response: { status: 200, json: output },
    metadata: { recordedAt, durationMs: 5, tool: 'function' },
  }
}
