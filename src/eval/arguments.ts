// Types do not reach JavaScript callers, and a misspelt limit would make a check that cannot fail.
import { LlmhError } from '../base/errors.ts'
import { isFilledText, isObject } from '../base/json/json.ts'
import { didYouMean } from '../base/terminal/suggest.ts'
import { show } from './show.ts'

export function badArgument(where: string, problem: string, cause?: unknown): LlmhError {
  return new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `${where}: ${problem}`,
    cause === undefined ? undefined : { cause },
  )
}

const isNumber = (value: unknown): value is number => typeof value === 'number' && !Number.isNaN(value)
const isText = (value: unknown): value is string => typeof value === 'string'

const KINDS = {
  'a string': isText,
  'a string that is not empty': isFilledText,
  'a list': Array.isArray,
  'a list of strings': (value: unknown) => Array.isArray(value) && value.every(isText),
  'a function': (value: unknown) => typeof value === 'function',
  'an object': isObject,
  'true or false': (value: unknown) => typeof value === 'boolean',
  'a number from 0 to 1': (value: unknown) => isNumber(value) && value >= 0 && value <= 1,
  'a number, 0 or more': (value: unknown) => isNumber(value) && value >= 0,
  'a whole number, 1 or more': (value: unknown) => isNumber(value) && Number.isInteger(value) && value >= 1,
}

export function need(where: string, name: string, value: unknown, kind: keyof typeof KINDS): void {
  if (!KINDS[kind](value)) throw badArgument(where, `${name} must be ${kind}, but is ${show(value)}.`)
}

export function needOneOf(where: string, name: string, value: unknown, choices: readonly string[]): void {
  if (choices.includes(value as string)) return
  throw badArgument(
    where,
    `${name} must be one of ${choices.map((each) => show(each)).join(', ')}, but is ${show(value)}.`,
  )
}

export function needOptions(where: string, options: unknown, known: readonly string[]): void {
  need(where, 'the options', options, 'an object')
  const unknown = Object.keys(options as object).find((key) => !known.includes(key))
  if (unknown === undefined) return
  const hint = `The options are ${known.join(', ')}.${didYouMean(unknown, known)}`
  throw badArgument(where, `there is no option ${show(unknown)}. ${hint}`)
}
