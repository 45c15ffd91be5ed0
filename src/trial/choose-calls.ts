import { LlmhError } from '../base/errors.ts'
import { isObject } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { chooseModel, type ModelOptions, namedModel } from '../models/choose-model.ts'
import { makerOf, seemsPrefixed, splitName, unknownProvider } from '../models/model-name.ts'
import type { Model, ModelChoice, SdkClient } from '../models/model.ts'
import type { Candidate } from '../models/translate/candidate.ts'
import { familyOf } from '../providers/protocols.ts'
import { providerAt } from '../providers/provider-table.ts'

/** The model that a call asks for, and the family of its protocol. */
export interface Asked {
  model: string
  family: string
  /** Whose own host it goes to, if anyone's. */
  provider?: string
}

/** What a call must ask for to be tried. */
export type Choice = Partial<Omit<Asked, 'provider'>>

export function askedOf(model: string, url: URL): Asked {
  return { model, family: familyOf(url), provider: providerAt(url) }
}

export function isChosen(asked: Asked, { model = asked.model, family = asked.family }: Choice): boolean {
  return asked.model === model && asked.family === family
}

export function modelsOf(calls: readonly Asked[]): string[] {
  return [...new Set(calls.map(({ model }) => model))]
}

/** The calls that suit `model`: those recorded from the model `from`, and else those of its `provider`'s protocol. */
function chooseCalls(
  recorded: readonly Asked[],
  model?: string,
  from?: string,
  provider = makerOf(model ?? ''),
): Choice {
  const models = printable(modelsOf(recorded).join(', '))
  if (from !== undefined) {
    if (recorded.some((call) => call.model === from)) return { model: from }
    throw new LlmhError(
      'LLMH_NOTHING_TO_TRY',
      `No call was recorded from "${printable(from)}". Give --from one of: ${models}.`,
    )
  }
  if (model === undefined) return {}
  const families = [...new Set(recorded.map(({ family }) => family))]
  const family = families.length === 1 ? families[0] : provider
  if (family !== undefined && families.includes(family)) return { family }
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `The cassettes use several protocols. Say which model "${printable(model)}" replaces, with --from and one of: ${models}.`,
  )
}

export interface CandidateOptions extends Pick<ModelOptions, 'module' | 'baseUrl'> {
  /**
   * Another name at the same provider, `'provider:model'`, an AI SDK model, an SDK's client or a function.
   * Default: each call keeps its model, to see whether that has changed.
   */
  model?: ModelChoice | { client: SdkClient; model?: string }
  /** Only the calls that were recorded from this model. Default: all of one protocol. */
  from?: string
}

export interface Swap {
  choice: Choice
  /** The name that the chosen calls then ask for. */
  model?: string
  /** Given where they have to be translated for it. */
  translatedFor?: Model
}

/** A gateway or a mock has no host to go by, but its models' names tell whose they are. */
const providerOf = ({ model, provider }: Asked): string | undefined => provider ?? makerOf(model)

function checkBareName(model: string, calls: readonly Asked[]): void {
  if (
    seemsPrefixed(model) &&
    !calls.some(
      (call) => call.family === 'ollama' || /^[\w.-]+:/.test(call.model) || call.provider === 'ollama',
    )
  )
    throw unknownProvider('The model', model)
  const [maker, own] = [makerOf(model), providerOf(calls[0]!)]
  const isForeign = (call: Asked): boolean =>
    ['openai', 'anthropic', 'gemini', 'mistral'].includes(providerOf(call) ?? '') &&
    providerOf(call) !== maker
  if (maker === undefined || !calls.every(isForeign)) return
  const gateway =
    calls[0]!.provider === undefined ? ` If your own server has that model, name ${own}:${model}.` : ''
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    printable(
      `${model} is a model of ${maker}, and the tests ask ${own}. Nothing was sent. To have their calls translated, name ${maker}:${model}.${gateway}`,
    ),
  )
}

/** Which of the recorded calls go to the model under trial, and how. It loads a module, and sends nothing. */
export async function chooseSwap(recorded: readonly Asked[], options: CandidateOptions): Promise<Swap> {
  const { model: given, module, baseUrl, from } = options
  const named = typeof given === 'string' && module === undefined ? splitName(given) : undefined
  if (module === undefined && named === undefined && (given === undefined || typeof given === 'string')) {
    const choice = chooseCalls(recorded, given, from)
    if (given !== undefined)
      checkBareName(
        given,
        recorded.filter((call) => isChosen(call, choice)),
      )
    return { choice, model: given }
  }
  const own =
    isObject(given) && 'client' in given ? { caller: given.client, model: given.model } : { model: given }
  const model = chooseModel({ ...(own as ModelOptions), module, baseUrl })
  if (module !== undefined) {
    const connection = await model.connect()
    model.connect = async () => connection
  }
  const choice = chooseCalls(recorded, model.name, from, model.provider)
  const isElsewhere = (): boolean =>
    named !== undefined && model.url !== namedModel(model.provider, model.name).url
  // The application's key is for its provider, and not for a server that only speaks alike.
  if (recorded.some((call) => (providerOf(call) ?? call.family) === model.provider) && isElsewhere())
    return {
      choice,
      model: model.name,
      translatedFor: namedModel(model.provider, model.name, { baseUrl }, 'compatible'),
    }
  const isAtHome = (call: Asked): boolean =>
    providerOf(call) === model.provider && (call.provider !== undefined || call.family === model.provider)
  // The provider that the tests ask already needs only another name, and nothing is lost on the way.
  const stays =
    named !== undefined &&
    baseUrl === undefined &&
    recorded.every((call) => !isChosen(call, choice) || isAtHome(call))
  return { choice, model: model.name, ...(!stays && { translatedFor: model }) }
}

/** For the report of a trial across providers. */
export function notesOnCarrying(candidate: Candidate | undefined): string[] {
  const notes = [...(candidate?.notes ?? [])].sort()
  return notes.length === 0
    ? []
    : [`Not carried over to ${candidate!.model.name} as it was sent: ${notes.join('; ')}.`]
}
