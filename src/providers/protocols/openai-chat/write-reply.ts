import { fields } from '../../fields.ts'
import { type Answer, argumentsText, piecesOf, unnamedEvent, type Writer } from '../../writer.ts'

/** A refusal has a field of its own, and finishes with `stop`. */
function partsOf(answer: Answer): { head: object; usage: object; calls: object[]; finish: string } {
  const { id, created, model, finishReason, usage } = answer
  return {
    head: { id, created, model },
    usage: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
    calls: answer.toolCalls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: argumentsText(call) },
    })),
    finish: answer.finishWord ?? (finishReason === 'refusal' ? 'stop' : finishReason),
  }
}

export const openaiChatWriter: Writer = {
  endpoint: /\/(?:chat|agents)\/completions$/,
  plain(answer) {
    const { head, usage, calls, finish } = partsOf(answer)
    const message = {
      role: 'assistant',
      ...(answer.finishReason === 'refusal'
        ? { content: null, refusal: answer.text }
        : { content: answer.text || (calls.length > 0 ? null : '') }),
      ...(calls.length > 0 && { tool_calls: calls }),
    }
    const choice = { index: 0, message, finish_reason: finish, logprobs: null }
    return { ...head, object: 'chat.completion', choices: [choice], usage }
  },
  streamed(answer, { json }) {
    if (fields(json).stream !== true) return undefined
    const { head, usage, calls, finish } = partsOf(answer)
    const chunk = (delta: object, finish_reason: string | null = null): object => ({
      ...head,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason }],
    })
    const key = answer.finishReason === 'refusal' ? 'refusal' : 'content'
    const chunks = [
      chunk({ role: 'assistant' }),
      ...piecesOf(answer.text).map((piece) => chunk({ [key]: piece })),
      ...calls.map((call, index) => chunk({ tool_calls: [{ index, ...call }] })),
      chunk({}, finish),
    ]
    if (fields(fields(json).stream_options).include_usage) chunks.push({ ...chunk({}), choices: [], usage })
    return { framing: 'sse', events: [...chunks.map(unnamedEvent), { data: '[DONE]' }] }
  },
}
