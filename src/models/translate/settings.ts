// A request's settings, under the names of the AI SDK. Each is carried over, left out with a note, or refused.
import type { LanguageModelV4CallOptions } from '@ai-sdk/provider'
import { isObject } from '../../base/json/json.ts'
import { type Fields, fields } from '../../providers/fields.ts'
import { NotCarried } from './not-carried.ts'

type Options = Omit<LanguageModelV4CallOptions, 'prompt'>

export interface CarriedSettings {
  options: Options
  /** The application reads thinking, or at least is ready for it. */
  takesThinking: boolean
  /** What stands beside the schema of the answer. */
  format: Fields
  budget?: number
  notes: string[]
}

// Names are compared in lower case and without underscores. A group's members have its name before theirs.
const CARRIED: [keyof Options, RegExp][] = [
  ['maxOutputTokens', /^(?:max(?:output|completion|new)?tokens|maxtokencount|numpredict)$/],
  ['temperature', /^temperature$/],
  ['topP', /^(?:top)?p$/],
  ['topK', /^(?:top)?k$/],
  ['seed', /^(?:random)?seed$/],
  ['frequencyPenalty', /^frequencypenalty$/],
  ['presencePenalty', /^presencepenalty$/],
]
const GROUP = /^(?:text|outputconfig|reasoning|thinking|thinkingconfig)$/
const OPEN_GROUP = /^(?:additionalmodelrequestfields)$/
const EFFORT =
  /^(?:reasoning\.?effort|reasoning|outputconfig\.effort|(?:thinkingconfig\.)?thinkinglevel|think)$/
const BUDGET =
  /^(?:thinking\.(?:budgettokens|tokenbudget)|thinkingconfig\.thinkingbudget|reasoning\.maxtokens)$/
const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']
/** These are read with the tools, the format or the history, or say only how a call is sent, kept and billed. */
const ELSEWHERE =
  /^(?:toolchoice|functioncall(?:ingconfig)?|paralleltoolcalls|responseformat|responsemimetype|format|outputformat|(?:text|outputconfig)\.(?:text)?format|previous(?:response|interaction)id|conversation|thread|stream(?:options)?|store|user|metadata|labels|safetyidentifier|servicetier|anthropicversion|keepalive|headers|includerawchunks|usage|thinking\.(?:type|display)|thinkingconfig\.includethoughts|thinkingsummaries|reasoning\.(?:summary|generatesummary|enabled))$/
/** These tune the recorded model, and would be left behind in a real move too. */
const TUNING =
  /^(?:(?:text\.)?verbosity|minp|typicalp|topa|repe(?:at|tition)penalty|repeatlastn|mirostat\w*|num(?:ctx|keep|gpu|thread|batch)|safetysettings|safeprompt|safetymode|cachecontrol|(?:prompt)?cache\w*|prediction|truncation|include|anthropicbeta|betas|speed|inferencegeo|performanceconfig|mediaresolution|provider|provideroptions|reasoningformat|includereasoning|reasoning\.\w+|clientmetadata|contextmanagement)$/

function isNeutral(name: string, value: unknown): boolean {
  if (value === null || value === '' || value === undefined) return true
  if (typeof value === 'object' && Object.keys(value).length === 0) return true
  if (/^(?:n|candidatecount|bestof)$/.test(name)) return value === 1
  if (name.endsWith('modalities')) return String(value as string[]).toLowerCase() === 'text'
  return /^(?:frequency|presence)penalty$/.test(name) ? value === 0 : value === false && name !== 'think'
}

function flatten(settings: Fields, prefix = ''): { written: string; name: string; value: unknown }[] {
  return Object.entries(settings).flatMap(([key, value]) => {
    const written = prefix + key
    const name = written.toLowerCase().replaceAll('_', '')
    if (isObject(value) && OPEN_GROUP.test(name)) return flatten(value)
    if (isObject(value) && GROUP.test(name)) return flatten(value, `${written}.`)
    return isNeutral(name, value) ? [] : [{ written, name, value }]
  })
}

const effortOf = (tokens: number): Options['reasoning'] =>
  tokens < 0
    ? 'provider-default'
    : tokens === 0
      ? 'none'
      : tokens <= 2048
        ? 'low'
        : tokens <= 16_384
          ? 'medium'
          : 'high'

export function carrySettings(settings: Fields): CarriedSettings {
  const [options, notes]: [Fields, string[]] = [{}, []]
  const all = flatten(settings)
  for (const { written, name, value } of all) {
    const [carried] = CARRIED.find(([, names]) => names.test(name)) ?? []
    const word = String(value).toLowerCase()
    if (carried !== undefined) {
      // Ollama has -1 for no limit.
      if (carried !== 'maxOutputTokens' || Number(value) > 0) options[carried] = Number(value)
    } else if (/^stop(?:sequences)?$/.test(name)) options.stopSequences = [value].flat()
    else if (BUDGET.test(name)) {
      options.reasoning ??= effortOf(Number(value))
      notes.push(`${written}, which is an effort of low, medium or high where the model takes no number`)
    } else if (EFFORT.test(name) && (EFFORTS.includes(word) || typeof value === 'boolean'))
      options.reasoning = { true: 'medium', false: 'none' }[word] ?? word
    else if (name === 'thinking.type' && value === 'disabled') options.reasoning = 'none'
    else if (
      name === 'cachedcontent' ||
      (name === 'include' && /logprobs/.test(word)) ||
      !(ELSEWHERE.test(name) || TUNING.test(name))
    )
      throw new NotCarried(`the setting ${written}`)
    else if (!ELSEWHERE.test(name)) notes.push(written)
  }
  const thinks = all.some(({ name, value }) => name === 'thinking.type' && value !== 'disabled')
  if (thinks) options.reasoning ??= 'medium'
  const format = fields(settings.response_format ?? fields(settings.text).format)
  return {
    options,
    takesThinking:
      thinks ||
      all.some(
        ({ name, value }) =>
          /^(?:thinkingconfig\.includethoughts|think|reasoning\.summary)$/.test(name) && value,
      ),
    format: fields(format.json_schema ?? format),
    budget: all.find(({ name }) => BUDGET.test(name))?.value as number | undefined,
    notes,
  }
}
