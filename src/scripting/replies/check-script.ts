import { inspect, types } from 'node:util'
import { LlmhError } from '../../base/errors.ts'
import { isFilledText, isObject, stringifyJson } from '../../base/json/json.ts'
import { didYouMean } from '../../base/terminal/suggest.ts'
import { MOST_DIMENSIONS } from './reply.ts'

type Rule = [accepts: (value: unknown) => boolean, expected: string]
type Rules = Record<string, Rule>

export function badScript(cause: string): LlmhError {
  return new LlmhError('LLMH_BAD_SCRIPT', `mockLLM: ${cause.replace(/(?<!\?)$/, '.')}`)
}

/** A part of a script on one short line. */
export function show(value: unknown): string {
  return inspect(value, {
    breakLength: Infinity,
    compact: true,
    depth: 3,
    maxStringLength: 60,
    maxArrayLength: 5,
  })
}

function isJson(value: unknown): boolean {
  try {
    return stringifyJson(value) !== undefined
  } catch {
    return false
  }
}

const from = (least: number) => (value: unknown) => Number.isSafeInteger(value) && (value as number) >= least
const TEXT: Rule = [(value) => typeof value === 'string', 'a text']
const NAME: Rule = [isFilledText, 'a text that is not empty']
const FLAG: Rule = [(value) => typeof value === 'boolean', 'true or false']
const COUNT: Rule = [from(0), 'a whole number from 0']
const FINISH_REASONS: unknown[] = ['stop', 'length', 'tool_calls', 'refusal']

const SAID: Rules = {
  text: TEXT,
  json: [isJson, 'a value that JSON can hold'],
  reasoning: TEXT,
  toolCalls: [Array.isArray, 'a list of { name, arguments }'],
  finishReason: [(value) => FINISH_REASONS.includes(value), `one of ${FINISH_REASONS.join(', ')}`],
  usage: [isObject, '{ inputTokens, outputTokens }'],
  auto: FLAG,
}
const STEP: Rules = {
  ...SAID,
  when: [
    (value) => isFilledText(value) || types.isRegExp(value) || typeof value === 'function',
    'a text, a pattern or a function',
  ],
  times: [(value) => value === Infinity || from(1)(value), 'a whole number from 1, or Infinity'],
}
const CALL: Rules = {
  name: NAME,
  arguments: [
    (value) => typeof value === 'string' || (isObject(value) && isJson(value)),
    'an object that JSON can hold, or a text',
  ],
  id: NAME,
}
const OPTIONS: Rules = {
  embeddings: FLAG,
  dimensions: [
    (value) => from(1)(value) && (value as number) <= MOST_DIMENSIONS,
    `a whole number from 1 to ${MOST_DIMENSIONS}`,
  ],
}

function checkFields(given: unknown, rules: Rules, place: string): asserts given is Record<string, unknown> {
  if (!isObject(given)) throw badScript(`${place} must be an object, but is ${show(given)}`)
  const keys = Object.keys(rules)
  for (const [key, value] of Object.entries(given)) {
    const [accepts, expected] = keys.includes(key) ? (rules[key] ?? []) : []
    if (accepts === undefined) {
      throw badScript(
        `${place} has the unknown field ${JSON.stringify(key)}.${didYouMean(key, keys)} The fields are ${keys.join(', ')}`,
      )
    }
    if (value !== undefined && !accepts(value))
      throw badScript(`"${key}" of ${place} must be ${expected}, but is ${show(value)}`)
  }
}

function checkReply(reply: unknown, rules: Rules, place: string): void {
  if (typeof reply === 'string') return
  if (!isObject(reply) || types.isPromise(reply)) {
    throw badScript(`${place} must be a text or an object such as { toolCalls }, but is ${show(reply)}`)
  }
  checkFields(reply, rules, place)
  const { text, json, reasoning, toolCalls, finishReason, usage, auto } = reply
  if (usage !== undefined)
    checkFields(usage, { inputTokens: COUNT, outputTokens: COUNT }, `the usage of ${place}`)
  for (const [at, call] of ((toolCalls ?? []) as unknown[]).entries()) {
    checkFields(call, CALL, `tool call ${at + 1} of ${place}`)
    if (call.name === undefined) throw badScript(`tool call ${at + 1} of ${place} needs a "name"`)
  }
  if (text !== undefined && json !== undefined)
    throw badScript(`${place} has both "text" and "json". Give one`)
  if (auto && toolCalls !== undefined) throw badScript(`${place} has both "auto" and "toolCalls". Give one`)
  if (!auto && json === undefined && (text ?? reasoning ?? toolCalls ?? finishReason) === undefined) {
    throw badScript(`${place} says nothing. Give it "text", "json", "toolCalls" or "auto"`)
  }
}

export function checkStep(step: unknown, place: string): void {
  if (typeof step !== 'function') checkReply(step, STEP, place)
}

export function checkReturned(reply: unknown, place: string): void {
  checkReply(reply, SAID, `what ${place} returned`)
}

export function checkOptions(options: unknown): void {
  checkFields(options, OPTIONS, 'the second argument')
}
