// The AI SDK's own format, as Vercel's gateway sends it.
import type { RecordedRequest } from '../../../wire/message.ts'
import {
  type Answer,
  argumentsText,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  unnamedEvent,
  type Writer,
} from '../../writer.ts'

const FINISH_REASONS = { stop: 'stop', length: 'length', tool_calls: 'tool-calls', refusal: 'content-filter' }

/** AI SDK 5 calls `/v1/ai`, and takes bare counts and a bare finish reason. */
function endOf({ finishReason, usage }: Answer, { url }: RecordedRequest): object {
  const { inputTokens, outputTokens } = usage
  const unified = FINISH_REASONS[finishReason]
  if (url.includes('/v1/ai/'))
    return { finishReason: unified, usage: { ...usage, totalTokens: inputTokens + outputTokens } }
  return {
    finishReason: { unified, raw: finishReason },
    usage: {
      inputTokens: { total: inputTokens, noCache: inputTokens },
      outputTokens: { total: outputTokens },
    },
  }
}

function textsOf({ reasoning, text }: Answer): { type: string; text: string }[] {
  return [
    ...ifSaid(reasoning, (said) => ({ type: 'reasoning', text: said })),
    ...ifSaid(text, () => ({ type: 'text', text })),
  ]
}

function callsOf({
  toolCalls,
}: Answer): { type: string; toolCallId?: string; toolName: string; input: string }[] {
  return toolCalls.map((call) => ({
    type: 'tool-call',
    toolCallId: call.id,
    toolName: call.name,
    input: argumentsText(call),
  }))
}

function partEvents(type: string, start: { id?: string; toolName?: string }, deltas: string[]): object[] {
  const { id } = start
  return [
    { type: `${type}-start`, ...start },
    ...deltas.map((delta) => ({ type: `${type}-delta`, id, delta })),
    { type: `${type}-end`, id },
  ]
}

export const aiSdkWriter: Writer = {
  endpoint: /\/language-model$/,
  plain: (answer, request) => ({
    content: [...textsOf(answer), ...callsOf(answer)],
    ...endOf(answer, request),
    response: { id: answer.id, modelId: answer.model },
    warnings: [],
  }),
  streamed(answer, request) {
    if (request.headers?.['ai-language-model-streaming'] !== 'true') return undefined
    const events = [
      { type: 'stream-start', warnings: [] },
      { type: 'response-metadata', id: answer.id, modelId: answer.model },
      ...textsOf(answer).flatMap(({ type, text }) => partEvents(type, { id: type }, piecesOf(text))),
      ...callsOf(answer).flatMap((call) => [
        ...partEvents(
          'tool-input',
          { id: call.toolCallId, toolName: call.toolName },
          jsonPiecesOf(call.input),
        ),
        call,
      ]),
      { type: 'finish', ...endOf(answer, request) },
    ]
    return { framing: 'sse', events: events.map(unnamedEvent) }
  },
}
