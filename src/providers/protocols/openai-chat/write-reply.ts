import type { RecordedRequest } from '../../../wire/message.ts'
import { type Fields, fields, total } from '../../fields.ts'
import { providerAt } from '../../hosts.ts'
import {
  type Answer,
  argumentsText,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  type Stream,
  unnamedEvent,
  type Writer,
} from '../../writer.ts'

/** Mistral's SDK drops the fields that its API does not have, at whatever address it is used. */
function isMistral({ url, headers }: RecordedRequest): boolean {
  return providerAt(new URL(url)) === 'mistral' || /mistral/i.test(headers?.['user-agent'] ?? '')
}

/** A request with `functions` is from before `tools`, and takes one call without an id. */
function hasFunctions({ json }: RecordedRequest): boolean {
  return fields(json).functions !== undefined && fields(json).tools === undefined
}

function finishOf({ finishWord, finishReason, text }: Answer, request: RecordedRequest): string {
  if (finishWord !== undefined) return finishWord
  // A model's refusal has a field of its own. One without words is the work of a content filter.
  if (finishReason === 'refusal') return text === '' ? 'content_filter' : 'stop'
  return finishReason === 'tool_calls' && hasFunctions(request) ? 'function_call' : finishReason
}

function usageOf({ usage: { inputTokens, outputTokens } }: Answer): object {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  }
}

/** A request with `n` gets the same answer that many times. */
function replyOf(
  { id, created, model }: Answer,
  { json }: RecordedRequest,
  object: string,
  choice: object,
): Fields {
  const length = Math.min(total(fields(json).n) ?? 1, 128)
  return {
    id,
    created,
    model,
    object,
    choices: Array.from({ length }, (_each, index) => ({ index, ...choice })),
  }
}

function streamOf(answer: Answer, request: RecordedRequest, chunks: Fields[]): Stream {
  const [last, usage] = [chunks.at(-1), usageOf(answer)]
  const all = isMistral(request) ? chunks.with(-1, { ...last, usage }) : [...chunks]
  if (fields(fields(request.json).stream_options).include_usage) all.push({ ...last, choices: [], usage })
  return { framing: 'sse', events: [...all.map(unnamedEvent), { data: '[DONE]' }] }
}

/** Compatible servers name the field in two ways, and each one's clients read only its own. */
function reasoningOf(reasoning: string, text: string, request: RecordedRequest): object {
  if (!isMistral(request)) return { reasoning_content: reasoning, reasoning }
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] }
  return { content: [thinking, ...ifSaid(text, () => ({ type: 'text', text }))] }
}

function callsOf(calls: Fields[], request: RecordedRequest): object {
  if (calls.length === 0) return {}
  return hasFunctions(request) ? { function_call: calls[0]?.function } : { tool_calls: calls }
}

function callDeltas({ toolCalls }: Answer, request: RecordedRequest): object[] {
  return toolCalls.slice(0, hasFunctions(request) ? 1 : undefined).flatMap((call, index) => {
    const text = argumentsText(call)
    const [first, ...rest] = isMistral(request) ? [text] : jsonPiecesOf(text)
    return [
      { index, id: call.id, type: 'function', function: { name: call.name, arguments: first } },
      ...rest.map((piece) => ({ index, function: { arguments: piece } })),
    ].map((piece) => callsOf([piece], request))
  })
}

export const openaiChatWriter: Writer = {
  endpoint: /\/(?:chat|agents|fim)\/completions$/,
  plain(answer, request) {
    const { text, reasoning, finishReason } = answer
    const calls = answer.toolCalls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: argumentsText(call) },
    }))
    const refuses = finishReason === 'refusal' && text !== ''
    const message = {
      role: 'assistant',
      ...(refuses ? { content: null, refusal: text } : { content: text || (calls.length > 0 ? null : '') }),
      ...(reasoning && reasoningOf(reasoning, refuses ? '' : text, request)),
      ...callsOf(calls, request),
    }
    const choice = { message, finish_reason: finishOf(answer, request), logprobs: null }
    return { ...replyOf(answer, request, 'chat.completion', choice), usage: usageOf(answer) }
  },
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const chunk = (delta: object, finish_reason: string | null = null): Fields =>
      replyOf(answer, request, 'chat.completion.chunk', { delta, finish_reason })
    const key = answer.finishReason === 'refusal' ? 'refusal' : 'content'
    const deltas = [
      { role: 'assistant' },
      ...piecesOf(answer.reasoning).map((piece) => reasoningOf(piece, '', request)),
      ...piecesOf(answer.text).map((piece) => ({ [key]: piece })),
      ...callDeltas(answer, request),
    ]
    return streamOf(answer, request, [
      ...deltas.map((delta) => chunk(delta)),
      chunk({}, finishOf(answer, request)),
    ])
  },
}

function completionOf(answer: Answer, request: RecordedRequest, text: string, isLast: boolean): Fields {
  const finish = answer.finishReason === 'refusal' ? 'content_filter' : answer.finishReason
  return replyOf(answer, request, 'text_completion', {
    text,
    finish_reason: isLast ? finish : null,
    logprobs: null,
  })
}

/** The older text completions. */
export const openaiTextWriter: Writer = {
  endpoint: /\/completions$/,
  plain: (answer, request) => ({
    ...completionOf(answer, request, answer.text, true),
    usage: usageOf(answer),
  }),
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const pieces = piecesOf(answer.text).map((text) => completionOf(answer, request, text, false))
    return streamOf(answer, request, [...pieces, completionOf(answer, request, '', true)])
  },
}
