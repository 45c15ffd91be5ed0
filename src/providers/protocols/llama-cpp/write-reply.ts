import { fields } from '../../fields.ts'
import { type Answer, asksForStream, piecesOf, unnamedEvent, type Writer } from '../../writer.ts'

function replyOf({ model, text, finishReason, usage }: Answer): object {
  return {
    index: 0,
    content: text,
    model,
    stop: true,
    stop_type: finishReason === 'length' ? 'limit' : 'eos',
    tokens_evaluated: usage.inputTokens,
    tokens_predicted: usage.outputTokens,
  }
}

export const llamaCppWriter: Writer = {
  endpoint: /\/(?:completions?|infill)$/,
  // Its `/completions` is its own, and its `/v1/completions` is OpenAI's.
  accepts: ({ url, json }) =>
    !/\/completions\b/.test(url) || (!url.includes('/v1/') && 'n_predict' in fields(json)),
  plain: replyOf,
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const pieces = piecesOf(answer.text).map((content) => ({ index: 0, content, stop: false }))
    return { framing: 'sse', events: [...pieces, replyOf({ ...answer, text: '' })].map(unnamedEvent) }
  },
}
