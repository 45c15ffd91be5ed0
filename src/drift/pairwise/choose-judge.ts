import { existsSync } from 'node:fs'
import { LlmhError } from '../../base/errors.ts'
import { isFilledText, isObject } from '../../base/json/json.ts'
import { needOptions } from '../../eval/arguments.ts'
import { type JudgeModel, judgeModel } from '../../eval/judge/client.ts'
import { isAiSdkModel } from '../../models/load-model.ts'
import { splitName, unknownProvider } from '../../models/model-name.ts'
import type { Connection, Model, ModelChoice, SdkClient } from '../../models/model.ts'
import { checkOption } from '../../base/check-option.ts'
import { type CallOptions, type CallLimits, limitsOf } from '../run/call-each.ts'
import { moduleModel, namedModel } from '../../models/choose-model.ts'

export interface JudgeOptions extends CallOptions {
  /**
   * A model that says which answer is better: `provider`, `provider:model`, a module, an AI SDK model, a
   * function, or `{ client, model?, params? }` as for `judgePair`. Default: none.
   */
  judge?: Exclude<ModelChoice, SdkClient> | JudgeModel
  /** What makes one answer better. Default: that it follows the instructions, is correct and helps. */
  rubric?: string
  /** Called before the first pair is judged, and after each. Default: none. */
  onJudged?: (done: number, total: number) => void
}

export interface Judge extends Pick<JudgeOptions, 'onJudged'> {
  name: string
  model: Model
  rubric: string
  policy: CallLimits
  /** Tells this judge from all others. A function or a module could do anything, and has none. */
  identity?: string
  /** Throws where a key is missing. */
  connect: () => Promise<Pick<Connection, 'ask'>>
}

const DEFAULT_RUBRIC =
  'The better answer does exactly what the question asks, is correct, and is of more use to the one who asked.'

function modelOf(given: NonNullable<JudgeOptions['judge']>): Model {
  if (typeof given === 'string') {
    const named = splitName(given)
    if (named !== undefined) return namedModel(named.provider, named.name)
    if (/\.[cm]?[jt]sx?$/i.test(given) && existsSync(given)) return moduleModel(given)
    throw unknownProvider('The judge', given)
  }
  const own = (isAiSdkModel(given) || typeof given === 'function' ? { client: given } : given) as JudgeModel
  // The value is not shown: a client that is passed bare holds its key.
  if (!isObject(own as unknown) || own.client === undefined) {
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      "judge must be a name such as 'openai:gpt-4o', an AI SDK model, or { client, model } with an SDK's client or a function.",
    )
  }
  needOptions('judge', own, ['client', 'model', 'params'])
  return judgeModel('judge', own)
}

/** The judge that the options name, checked. Nothing is loaded or sent yet. */
export function chooseJudge(options: JudgeOptions & { judgeAll?: boolean }): Judge | undefined {
  const { judge, rubric = DEFAULT_RUBRIC, onJudged } = options
  if (judge === undefined) {
    if (options.rubric === undefined && !options.judgeAll) return undefined
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      `${options.judgeAll ? '--judge-all' : 'A rubric'} needs a judge. Name one, such as --judge openai:gpt-4o.`,
    )
  }
  checkOption('rubric', rubric, isFilledText(rubric), 'a text that says what makes an answer better')
  const policy = limitsOf(options)
  const model = modelOf(judge)
  let connection: Promise<Connection> | undefined
  return {
    name: model.name === 'caller' ? 'your client' : model.name,
    model,
    identity: model.url && `${model.name} ${model.url}`,
    connect: () => (connection ??= model.connect(policy.timeoutMs)),
    rubric,
    policy,
    onJudged,
  }
}
