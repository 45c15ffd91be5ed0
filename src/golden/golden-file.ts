import { types } from 'node:util'
import { now, RealDate } from '../base/clock.ts'
import { LlmhError, messageOf } from '../base/errors.ts'
import { displayPlace, mendingOf } from '../base/files/paths.ts'
import { readJsonFile } from '../base/json/json-file.ts'
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
} from '../base/json/json.ts'
import { FILE_DEPTH } from '../base/limits.ts'
import { sha256 } from '../base/sha256.ts'
import { printable } from '../base/terminal/printable.ts'
import { goldenToday } from '../cassette/legacy/released-goldens.ts'
import { hasMark } from '../secrets/marks.ts'
import { COMPARE_KEYS, type CompareOptions, optionsProblem } from './options.ts'

const VERSION = 2

export interface Golden {
  value: Json
  /** In `stable` mode, further approved values, and the words that they all take from the question. */
  others?: Json[]
  repeats?: string
  /** How many of its marks stand for a credential that may vary. Absent in version 1, which hid by another rule. */
  credentials?: number
  /** As they were on approval. A `model` function is not kept. */
  options: CompareOptions
  /** Its path comes from its test's name, so it goes where the test goes. */
  automatic?: boolean
}

// Text of several lines is stored as { "$lines": [...] }, so that git diffs it line by line.
// A key of the user's that looks like the marker gets one more dollar sign.
const MARKER = /^\$+lines$/

function fold(value: Json): Json {
  if (typeof value === 'string') return value.includes('\n') ? { $lines: value.split('\n') } : value
  if (Array.isArray(value)) return value.map(fold)
  if (!isJsonObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [MARKER.test(key) ? `$${key}` : key, fold(each)]),
  )
}

function unfold(value: Json): Json {
  if (Array.isArray(value)) return value.map(unfold)
  if (!isJsonObject(value)) return value
  const { $lines } = value
  if (Array.isArray($lines) && $lines.every((line) => typeof line === 'string')) return $lines.join('\n')
  if ($lines !== undefined) throw new Error('"$lines" must be a list of strings')
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [MARKER.test(key) ? key.slice(1) : key, unfold(each)]),
  )
}

function storedOptions({ mode = 'exact', threshold, ignore, guards, model }: CompareOptions): JsonObject {
  const ignored = [ignore ?? []]
    .flat()
    .map((each) => (types.isRegExp(each) ? { pattern: each.source, flags: each.flags } : each))
  return {
    mode,
    ...(threshold !== undefined && { threshold }),
    ...(ignored.length > 0 && { ignore: ignored }),
    ...(guards !== undefined && { guards: guards as Json }),
    ...(typeof model === 'string' && { model }),
  }
}

function readOptions(file: JsonObject): CompareOptions {
  const options: Record<string, unknown> = Object.fromEntries(COMPARE_KEYS.map((key) => [key, file[key]]))
  if (Array.isArray(file.ignore)) {
    options.ignore = file.ignore.map((each) =>
      isJsonObject(each) && typeof each.pattern === 'string'
        ? new RegExp(each.pattern, each.flags as string | undefined)
        : each,
    )
  }
  const problem = optionsProblem(options)
  if (problem !== undefined) throw new Error(problem.replace(/\.$/, ''))
  return options
}

/** Whether both would be written alike, but for the time of approval. */
export function isSameGolden(a: Golden, b: Golden): boolean {
  const [first, second] = [a, b].map(({ value, others = [], options }) =>
    canonicalJson([value, others, storedOptions(options)]),
  )
  return first === second
}

/** Whether a release hid something in it, which may have been data. */
export function mayHideData({ value, credentials }: Golden): boolean {
  return credentials === undefined && hasMark(stringifyJson(value))
}

export function formatGolden({
  value,
  others = [],
  repeats,
  options,
  automatic,
  credentials,
}: Golden): string {
  const approvedAt = new RealDate(now()).toISOString()
  const file = {
    version: VERSION,
    ...(automatic && { automatic }),
    approvedAt,
    ...storedOptions(options),
    ...(credentials && { credentials }),
    ...(repeats && { repeats }),
    value: fold(value),
    ...(others.length > 0 && { others: others.map(fold) }),
  }
  return `${stringifyJson(file, 2)}\n`
}

/** A pending golden's text, approved now. Any other file's stays as it is. */
export function approvedNow(text: string): string {
  return text.replace(/(?<=^ {2}"approvedAt": ")[^"\n]*/m, new RealDate(now()).toISOString())
}

function damaged(path: string, problem: string, line?: number): LlmhError {
  return new LlmhError(
    'LLMH_BAD_GOLDEN',
    `The golden ${displayPlace(path, line)} is damaged: ${printable(problem)}.`,
    {
      fix: ` ${mendingOf(path, 'Mend it, restore it from git, or delete it and approve it again with LLMH_UPDATE=1.')}`,
    },
  )
}

/** The golden at `path`, or `undefined` if there is none. Give `against` to compare it with that value. */
export function readGolden(path: string, against?: Json): Golden | undefined {
  const parse = (text: string): Json => parseJson(text, FILE_DEPTH)
  const file = readJsonFile(path, { version: VERSION, subject: 'it', damaged, parse }) as Json | undefined
  if (file === undefined) return undefined
  if (!isJsonObject(file) || (file.version !== 1 && file.version !== VERSION) || file.value === undefined) {
    throw damaged(path, `it must be an object with "version": ${VERSION} and a "value"`)
  }
  const { credentials = 0, others = [], repeats = '' } = file
  if (!Array.isArray(others)) throw damaged(path, '"others" must be a list')
  if (typeof repeats !== 'string') throw damaged(path, '"repeats" must be a text')
  if (typeof credentials !== 'number') throw damaged(path, '"credentials" must be a number')
  try {
    const golden = {
      value: unfold(file.value),
      ...(others.length > 0 && { others: others.map(unfold) }),
      ...(repeats && { repeats }),
      options: readOptions(file),
      automatic: file.automatic === true,
    }
    return file.version === 1
      ? { ...golden, value: goldenToday(golden.value, against) }
      : { ...golden, credentials }
  } catch (error) {
    throw damaged(path, messageOf(error))
  }
}

/** Stands for one value of a `stable` golden. */
export const hashOfValue = (value: Json): string => sha256(canonicalJson(value)).slice(0, 12)
