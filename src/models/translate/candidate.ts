// Answers an application's requests with a model of another provider, in the application's own protocol.
import { randomBytes } from 'node:crypto'
import type { LanguageModelV4CallOptions, SharedV4Warning } from '@ai-sdk/provider'
import { now } from '../../base/clock.ts'
import { messageOf } from '../../base/errors.ts'
import { canonicalJson, type Json } from '../../base/json/json.ts'
import { errorReply } from '../../providers/error-reply.ts'
import { type Fields, fields, objects, ofType, string } from '../../providers/fields.ts'
import type { Output, ToolCall } from '../../providers/output.ts'
import { outputOfResult } from '../../providers/protocols/ai-sdk.ts'
import type { Exchange } from '../../providers/request-readers.ts'
import { writeReply } from '../../providers/write-reply.ts'
import { hideSecrets } from '../../secrets/secrets.ts'
import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'
import { tokensIn } from '../cost.ts'
import type { AiSdkModel, Connection, Model } from '../model.ts'
import { type Carried, carry } from './carry.ts'
import { NotCarried } from './not-carried.ts'

export interface Translated {
  response: RecordedResponse
  /** Why this request says nothing of the candidate. */
  untried?: string
}

type Options = LanguageModelV4CallOptions

/** Without one of these, the candidate has answered another question. */
const DECIDES = /^(?:stopSequences|responseFormat|tools?\b|toolChoice|function tool)/
/** The settings that only tune a model, by the words in which a server refuses them. */
const REFUSABLE: [keyof Options, RegExp][] = [
  ['reasoning', /reasoning|thinking/i],
  ['temperature', /temperature/i],
  ['topP', /top_?p/i],
  ['topK', /top_?k/i],
  ['seed', /seed/i],
  ['frequencyPenalty', /penalt/i],
  ['presencePenalty', /penalt/i],
]

/** AI SDK 5 and 6 have a file's data bare, and other names for a file in a tool's result. */
function forVersion({ specificationVersion: version }: AiSdkModel, options: Options): Options {
  if (version !== 'v2' && version !== 'v3') return options
  const older = (part: Fields, isResult = false): Fields => {
    const [output, { data, url }] = [fields(part.output), fields(part.data)]
    if (output.type === 'content')
      return { ...part, output: { ...output, value: objects(output.value).map((each) => older(each, true)) } }
    if (part.type !== 'file') return part
    const mediaType = part.mediaType === 'image' ? 'image/*' : part.mediaType
    const type = !isResult
      ? 'file'
      : version === 'v2'
        ? 'media'
        : string(mediaType).startsWith('image')
          ? 'image-data'
          : 'file-data'
    return { ...part, type, mediaType, data: data ?? url }
  }
  const prompt = options.prompt.map((message) =>
    message.role === 'system'
      ? message
      : { ...message, content: objects(message.content).map((part) => older(part)) },
  )
  return { ...options, prompt } as Options
}

/** For an effort, the AI SDK would give Gemini 2 a budget that may be more than the limit on its whole reply. */
function withBudget({ options, budget }: Carried, model: string): Options {
  if (budget === undefined || !/gemini-2/.test(model)) return options
  const { reasoning: _effort, providerOptions, ...rest } = options
  return {
    ...rest,
    providerOptions: { ...providerOptions, google: { thinkingConfig: { thinkingBudget: budget } } },
  }
}

/** llmh downloads nothing that a request names. */
async function checkUrls({ supportedUrls }: AiSdkModel, { prompt }: Options): Promise<void> {
  const supported = Object.entries((await supportedUrls) ?? {})
  const parts = prompt.flatMap(({ content }) => objects(content))
  const files = ofType([...parts, ...parts.flatMap(({ output }) => objects(fields(output).value))], 'file')
  for (const { data, mediaType } of files) {
    const { url } = fields(data) as { url?: URL }
    const fits = ([type, patterns]: [string, RegExp[]]): boolean =>
      `${string(mediaType)}/`.startsWith(type.replace(/\*(?:\/\*)?$/, '')) &&
      patterns.some((each) => each.test(url!.href))
    if (url !== undefined && !supported.some(fits))
      throw new NotCarried(`a file at ${url.host}, and this model does not fetch files`)
  }
}

const notCarried = ({ message }: NotCarried, { name }: Model): string =>
  `Its request cannot be carried over to ${name}: it has ${message}.`

/** What shows without asking the model. */
export function whyNotCarried(
  request: RecordedRequest,
  earlier: readonly Exchange[],
  model: Model,
): string | undefined {
  try {
    carry(request, earlier, model.provider)
    return undefined
  } catch (error) {
    if (error instanceof NotCarried) return notCarried(error, model)
    throw error
  }
}

const keyOf = (calls: ToolCall[], withIds: boolean): string =>
  canonicalJson(calls.map(({ id, name, arguments: given }) => [(withIds && id) || null, name, given as Json]))

export class Candidate {
  readonly model: Model
  /** All that it has not been given as the application sent it. */
  readonly notes = new Set<string>()
  readonly #connection: Connection
  readonly #languageModel: AiSdkModel | undefined
  readonly #said = new Map<string, Fields[]>()
  readonly #refused = new Set<keyof Options>()

  private constructor(model: Model, connection: Connection, languageModel?: AiSdkModel) {
    this.model = model
    this.#connection = connection
    this.#languageModel = languageModel
  }

  /** Throws where a key or a package is missing. */
  static async connect(model: Model): Promise<Candidate> {
    const connection = await model.connect()
    return new Candidate(model, connection, await connection.languageModel?.())
  }

  /** `earlier` are the calls before this one, in which a conversation that the provider holds is found. */
  async answer(
    request: RecordedRequest,
    earlier: readonly Exchange[],
    signal?: AbortSignal,
  ): Promise<Translated> {
    try {
      const carried = carry(request, earlier, this.model.provider, (calls) =>
        calls.length === 0
          ? undefined
          : (this.#said.get(keyOf(calls, true)) ?? this.#said.get(keyOf(calls, false))),
      )
      for (const note of carried.notes) this.notes.add(note)
      return { response: this.#write(request, carried, await this.#ask(carried, signal)) }
    } catch (error) {
      signal?.throwIfAborted()
      return this.#failure(request, error)
    }
  }

  async #ask(carried: Carried, abortSignal?: AbortSignal): Promise<Output> {
    const options = withBudget(carried, this.model.name)
    const model = this.#languageModel
    if (model === undefined) return this.#askFunction(options)
    await checkUrls(model, options)
    const sent: Options = Object.fromEntries(
      Object.entries(options).filter(([name]) => !this.#refused.has(name as keyof Options)),
    ) as Options
    let result: Fields
    try {
      result = fields(await model.doGenerate({ ...forVersion(model, sent), abortSignal } as never))
    } catch (error) {
      const isRefusal = [400, 422].includes(fields(error).statusCode as number)
      const named = REFUSABLE.filter(
        ([name, words]) => isRefusal && name in sent && words.test(messageOf(error)),
      )
      if (named.length === 0) throw error
      for (const [name] of named) {
        this.notes.add(name)
        this.#refused.add(name)
      }
      return this.#ask(carried, abortSignal)
    }
    if (sent.reasoning !== undefined && model.specificationVersion < 'v4') this.notes.add('reasoning')
    for (const warning of (result.warnings ?? []) as (SharedV4Warning | Fields)[]) {
      const { type, feature, setting, message } = warning as Fields
      const what = string(feature ?? setting ?? message) || 'tools'
      if (string(type).startsWith('unsupported') && DECIDES.test(what))
        throw new NotCarried(`the setting ${what}, which this model lacks`)
      if (string(type).startsWith('unsupported')) this.notes.add(what)
    }
    const output = outputOfResult(model, result)
    for (const withIds of output.toolCalls.length > 0 ? [true, false] : [])
      this.#said.set(keyOf(output.toolCalls, withIds), objects(result.content))
    return output
  }

  async #askFunction({
    prompt,
    tools,
    responseFormat,
    stopSequences,
    providerOptions: _own,
    ...rest
  }: Options): Promise<Output> {
    const parts = objects(prompt[0]?.content)
    if (
      prompt.length > 1 ||
      (tools ?? responseFormat ?? stopSequences) ||
      parts.some(({ type }) => type !== 'text')
    )
      throw new NotCarried(
        'more than one plain prompt, which is all that a function takes. Give an AI SDK model',
      )
    for (const name of Object.keys(rest)) this.notes.add(name)
    return (await this.#connection.ask(parts.map(({ text }) => string(text)).join('\n'))).output
  }

  #write(
    request: RecordedRequest,
    { takesThinking, takesSeveralCalls }: Carried,
    output: Output,
  ): RecordedResponse {
    const { text, toolCalls, finishReason = 'stop', usage } = output
    if (!takesSeveralCalls && toolCalls.length > 1)
      throw new NotCarried('a limit of one tool call at a time, which this model does not keep to')
    return writeReply(request, {
      id: `${/\/responses/.test(request.url) ? 'resp' : 'msg'}_llmh${randomBytes(12).toString('hex')}`,
      model: output.model ?? this.model.name,
      created: Math.floor(now() / 1000),
      text,
      // An application that asks for none may take the first block for the answer.
      reasoning: takesThinking ? output.reasoning : undefined,
      toolCalls,
      finishReason: finishReason === 'error' || finishReason === 'other' ? 'stop' : finishReason,
      usage: usage ?? { inputTokens: tokensIn(request.json), outputTokens: tokensIn([text, ...toolCalls]) },
    })!
  }

  #failure(request: RecordedRequest, error: unknown): Translated {
    const { statusCode, responseHeaders, name } = fields(error) as {
      statusCode?: number
      responseHeaders?: Record<string, string>
      name?: string
    }
    const said = hideSecrets(messageOf(error)).replace(/\.?\s*$/, '.')
    // A request that llmh has written is no fault of the model's.
    const untried =
      error instanceof NotCarried
        ? notCarried(error, this.model)
        : [400, 413, 422].includes(statusCode ?? 0) ||
            /Unsupported|InvalidPrompt|InvalidArgument/.test(name ?? '')
          ? `${this.model.name} cannot be given its request: ${said}`
          : undefined
    const status = untried ? 400 : (statusCode ?? 0) >= 400 ? statusCode! : 502
    const { keyName } = this.model
    const hint = keyName && [401, 403].includes(status) ? ` Its key is taken from ${keyName} alone.` : ''
    const response = errorReply(
      request,
      status,
      untried ?? `${this.model.provider}:${this.model.name}: ${said}${hint}`,
    )
    const wait = responseHeaders?.['retry-after']
    return {
      response: { ...response, headers: { ...response.headers, ...(wait && { 'retry-after': wait }) } },
      untried,
    }
  }
}
