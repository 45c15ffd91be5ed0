import { fields } from '../../fields.ts'
import { type Answer, argumentsObject, piecesOf, unnamedEvent, type Writer } from '../../writer.ts'

function writerOf(endpoint: RegExp, say: (text: string, calls: object[]) => object): Writer {
  const head = ({ model, created }: Answer): object => ({
    model,
    created_at: new Date(created * 1000).toISOString(),
  })
  const last = (answer: Answer): object => ({
    ...head(answer),
    ...say(
      answer.text,
      answer.toolCalls.map((call) => ({ function: { name: call.name, arguments: argumentsObject(call) } })),
    ),
    done: true,
    // Ollama has no word for a refusal.
    done_reason: answer.finishReason === 'length' ? 'length' : 'stop',
    prompt_eval_count: answer.usage.inputTokens,
    eval_count: answer.usage.outputTokens,
  })
  return {
    endpoint,
    plain: last,
    streamed(answer, { json }) {
      if (fields(json).stream === false) return undefined
      const pieces = piecesOf(answer.text).map((text) => ({ ...head(answer), ...say(text, []), done: false }))
      return { framing: 'ndjson', events: [...pieces, last({ ...answer, text: '' })].map(unnamedEvent) }
    },
  }
}

export const ollamaWriters = [
  writerOf(/^\/api\/chat$/, (content, calls) => ({
    message: { role: 'assistant', content, ...(calls.length > 0 && { tool_calls: calls }) },
  })),
  writerOf(/^\/api\/generate$/, (response) => ({ response })),
]
