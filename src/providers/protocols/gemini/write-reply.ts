import { type Answer, argumentsObject, unnamedEvent, type Writer } from '../../writer.ts'

const FINISH_REASONS = { stop: 'STOP', length: 'MAX_TOKENS', tool_calls: 'STOP', refusal: 'SAFETY' }

function replyOf({ id, model, text, toolCalls, finishReason, usage }: Answer): object {
  const calls = toolCalls.map((call) => ({ functionCall: { name: call.name, args: argumentsObject(call) } }))
  const content = { role: 'model', parts: [...(text === '' ? [] : [{ text }]), ...calls] }
  return {
    // A blocked answer has no content at all.
    candidates: [
      {
        index: 0,
        ...(finishReason !== 'refusal' && { content }),
        finishReason: FINISH_REASONS[finishReason],
      },
    ],
    usageMetadata: {
      promptTokenCount: usage.inputTokens,
      candidatesTokenCount: usage.outputTokens,
      totalTokenCount: usage.inputTokens + usage.outputTokens,
    },
    modelVersion: model,
    responseId: id,
  }
}

export const geminiWriter: Writer = {
  endpoint: /:(?:streamG|g)enerateContent$/,
  plain: replyOf,
  streamed(answer, { url }) {
    if (!url.includes('streamGenerateContent')) return undefined
    const event = unnamedEvent(replyOf(answer))
    return new URL(url).searchParams.get('alt') === 'sse'
      ? { framing: 'sse-crlf', events: [event] }
      : { framing: 'json-array', events: [{ event: '[', ...event }, { raw: ']' }] }
  },
}
