import { createHash } from 'node:crypto'
import { isObject, type Json, stringifyJson, tryParseJson } from '../../base/json/json.ts'
import { show } from '../../base/schema.ts'
import { sha256 } from '../../base/sha256.ts'
import { printable } from '../../base/terminal/printable.ts'
import { fields } from '../../providers/fields.ts'
import { modelOf } from '../../providers/model.ts'
import type { Input, Output } from '../../providers/output.ts'
import { readOutput } from '../../providers/read-reply.ts'
import { readInput } from '../../providers/read-request.ts'
import { registeredProviderOf } from '../../providers/registry.ts'
import { demandsOf } from '../../providers/reply-demands.ts'
import { outputOf } from '../../providers/reply-reader.ts'
import { endpointOf } from '../../providers/request-identity.ts'
import { type Exchange, readRequest, replyIdOf } from '../../providers/request-readers.ts'
import { embeddingWriterFor } from '../../providers/write-embeddings.ts'
import { goodReply, writeReply, writerFor } from '../../providers/write-reply.ts'
import type { MadeUpAnswer } from '../../providers/writer.ts'
import { wordsOf } from '../../text/words.ts'
import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'
import { spellOut } from './auto.ts'
import { refusalOf } from './refused-conversation.ts'
import { badScript, MOST_DIMENSIONS, type Said, type Script } from './script.ts'

const PLACES_PER_WORD = 16
/** The share of a vector that depends on the whole text, so that no two texts get the same one. */
const NOISE = 0.1

/** A vector store refuses vectors of another size than the real model's. */
const SIZES: [model: RegExp, size: number][] = [
  [/embedding-3-large|gemini-embedding|nova.*embed/, 3072],
  [/minilm|embed-\w+-light-v3|(?:bge|e5)-small/i, 384],
  [/text-(?:multilingual-)?embedding-00|nomic-embed|embeddinggemma|(?:bge|e5)-base/, 768],
  [/mistral-embed|embed-\w+-v3|titan-embed-(?:text-v2|image)|voyage|mxbai|bge-|e5-large/, 1024],
]

function usualSize(model: string): number {
  return SIZES.find(([pattern]) => pattern.test(model))?.[1] ?? 1536
}

function bytesOf(text: string, outputLength: number): Buffer {
  return createHash('shake128', { outputLength }).update(text).digest()
}

function unit(vector: number[]): number[] {
  const length = Math.sqrt(vector.reduce((sum, each) => sum + each * each, 0)) || 1
  return vector.map((each) => each / length)
}

/** A vector of length 1 that depends on the input alone. Texts that share words lie near each other. */
function vectorOf(input: unknown, size: number): number[] {
  const text = typeof input === 'string' ? input : stringifyJson(input ?? null)
  const sums = new Float64Array(size)
  for (const word of new Set(wordsOf(text))) {
    const bytes = bytesOf(word, PLACES_PER_WORD * 4)
    for (let at = 0; at < bytes.length; at += 4) {
      sums[bytes.readUIntLE(at, 3) % size]! += bytes.readInt8(at + 3) < 0 ? -1 : 1
    }
  }
  const noise = unit(Array.from(bytesOf(`text:${text}`, size), (byte) => byte - 127.5))
  // In 32 bits, base64 and JSON carry the same numbers.
  return unit(unit([...sums]).map((each, at) => each + NOISE * noise[at]!)).map(Math.fround)
}

/** The first part of a reply that did not come through. */
function lostPart(meant: Output, read: Output, hasOwnIds: boolean): string | undefined {
  const differ = (part: (output: Output) => unknown): boolean =>
    stringifyJson(part(meant)) !== stringifyJson(part(read))
  const calls = (key: 'name' | 'arguments' | 'id') => (output: Output) =>
    output.toolCalls.map((call) => call[key])
  const withRefusal = meant.finishReason === 'refusal' ? ' beside a refusal' : ''
  if (differ(calls('name')))
    return read.toolCalls.length > 0 ? 'parallel "toolCalls"' : `"toolCalls"${withRefusal}`
  if (differ(calls('arguments'))) return '"arguments" that are not a JSON object'
  if (hasOwnIds && differ(calls('id'))) return 'the "id" of a tool call'
  if (differ((output) => output.text)) return `"text"${withRefusal}`
  if (differ((output) => output.reasoning)) return `"reasoning"${withRefusal}`
  return differ((output) => output.finishReason)
    ? `the "finishReason" ${show(meant.finishReason)} on this reply`
    : undefined
}

/** A protocol drops what it has no place for. Reading the reply back finds that, whatever the protocol. */
function writeExactly(
  request: RecordedRequest,
  answer: MadeUpAnswer,
  place: string,
  hasOwnIds: boolean,
): RecordedResponse {
  const call = `${request.method} ${endpointOf(request.url)}`
  const response = writeReply(request, answer)
  if (response === undefined) {
    throw badScript(
      `llmh cannot write ${place} in the protocol of ${call}. Answer that call with server.use(), or record it`,
    )
  }
  const meant = outputOf('', { ...answer, finish: answer.finishReason })
  const lost = lostPart(meant, readOutput(request, response), hasOwnIds)
  if (lost === undefined) return response
  throw badScript(
    `${place} does not fit ${call}: that protocol cannot express ${lost}. Take it out of the reply, or call another API`,
  )
}

// A fixed time, so that a reply is the same on every run.
const CREATED = Date.UTC(2025, 0, 1) / 1000

function tokensIn(...parts: unknown[]): number {
  const texts = parts.map((part = '') => (typeof part === 'string' ? part : stringifyJson(part)))
  return Math.ceil(texts.join('').length / 4)
}

function usageOf(
  { usage, text, reasoning, toolCalls = [] }: Said,
  { system, messages, tools }: Input,
): MadeUpAnswer['usage'] {
  const sent = messages.flatMap((message) => [message.text, message.toolCalls])
  return {
    inputTokens: usage?.inputTokens ?? tokensIn(system, ...tools, ...sent),
    outputTokens: usage?.outputTokens ?? tokensIn(text, reasoning, ...toolCalls),
  }
}

/** Some protocols carry arguments only as an object. */
function argumentsOf(given: unknown = {}): unknown {
  const parsed = typeof given === 'string' ? tryParseJson(given) : undefined
  return isObject(parsed) ? parsed : given
}

function embeddingsFor(request: RecordedRequest, scripts: Script[]): RecordedResponse | undefined {
  const writer = embeddingWriterFor(request)
  const options = scripts.find((script) => script.embeddings)?.embeddings
  if (writer === undefined || options === undefined) return undefined
  const body = fields(request.json)
  const model = modelOf(request) ?? request.headers?.['ai-model-id'] ?? ''
  const { inputs, dimensions } = writer.read(body)
  const size = Number(dimensions ?? options.dimensions ?? usualSize(model))
  if (!Number.isInteger(size) || size < 1 || size > MOST_DIMENSIONS) {
    throw badScript(
      `the request asks for vectors of ${show(dimensions)} dimensions. Ask for 1 to ${MOST_DIMENSIONS}`,
    )
  }
  const vectors = inputs.map((input) => vectorOf(input, size))
  return goodReply({ json: writer.write({ model, vectors, tokens: tokensIn(...inputs) }, body) as Json })
}

/** Plays the model for one test. */
export class ScriptedModel {
  readonly #idPrefix: string
  /** By the id of a tool call or a reply, the tools called up to then. A conversation kept by the provider sends only that id. */
  readonly #called = new Map<string | undefined, string[]>()
  /** The calls of threads, before scrubbing. */
  readonly #threads: Exchange[] = []
  /** The ids of the tool calls that came with thinking. */
  readonly #thoughtful = new Set<string>()
  /** For conversations that it has answered, and that a provider would not. */
  readonly warnings = new Set<string>()
  #replies = 0
  #toolCalls = 0

  /** Frameworks replace a message that has the id of an older one, so ids differ from test to test. */
  constructor(testName: string) {
    this.#idPrefix = `llmh_${sha256(testName).slice(0, 8)}`
  }

  /** The reply of the first of `scripts` that has one. `earlier` gives the test's calls, of which some may be recorded. */
  async reply(
    request: RecordedRequest,
    scripts: Script[],
    earlier: () => Exchange[],
  ): Promise<RecordedResponse | undefined> {
    const embeddings = embeddingsFor(request, scripts)
    if (embeddings !== undefined) return embeddings
    const isChat = writerFor(request) ?? registeredProviderOf(new URL(request.url))
    const input = isChat && readInput(request, () => [...earlier(), ...this.#threads])
    if (input === undefined) return undefined
    for (const script of scripts) {
      const picked = await script.pick(input)
      if (picked === undefined) continue
      const called = this.#calledIn(input, readRequest(request)?.previousReply)
      const said = await spellOut(picked.said, { input, demands: demandsOf(request), called }, picked.place)
      const answer = this.#answerOf(said, input)
      const names = [...called, ...answer.toolCalls.map(({ name }) => name)]
      const response = writeExactly(
        request,
        answer,
        picked.place,
        said.toolCalls?.some(({ id }) => id !== undefined) ?? false,
      )
      for (const id of [replyIdOf({ request, response }), ...answer.toolCalls.map((call) => call.id)])
        if (id !== undefined) this.#called.set(id, names)
      const why = refusalOf(request, this.#thoughtful)
      if (why !== undefined)
        this.warnings.add(
          `mockLLM has answered a request that the provider would refuse: ${printable(why)}. Mend how the application builds its conversation.`,
        )
      for (const { id } of answer.reasoning ? answer.toolCalls : []) this.#thoughtful.add(id!)
      if (fields(request.json).thread) this.#threads.push({ request, response })
      return response
    }
    return undefined
  }

  #calledIn({ messages }: Input, previousReply: string | undefined): string[] {
    const names = messages.flatMap(({ toolCalls = [], toolCallId }) => [
      ...toolCalls.map(({ name }) => name),
      ...(this.#called.get(toolCallId) ?? []),
    ])
    return [...new Set([...(this.#called.get(previousReply) ?? []), ...names])]
  }

  #answerOf(said: Said, input: Input): MadeUpAnswer {
    const toolCalls = (said.toolCalls ?? []).map((call) => ({
      // Mistral takes only ids of nine letters and digits, should a later turn go live.
      id: call.id ?? `call${String(++this.#toolCalls).padStart(5, '0')}`,
      name: call.name,
      arguments: argumentsOf(call.arguments),
    }))
    return {
      id: `${this.#idPrefix}_${++this.#replies}`,
      model: input.model ?? 'scripted',
      created: CREATED,
      text: said.text ?? '',
      reasoning: said.reasoning,
      toolCalls,
      finishReason: said.finishReason ?? (toolCalls.length > 0 ? 'tool_calls' : 'stop'),
      usage: usageOf(said, input),
    }
  }
}
