import { type Answer, argumentsObject, ifSaid, piecesOf, unnamedEvent, type Writer } from '../../writer.ts'

const FINISH_REASONS = { stop: 'STOP', length: 'MAX_TOKENS', tool_calls: 'STOP', refusal: 'SAFETY' }

const thought = (text: string): object => ({ text, thought: true })

function replyOf({ id, model, text, reasoning, toolCalls, finishReason, usage }: Answer): object {
  const calls = toolCalls.map((call) => ({
    functionCall: { id: call.id, name: call.name, args: argumentsObject(call) },
  }))
  const said = text === '' && calls.length > 0 ? [] : [{ text }]
  const content = { role: 'model', parts: [...ifSaid(reasoning, thought), ...said, ...calls] }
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

/** Tool calls come whole, in the last chunk. */
function chunksOf(answer: Answer): object[] {
  if (answer.finishReason === 'refusal') return [replyOf(answer)]
  const pieces = piecesOf(answer.text)
  const last = replyOf({ ...answer, reasoning: '', text: '' })
  const chunks = [...piecesOf(answer.reasoning).map(thought), ...pieces.map((text) => ({ text }))].map(
    (part) => ({
      candidates: [{ index: 0, content: { role: 'model', parts: [part] } }],
      modelVersion: answer.model,
      responseId: answer.id,
    }),
  )
  return [...chunks, last]
}

export const geminiWriter: Writer = {
  endpoint: /:(?:streamG|g)enerateContent$/,
  plain: replyOf,
  streamed(answer, { url }) {
    if (!url.includes('streamGenerateContent')) return undefined
    const events = chunksOf(answer).map(unnamedEvent)
    return new URL(url).searchParams.get('alt') === 'sse'
      ? { framing: 'sse-crlf', events }
      : {
          framing: 'json-array',
          events: [...events.map((each, at) => ({ event: at === 0 ? '[' : ',', ...each })), { raw: ']' }],
        }
  },
}
