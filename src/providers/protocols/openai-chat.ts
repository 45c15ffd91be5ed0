// Chat completions and the older text completions: OpenAI, Azure, Mistral and every compatible server.
// Ollama and Cohere borrow their messages and tools.
import { isObject, stringifyJson } from '../../base/json/json.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import {
  at,
  type Fields,
  fields,
  firstOf,
  isGiven,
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
import { hasAny, hasModel, type Protocol, type Route } from '../protocol.ts'
import { providerAt } from '../provider-table.ts'
import type { Reading, ReplyReader } from '../reply-reader.ts'
import {
  builtInTool,
  callPart,
  mediaPart,
  type OfferedTool,
  type Part,
  partsOf,
  type RequestReader,
  resultPart,
  roleOf,
  textPart,
  toolOf,
  type Turn,
  turnAt,
  valuePart,
} from '../request-reader.ts'
import {
  type MadeUpAnswer,
  argumentsText,
  asksForStream,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  type Stream,
  unnamedEvent,
  type Writer,
} from '../writer.ts'

const routes: Route[] = [
  { family: 'openai', path: /\/(?:chat|agents)\/completions$/, body: (body) => Array.isArray(body.messages) },
  {
    family: 'openai',
    path: /\/completions$/,
    body: (body, path) => hasAny(body, 'prompt') && (hasModel(body) || /\/(?:v1|deployments)\//.test(path)),
  },
]

function readBlock(block: Located): Part[] {
  const type = textAt(block, 'type')
  if (/^(?:input_)?(?:image|audio|video|file|document)/.test(type)) return mediaPart(type)
  // Compatible servers take a tool's result as an object.
  if (type === '' && !isGiven(at(block, 'text'))) return valuePart(block.value)
  return textPart(firstOf(block, 'text', 'refusal').value)
}

function readCall(call: Located, called = firstOf(call, 'function', 'custom')): Part[] {
  return callPart(
    call,
    textAt(call, 'id'),
    textAt(called, 'name'),
    firstOf(called, 'arguments', 'input').value,
  )
}

export function readChatMessage(source: Located, readOwnBlock = readBlock): Turn {
  const content = [
    ...partsOf(at(source, 'content'), readOwnBlock),
    ...textPart(at(source, 'refusal').value),
    ...members(at(source, 'images')).flatMap((image) => mediaPart('image', image)),
  ]
  if (['tool', 'function'].includes(textAt(source, 'role'))) {
    const name = firstOf(source, 'name', 'toolName').value
    return { source, role: 'user', parts: resultPart(source, textAt(source, 'toolCallId'), name, content) }
  }
  const calls = [
    ...members(at(source, 'toolCalls')).flatMap((call) => readCall(call)),
    ...members(at(source, 'functionCall')).flatMap((call) => readCall(call, call)),
  ]
  return { source, role: roleOf(source), parts: [...content, ...calls] }
}

export function readChatTools(body: Located): OfferedTool[] {
  return members(firstOf(body, 'tools', 'functions')).map((tool) => {
    const declaration = firstOf(tool, 'function', 'custom')
    if (isGiven(declaration)) return toolOf(tool, declaration)
    return ['', 'function'].includes(textAt(tool, 'type')) ? toolOf(tool, tool) : builtInTool(tool)
  })
}

/** A prompt of a text completion, or each of a list of them. Tokens in place of text give an empty message. */
export function readPrompts(prompt: Located): Turn[] {
  const prompts = members(prompt)
  const isTokens = prompts.some(({ value }) => typeof value === 'number')
  return (isTokens ? [prompt] : prompts).flatMap((each) => turnAt(each, 'user'))
}

const requests: RequestReader = {
  provider: 'openai',
  path: /\/completions$/,
  fits: ({ messages }) =>
    Array.isArray(messages) && messages.every((each) => isObject(each) && 'role' in each),
  promptFields: ['messages', 'prompt', 'tools', 'functions'],
  read(body) {
    const format = at(body, 'responseFormat')
    return {
      turns: [
        ...members(at(body, 'messages')).map((message) => readChatMessage(message)),
        ...readPrompts(at(body, 'prompt')),
      ],
      tools: readChatTools(body),
      // llama.cpp and Fireworks take the schema one level higher.
      responseSchema: [at(format, 'jsonSchema', 'schema'), at(format, 'schema')].find(isGiven),
    }
  },
}

interface Call {
  id: string
  name: string
  arguments: unknown
}

/** Mistral sends a list of parts where others send a text, and some servers send a JSON answer parsed. */
function blocksOf({ content }: Fields): Fields[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  const isParts = Array.isArray(content) && content.every((part) => typeof fields(part).type === 'string')
  return isParts || content === undefined || content === null
    ? objects(content)
    : [{ type: 'text', text: stringifyJson(content) }]
}

function reasoningOf(message: Fields): string {
  const thoughts = ofType(blocksOf(message), 'thinking')
  const details = objects(message.reasoning_details)
  return (
    string(message.reasoning_content) ||
    string(message.reasoning) ||
    joined(details, 'text') + joined(details, 'summary') ||
    thoughts.map(({ thinking }) => string(thinking) || joined(objects(thinking), 'text')).join('')
  )
}

function callsIn(message: Fields): Fields[] {
  const older = isObject(message.function_call) ? [{ function: message.function_call }] : []
  const calls = objects(message.tool_calls ?? message.toolCalls)
  return calls.length > 0 ? calls : older
}

function callOf(call: Fields): Call {
  const called = fields(call.function ?? call.custom)
  return { id: string(call.id), name: string(called.name), arguments: called.arguments ?? called.input }
}

function assembleCalls(deltas: Fields[]): Call[] {
  const calls: Call[] = []
  const open = new Map<unknown, Call>()
  for (const delta of deltas.flatMap(callsIn)) {
    const piece = callOf(delta)
    const call = open.get(delta.index)
    // Some servers give all calls one index, or none. A named piece then starts the next call.
    const sameId = piece.id === call?.id && (piece.id !== '' || delta.index !== undefined)
    const isNext =
      piece.name !== '' && call?.name !== '' && !sameId && (piece.id !== '' || !('index' in delta))
    if (call === undefined || isNext) {
      open.set(delta.index, piece)
      calls.push(piece)
      continue
    }
    call.id ||= piece.id
    call.name ||= piece.name
    call.arguments = isObject(piece.arguments)
      ? piece.arguments
      : string(call.arguments) + string(piece.arguments)
  }
  return calls
}

function finishOf(choice: Fields): string {
  return string(choice.finish_reason ?? choice.finishReason ?? choice.stop_reason)
}

/** xAI and some other compatible servers count reasoning in the total, and not among the completion's tokens. */
function uncountedReasoning(usage: Fields): number | undefined {
  const reasoning = total(fields(usage.completion_tokens_details).reasoning_tokens)
  const isBeside = total(usage.prompt_tokens, usage.completion_tokens, reasoning) === usage.total_tokens
  return isBeside ? reasoning : undefined
}

/** Only the first choice is read. The SDK of Mistral renames fields to camel case. */
function readChoice(replies: Fields[], choices: Fields[], messages: Fields[]): Reading {
  const usage = fields(latest(replies, 'usage') ?? fields(latest(replies, 'x_groq')).usage)
  const refusal = joined(messages, 'refusal')
  const spoken = messages.map(({ audio }) => fields(audio))
  return {
    model: latest(replies, 'model'),
    text:
      joined(ofType(messages.flatMap(blocksOf), 'text'), 'text') + refusal ||
      joined(spoken, 'transcript') ||
      joined(choices, 'text'),
    reasoning: messages.map(reasoningOf).join(''),
    finish: refusal ? 'refusal' : choices.map(finishOf).findLast(Boolean),
    inputTokens: total(usage.prompt_tokens ?? usage.promptTokens),
    outputTokens: total(usage.completion_tokens ?? usage.completionTokens, uncountedReasoning(usage)),
  }
}

const isFirst = (choice: Fields): boolean => (choice.index ?? 0) === 0

const replies: ReplyReader = {
  provider: 'openai',
  read(reply) {
    if (!Array.isArray(reply.choices)) return undefined
    const choices = objects(reply.choices)
    const choice = choices.find(isFirst) ?? choices[0] ?? {}
    const message = fields(choice.message)
    const known =
      /^(?:chat\.|text_)completion$/.test(string(reply.object)) ||
      ['content', 'tool_calls', 'role'].some((key) => key in message) ||
      ('text' in choice && 'finish_reason' in choice)
    if (!known) return undefined
    return { ...readChoice([reply], [choice], [message]), toolCalls: callsIn(message).map(callOf) }
  },
  readStream({ events, done, asked }) {
    if (!events.some((event) => Array.isArray(event.choices))) return undefined
    const all = events.flatMap((event) => objects(event.choices))
    const choices = all.filter(isFirst)
    // Mistral's models on Bedrock call each delta `message`, and the finish reason `stop_reason`.
    const hasDeltas = choices.some((choice) => isObject(choice.delta))
    const deltas = choices.map((choice) => fields(hasDeltas ? choice.delta : choice.message))
    const reading = readChoice(events, choices, deltas)
    // Not every server sends `[DONE]`. Without it, all that was asked for must have come.
    const finished = new Set(all.filter(finishOf).map((choice) => choice.index))
    const owesUsage = fields(asked.stream_options).include_usage && reading.outputTokens === undefined
    const complete = done || (finished.size >= (total(asked.n) ?? 1) && !owesUsage)
    return { ...reading, toolCalls: assembleCalls(deltas), complete }
  },
}

/** Mistral's SDK drops the fields that its API does not have, at whatever address it is used. */
function isMistral({ url, headers }: RecordedRequest): boolean {
  return providerAt(new URL(url)) === 'mistral' || /mistral/i.test(headers?.['user-agent'] ?? '')
}

/** A request with `functions` is from before `tools`, and takes one call without an id. */
function hasFunctions({ json }: RecordedRequest): boolean {
  return fields(json).functions !== undefined && fields(json).tools === undefined
}

function finishWordOf({ finishWord, finishReason, text }: MadeUpAnswer, request: RecordedRequest): string {
  if (finishWord !== undefined) return finishWord
  // A model's refusal has a field of its own. One without words is the work of a content filter.
  if (finishReason === 'refusal') return text === '' ? 'content_filter' : 'stop'
  return finishReason === 'tool_calls' && hasFunctions(request) ? 'function_call' : finishReason
}

function usageOf({ usage: { inputTokens, outputTokens } }: MadeUpAnswer): object {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  }
}

/** A request with `n` gets the same answer that many times. */
function replyOf(
  { id, created, model }: MadeUpAnswer,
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

function streamOf(answer: MadeUpAnswer, request: RecordedRequest, chunks: Fields[]): Stream {
  const [last, usage] = [chunks.at(-1), usageOf(answer)]
  const all = isMistral(request) ? chunks.with(-1, { ...last, usage }) : [...chunks]
  if (fields(fields(request.json).stream_options).include_usage) all.push({ ...last, choices: [], usage })
  return { framing: 'sse', events: [...all.map(unnamedEvent), { data: '[DONE]' }] }
}

/** Compatible servers name the field in two ways, and each one's clients read only its own. */
function reasoningFields(reasoning: string, text: string, request: RecordedRequest): object {
  if (!isMistral(request)) return { reasoning_content: reasoning, reasoning }
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] }
  return { content: [thinking, ...ifSaid(text, () => ({ type: 'text', text }))] }
}

function callsOf(calls: Fields[], request: RecordedRequest): object {
  if (calls.length === 0) return {}
  return hasFunctions(request) ? { function_call: calls[0]?.function } : { tool_calls: calls }
}

function callDeltas({ toolCalls }: MadeUpAnswer, request: RecordedRequest): object[] {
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
      ...(reasoning && reasoningFields(reasoning, refuses ? '' : text, request)),
      ...callsOf(calls, request),
    }
    const choice = { message, finish_reason: finishWordOf(answer, request), logprobs: null }
    return { ...replyOf(answer, request, 'chat.completion', choice), usage: usageOf(answer) }
  },
  streamed(answer, request) {
    if (!asksForStream(request)) return undefined
    const chunk = (delta: object, finish_reason: string | null = null): Fields =>
      replyOf(answer, request, 'chat.completion.chunk', { delta, finish_reason })
    const key = answer.finishReason === 'refusal' ? 'refusal' : 'content'
    const deltas = [
      { role: 'assistant' },
      ...piecesOf(answer.reasoning).map((piece) => reasoningFields(piece, '', request)),
      ...piecesOf(answer.text).map((piece) => ({ [key]: piece })),
      ...callDeltas(answer, request),
    ]
    return streamOf(answer, request, [
      ...deltas.map((delta) => chunk(delta)),
      chunk({}, finishWordOf(answer, request)),
    ])
  },
}

function completionOf(answer: MadeUpAnswer, request: RecordedRequest, text: string, isLast: boolean): Fields {
  const finish = answer.finishReason === 'refusal' ? 'content_filter' : answer.finishReason
  return replyOf(answer, request, 'text_completion', {
    text,
    finish_reason: isLast ? finish : null,
    logprobs: null,
  })
}

/** The older text completions. */
const openaiTextWriter: Writer = {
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

export const openaiChat: Protocol = { routes, requests: [requests], replies, writers: [openaiChatWriter] }

export const openaiCompletions: Protocol = { routes: [], writers: [openaiTextWriter] }
