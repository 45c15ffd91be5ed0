import { fields } from '../../fields.ts'
import { type Answer, argumentsObject, piecesOf, unnamedEvent, type Writer } from '../../writer.ts'

interface Said {
  text?: string
  thinking?: string
  calls?: object[]
}

function writerOf(endpoint: RegExp, say: (said: Said) => object): Writer {
  const head = ({ model, created }: Answer): object => ({
    model,
    created_at: new Date(created * 1000).toISOString(),
  })
  const last = (answer: Answer): object => ({
    ...head(answer),
    ...say({
      text: answer.text,
      thinking: answer.reasoning || undefined,
      calls: answer.toolCalls.map((call) => ({
        id: call.id,
        function: { name: call.name, arguments: argumentsObject(call) },
      })),
    }),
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
      const pieces = [
        ...piecesOf(answer.reasoning).map((thinking) => ({ thinking })),
        ...piecesOf(answer.text).map((text) => ({ text })),
      ].map((said) => ({ ...head(answer), ...say(said), done: false }))
      return {
        framing: 'ndjson',
        events: [...pieces, last({ ...answer, text: '', reasoning: '' })].map(unnamedEvent),
      }
    },
  }
}

export const ollamaWriters = [
  writerOf(/^\/api\/chat$/, ({ text = '', thinking, calls = [] }) => ({
    message: { role: 'assistant', content: text, thinking, ...(calls.length > 0 && { tool_calls: calls }) },
  })),
  writerOf(/^\/api\/generate$/, ({ text = '', thinking }) => ({ response: text, thinking })),
]
