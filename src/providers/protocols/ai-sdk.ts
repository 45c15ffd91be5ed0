// The AI SDK's own format: what Vercel's gateway takes and sends, and what `generateText` returns.
import type { RecordedRequest } from '../../wire/message.ts'
import {
  at,
  fields,
  type Fields,
  firstOf,
  joined,
  latest,
  type Located,
  members,
  objects,
  ofType,
  string,
  textAt,
  total,
} from '../fields.ts'
import type { Output } from '../output.ts'
import type { Protocol, Route } from '../protocol.ts'
import { outputOf, type Reading, type ReplyReader } from '../reply-reader.ts'
import {
  builtInTool,
  callPart,
  mediaPart,
  type Part,
  partsOf,
  type RequestReader,
  resultPart,
  roleOf,
  textPart,
  toolOf,
  valuePart,
} from '../request-reader.ts'
import {
  type MadeUpAnswer,
  argumentsText,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  unnamedEvent,
  type Writer,
} from '../writer.ts'

const routes: Route[] = [{ family: 'vercel', path: /\/v\d+\/ai\/[a-z]+-model$/ }]

function readOutput(output: Located): Part[] {
  if (textAt(output, 'type') === 'content') return partsOf(at(output, 'value'), readBlock)
  return valuePart(firstOf(output, 'value', 'reason').value)
}

function readBlock(block: Located): Part[] {
  const { type, text, toolCallId, toolName, input, providerExecuted, mediaType } = fields(block.value)
  if (type === 'text') return textPart(text)
  if (type === 'tool-call') return providerExecuted ? [] : callPart(block, toolCallId, toolName, input)
  if (type === 'tool-result') return resultPart(block, toolCallId, toolName, readOutput(at(block, 'output')))
  return /^(?:file|image|media)/.test(string(type)) ? mediaPart(string(mediaType ?? type)) : []
}

const requests: RequestReader = {
  provider: 'vercel',
  path: /\/language-model$/,
  promptFields: ['prompt', 'tools'],
  read: (body) => ({
    turns: members(at(body, 'prompt')).map((source) => {
      const [role, parts] = [roleOf(source), partsOf(at(source, 'content'), readBlock)]
      // A result within the assistant's message is that of a tool which the provider ran.
      return { source, role, parts: parts.filter(({ kind }) => kind !== 'result' || role !== 'assistant') }
    }),
    tools: members(at(body, 'tools')).map((tool) =>
      textAt(tool, 'type') === 'function' ? toolOf(tool, tool, 'inputSchema') : builtInTool(tool),
    ),
    responseSchema: at(body, 'responseFormat', 'schema'),
  }),
}

/** Between a model and the SDK, a count is `{ total }` and a finish reason is `{ unified }`. */
export function readAiSdkEnd({ usage, finishReason }: Fields): Omit<Reading, 'text'> {
  const { inputTokens, outputTokens, promptTokens, completionTokens } = fields(usage)
  return {
    finish: fields(finishReason).unified ?? finishReason,
    inputTokens: total(fields(inputTokens).total ?? inputTokens ?? promptTokens),
    outputTokens: total(fields(outputTokens).total ?? outputTokens ?? completionTokens),
  }
}

export function readAiSdkCalls(calls: Fields[]): NonNullable<Reading['toolCalls']> {
  return calls
    .filter((call) => !call.providerExecuted)
    .map((call) => ({ id: call.toolCallId, name: call.toolName, arguments: call.input ?? call.args }))
}

function readResult(result: Fields): Reading {
  const parts = objects(result.content)
  return {
    model: fields(result.response).modelId,
    text: joined(ofType(parts, 'text'), 'text'),
    reasoning: joined(ofType(parts, 'reasoning'), 'text'),
    toolCalls: readAiSdkCalls(ofType(parts, 'tool-call')),
    ...readAiSdkEnd(result),
  }
}

/** What a model's `doGenerate` has given. */
export function outputOfResult(model: { provider: string; modelId: string }, result: unknown): Output {
  const reading = readResult(fields(result))
  return outputOf(model.provider.split('.')[0]!, { ...reading, model: reading.model || model.modelId })
}

const replies: ReplyReader = {
  provider: 'vercel',
  path: /\/language-model$/,
  read: (reply) => (Array.isArray(reply.content) ? readResult(reply) : undefined),
  readStream({ events }) {
    if (ofType(events, 'stream-start', 'text-delta', 'finish').length === 0) return undefined
    const [end] = ofType(events, 'finish')
    return {
      model: latest(ofType(events, 'response-metadata'), 'modelId'),
      text: joined(ofType(events, 'text-delta'), 'delta'),
      reasoning: joined(ofType(events, 'reasoning-delta'), 'delta'),
      toolCalls: readAiSdkCalls(ofType(events, 'tool-call')),
      ...readAiSdkEnd(end ?? {}),
      complete: end !== undefined,
    }
  },
}

const FINISH_REASONS = { stop: 'stop', length: 'length', tool_calls: 'tool-calls', refusal: 'content-filter' }

/** AI SDK 5 calls `/v1/ai`, and takes bare counts and a bare finish reason. */
function endOf({ finishReason, usage }: MadeUpAnswer, { url }: RecordedRequest): object {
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

function textsOf({ reasoning, text }: MadeUpAnswer): { type: string; text: string }[] {
  return [
    ...ifSaid(reasoning, (said) => ({ type: 'reasoning', text: said })),
    ...ifSaid(text, () => ({ type: 'text', text })),
  ]
}

function callsOf({
  toolCalls,
}: MadeUpAnswer): { type: string; toolCallId?: string; toolName: string; input: string }[] {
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

const aiSdkWriter: Writer = {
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

export const aiSdk: Protocol = { routes, requests: [requests], replies, writers: [aiSdkWriter] }
