import { basename } from 'node:path'
import { sleep } from '../base/clock.ts'
import { LlmhError } from '../base/errors.ts'
import type { JsonObject } from '../base/json/json.ts'
import { checkChoice, checkCount } from '../base/check-option.ts'
import { buildRequest, NAMED_PROVIDERS } from '../providers/build-request.ts'
import { billOf } from '../providers/billing/bill.ts'
import type { Output } from '../providers/output.ts'
import { outputOfResult } from '../providers/protocols/ai-sdk.ts'
import { keysOf } from '../providers/provider-table.ts'
import { toOutput } from '../providers/to-output.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { CallError } from './call-error.ts'
import { isAiSdkModel, loadModel } from './load-model.ts'
import type { AiSdkModel, ModelAnswer, Caller, Connection, Creates, Model, ModelChoice } from './model.ts'
import { splitName } from './model-name.ts'

export interface ModelOptions {
  /** Default: the one in `model`, or `custom` where `module` or `caller` is given. */
  provider?: string
  /** A name, `'provider:model'`, an AI SDK model, an SDK's client or a function. Default: a small model of the provider. */
  model?: ModelChoice
  /** Default: the provider's variable, such as `OPENAI_BASE_URL`, and else its own host. */
  baseUrl?: string
  /** The limit on each answer. Default: the provider's own, or 1024 for Anthropic. */
  maxTokens?: number
  /** A JavaScript or TypeScript file that exports an AI SDK model or `getCaller()`. */
  module?: string
  /** In place of a module. `model` is then its name. */
  caller?: Exclude<ModelChoice, string>
}

const DEFAULT_MODELS: Record<string, string> = {
  openai: 'gpt-4o-mini',
  anthropic: 'claude-haiku-4-5',
  ollama: 'llama3.2',
  gemini: 'gemini-3.8-flash',
  mistral: 'mistral-small-latest',
}

function misuse(message: string): LlmhError {
  return new LlmhError('LLMH_BAD_ARGUMENT', message)
}

async function within<Result>(timeoutMs: number | undefined, call: () => Result): Promise<Awaited<Result>> {
  if (timeoutMs === undefined) return await call()
  const ended = new AbortController()
  const late = sleep(timeoutMs, ended.signal).then(() => {
    throw new CallError(
      `The caller gave no answer within ${timeoutMs / 1000} s. Raise --timeout if it needs longer.`,
    )
  })
  return await Promise.race([(async () => call())(), late]).finally(() => ended.abort())
}

function connectFunction(caller: Caller, timeoutMs?: number): Connection {
  return {
    async ask(prompt) {
      const text: unknown = await within(timeoutMs, () => caller(prompt))
      if (typeof text === 'string') return { output: { provider: 'custom', text, toolCalls: [] } }
      throw new CallError(
        `The caller returned ${text === null ? 'null' : typeof text}. Have it return the answer as a string.`,
      )
    },
  }
}

const withBill = (output: Output): ModelAnswer => ({ output, bill: output })

function connectAiSdk(model: AiSdkModel, timeoutMs?: number): Connection {
  return {
    languageModel: async () => model,
    async ask(text, params) {
      const prompt = [{ role: 'user', content: [{ type: 'text', text }] }]
      const result = await within(timeoutMs, () => model.doGenerate({ ...params, prompt } as never))
      return withBill(outputOfResult(model, result))
    },
  }
}

function clientModel(client: unknown, given: string | undefined): Model | undefined {
  const { chat, messages } = Object(client) as { chat?: { completions?: Creates }; messages?: Creates }
  const [provider, api, name, needs] =
    typeof chat?.completions?.create === 'function'
      ? ['openai', chat.completions, given ?? 'gpt-4o-mini', {}]
      : ['anthropic', messages, given ?? 'claude-haiku-4-5-20251001', { max_tokens: 1024 }]
  if (typeof api?.create !== 'function') return undefined
  return {
    provider,
    name,
    connect: async (timeoutMs) => ({
      languageModel: async () => (await import('./language-models.ts')).overClient(provider, name, api),
      async ask(content, params) {
        const body = { model: name, ...needs, ...params, messages: [{ role: 'user', content }] }
        return withBill(toOutput((await within(timeoutMs, () => api.create(body as never))) ?? ''))
      },
    }),
  }
}

/** Nothing for a value that is no model. */
export function ownModel(given: unknown, name?: string): Model | undefined {
  if (isAiSdkModel(given)) {
    const provider = given.provider.split('.')[0]!
    return { provider, name: given.modelId, connect: async (timeoutMs) => connectAiSdk(given, timeoutMs) }
  }
  if (typeof given !== 'function') return clientModel(given, name)
  return {
    provider: 'custom',
    name: name ?? 'caller',
    connect: async (timeoutMs) => connectFunction(given as Caller, timeoutMs),
  }
}

export function moduleModel(file: string, name?: string): Model {
  const model: Model = {
    provider: 'custom',
    name: name ?? basename(file),
    async connect(timeoutMs) {
      const loaded = ownModel(await loadModel(file, name), model.name)!
      // An AI SDK model says what it is, which gives it a price.
      Object.assign(model, { provider: loaded.provider, name: loaded.name })
      return loaded.connect(timeoutMs)
    },
  }
  return model
}

export function namedModel(
  provider: string,
  given: string | undefined,
  { baseUrl, maxTokens }: Pick<ModelOptions, 'baseUrl' | 'maxTokens'> = {},
  /** Whose key it is sent. */
  keyOwner = provider,
): Model {
  const name = given ?? DEFAULT_MODELS[provider]
  if (name === undefined) throw misuse(`Name the model too, as in ${provider}:MODEL.`)
  const requestFor = (prompt: string): RecordedRequest =>
    buildRequest(provider, { model: name, prompt, baseUrl, maxTokens })
  return {
    provider,
    name,
    keyName: Object.keys(keysOf(keyOwner)).join(' or '),
    // A test may set the base URL after it has named its judge.
    get url() {
      return requestFor('').url
    },
    async connect(timeoutMs = 120_000) {
      const { createSender, headersFor } = await import('./sender.ts')
      headersFor(requestFor(''), keyOwner)
      const send = createSender(timeoutMs)
      return {
        languageModel: async () =>
          (await import('./language-models.ts')).byName(provider, name, requestFor('').url, keyOwner),
        async ask(prompt, params) {
          const bare = requestFor(prompt)
          const request = { ...bare, json: { ...(bare.json as JsonObject), ...(params as JsonObject) } }
          const { output, response } = await send(request, keyOwner)
          return { output, bill: billOf(request, response, output) }
        },
      }
    },
  }
}

export function chooseModel(options: ModelOptions): Model {
  const { model, module, baseUrl, maxTokens } = options
  const [name, caller] =
    typeof model === 'string' ? [model, options.caller] : [undefined, model ?? options.caller]
  const isCustom = (module ?? caller) !== undefined
  const split = isCustom || options.provider !== undefined ? undefined : splitName(name ?? '')
  const { provider = isCustom ? 'custom' : split?.provider } = options
  const providers = [...NAMED_PROVIDERS, 'custom']
  if (provider === undefined) throw misuse(`Name the model's --provider: one of ${providers.join(', ')}.`)
  checkChoice('provider', provider, providers)
  if (provider !== 'custom') {
    if (isCustom)
      throw misuse(`A module is for --provider custom, not ${provider}. Leave out one of the two.`)
    if (maxTokens !== undefined) checkCount('maxTokens', maxTokens, 1_000_000)
    return namedModel(provider, split ? split.name : name, options)
  }
  if (!isCustom)
    throw misuse(
      'The custom provider needs --module FILE, a module that exports getCaller() or an AI SDK model.',
    )
  if ((baseUrl ?? maxTokens) !== undefined)
    throw misuse('--base-url and --max-tokens do not reach a custom caller. Set them in its module.')
  const chosen = caller === undefined ? moduleModel(module!, name) : ownModel(caller, name)
  // The value is not shown: a client holds its key.
  if (chosen === undefined) throw misuse(`The model must be ${MODEL_FORMS}.`)
  return chosen
}

export const MODEL_FORMS =
  "'provider:model', an AI SDK model, an OpenAI or Anthropic client, or a function from the prompt to the reply"
