import { codeOf, messageOf } from '../../base/errors.ts'
import { toOutput } from '../../providers/to-output.ts'
import { badArgument, need } from '../arguments.ts'
import { judgeError } from './verdict.ts'

interface Creates {
  create(body: never): PromiseLike<unknown>
}

/** An OpenAI or Anthropic client, or a function from the prompt to the judge's reply. */
type JudgeClient = { chat: { completions: Creates } } | { messages: Creates } | ((prompt: string) => unknown)

export interface JudgeModel {
  client: JudgeClient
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

function sender(where: string, { client, model, params = {} }: JudgeModel): (prompt: string) => unknown {
  need(where, 'params', params, 'an object')
  if (typeof client === 'function') return client
  const { chat, messages } = Object(client) as { chat?: { completions?: Creates }; messages?: Creates }
  const [api, defaults] =
    typeof chat?.completions?.create === 'function'
      ? [chat.completions, { model: model ?? 'gpt-4o-mini' }]
      : [messages, { model: model ?? 'claude-haiku-4-5-20251001', max_tokens: 1024 }]
  if (typeof api?.create !== 'function') {
    // The value is not shown: a client holds its key.
    throw badArgument(
      where,
      'client must be an OpenAI or Anthropic client, or a function from the prompt to the reply.',
    )
  }
  // A wrapper hides which SDK it has, and the default judge must work with any.
  const apiRefuses = api === messages && (model === undefined || asksNewAnthropicApi(client))
  const settings = {
    ...defaults,
    ...(!apiRefuses && takesTemperature(defaults.model, params) && { temperature: 0 }),
    ...params,
  }
  return (content) => api.create({ ...settings, messages: [{ role: 'user', content }] } as never)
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

/** Checks the judge at once. Whatever goes wrong in a call is `LLMH_JUDGE_FAILED`. */
export function asker(where: string, judge: JudgeModel): Ask {
  const send = sender(where, judge)
  return async (prompt) => {
    try {
      return textOf((await send(prompt)) ?? '')
    } catch (error) {
      throw codeOf(error) === 'LLMH_JUDGE_FAILED'
        ? error
        : judgeError(`the call to the judge failed: ${messageOf(error)}`, error)
    }
  }
}
