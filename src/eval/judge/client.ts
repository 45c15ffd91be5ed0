import { codeOf, messageOf } from '../../base/errors.ts'
import { MODEL_FORMS, namedModel, ownModel } from '../../models/choose-model.ts'
import { isAiSdkModel } from '../../models/load-model.ts'
import { splitName, unknownProvider } from '../../models/model-name.ts'
import type { Model, ModelAnswer, ModelChoice } from '../../models/model.ts'
import { toOutput } from '../../providers/to-output.ts'
import { badArgument, need } from '../arguments.ts'
import { judgeError } from './verdict.ts'

export interface JudgeModel {
  /** `'provider:model'`, an AI SDK model, an OpenAI or Anthropic client, or a function from the prompt to the reply. */
  client: ModelChoice | ((prompt: string) => unknown)
  /** Default `gpt-4o-mini` or `claude-haiku-4-5-20251001`, by the client. */
  model?: string
  /** More fields for the request, such as `max_tokens`. Default: none. */
  params?: Record<string, unknown>
}

/** Puts a prompt to the judge, and gives the text of its reply. */
export type Ask = (prompt: string) => Promise<string>

// These models refuse a request that sets the temperature.
const FIXED_TEMPERATURE =
  /(?:^|[/.:])(?:o\d|gpt-[5-9]|gpt-4o(?:-mini)?-search)|claude-[a-z]+-(?:4[-.][7-9]|[5-9])(?!\d)/

function takesTemperature(model: string, { thinking }: { thinking?: { type?: string } }): boolean {
  // So does any Claude that is told to think.
  return !FIXED_TEMPERATURE.test(model) && (thinking?.type ?? 'disabled') === 'disabled'
}

/** From 1.0 on, Anthropic's SDK asks for a version of the API that has no temperature, whatever the model. */
function asksNewAnthropicApi(client: object): boolean {
  const { getUserAgent } = client as { getUserAgent?: () => string }
  return typeof getUserAgent === 'function' && /\/JS [1-9]/.test(getUserAgent.call(client))
}

function textOf(reply: unknown): string {
  if (typeof reply === 'string') return reply
  // A function may hand back the verdict already parsed.
  if (['score', 'winner'].some((key) => Object.hasOwn(Object(reply) as object, key)))
    return JSON.stringify(reply)
  const { text, finishReason } = toOutput(reply)
  // What it had written by then may be a draft.
  if (finishReason === 'length')
    throw judgeError("its reply was cut off at the token limit. Raise the limit in the judge's `params`.")
  return text
}

function modelOfJudge(where: string, { client, model }: JudgeModel): Model {
  if (typeof client === 'string') {
    const named = splitName(client)
    if (named === undefined) throw unknownProvider(`${where}: the client`, client)
    return namedModel(named.provider, named.name ?? model)
  }
  const own =
    typeof client === 'function' ? async (prompt: string) => textOf((await client(prompt)) ?? '') : client
  const chosen = ownModel(own, model)
  // The value is not shown: a client holds its key.
  if (chosen === undefined) throw badArgument(where, `client must be ${MODEL_FORMS}.`)
  return chosen
}

/** A judge is asked at temperature 0 wherever that is sure to be taken. */
function paramsOf(
  { client, model, params = {} }: JudgeModel,
  { provider, name }: Model,
): Record<string, unknown> {
  const isSdk = typeof client === 'object' && !isAiSdkModel(client)
  // A wrapper hides which SDK it has, and the default judge must work with any.
  const isTaken =
    provider === 'anthropic'
      ? isSdk && model !== undefined && !asksNewAnthropicApi(client)
      : !['gemini', 'google', 'ollama'].includes(provider)
  return { ...(isTaken && takesTemperature(name, params) && { temperature: 0 }), ...params }
}

/** Checks the judge at once. Whatever goes wrong in a call is `LLMH_JUDGE_FAILED`. */
export function judgeModel(where: string, judge: JudgeModel): Model {
  need(where, 'params', judge.params ?? {}, 'an object')
  const model = modelOfJudge(where, judge)
  const foreign =
    isAiSdkModel(judge.client) && Object.keys(judge.params ?? {}).find((name) => name.includes('_'))
  if (foreign)
    throw badArgument(
      where,
      `an AI SDK model would ignore params.${foreign}. Use its own names, such as maxOutputTokens.`,
    )
  const params = paramsOf(judge, model)
  async function ask(prompt: string): Promise<ModelAnswer> {
    try {
      const answer = await (await model.connect()).ask(prompt, params)
      return { ...answer, output: { ...answer.output, text: textOf(answer.output) } }
    } catch (error) {
      throw codeOf(error) === 'LLMH_JUDGE_FAILED'
        ? error
        : judgeError(`the call to the judge failed: ${messageOf(error)}`, error)
    }
  }
  return { provider: model.provider, name: model.name, connect: async () => ({ ask }) }
}

export function asker(where: string, judge: JudgeModel): Ask {
  const model = judgeModel(where, judge)
  return async (prompt) => (await (await model.connect()).ask(prompt)).output.text
}
