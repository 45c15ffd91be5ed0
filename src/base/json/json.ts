import { isDeeperThan, LIMITS, MEGABYTE, TOO_DEEP, tooLarge } from '../limits.ts'

/** A JSON value. An integer that a `number` cannot hold exactly is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject
export interface JsonObject {
  [key: string]: Json
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** A string with more in it than white space. */
export function isFilledText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== ''
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return isObject(value)
}

const MAY_HOLD_BIG_INTEGER = /(?:^|[\s,:[])-?\d{16,}(?![\d.eE])/
// An escaped NUL and a fixed random word: no real text starts with it.
const BIG = '\u0000big-7f3a9c:'
const BIG_IN_JSON = JSON.stringify(BIG).slice(1, -1)

/** The offset after the quote that closes the one at `open`, or else the end. */
export function endOfString(text: string, open: number): number {
  for (let end = text.indexOf('"', open + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let slashes = 0
    while (text[end - 1 - slashes] === '\\') slashes++
    if (slashes % 2 === 0) return end + 1
  }
  return text.length
}

function quoteBigIntegers(text: string): string {
  const token = /"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g
  let quoted = ''
  let from = 0
  for (let found = token.exec(text); found !== null; found = token.exec(text)) {
    if (found[0] === '"') token.lastIndex = endOfString(text, found.index)
    else if (/^-?\d+$/.test(found[0]) && !Number.isSafeInteger(Number(found[0]))) {
      quoted += `${text.slice(from, found.index)}"${BIG_IN_JSON}${found[0]}"`
      from = token.lastIndex
    }
  }
  return quoted + text.slice(from)
}

/** Parsing a long run of opening brackets would itself fill the heap, so a large text is scanned first. */
export function opensTooDeep(text: string, levels: number = LIMITS.depth): boolean {
  if (text.length < 4 * MEGABYTE || !/^\s*[[{]/.test(text)) return false
  const mark = /["[\]{}]/g
  let depth = 0
  while (depth <= levels && mark.test(text)) {
    const found = text[mark.lastIndex - 1]
    if (found === '"') mark.lastIndex = endOfString(text, mark.lastIndex - 1)
    else depth += found === '[' || found === '{' ? 1 : -1
  }
  return depth > levels
}

/** `JSON.parse` that keeps big integers, and refuses a depth at which walking the value might overflow the stack. */
export function parseJson(text: string, levels: number = LIMITS.depth): Json {
  const value = opensTooDeep(text, levels) ? undefined : (JSON.parse(text) as Json)
  if (value === undefined || (text.length > 2 * levels && isDeeperThan(value, levels)))
    throw tooLarge(`it is ${TOO_DEEP}`)
  if (!MAY_HOLD_BIG_INTEGER.test(text)) return value
  return JSON.parse(quoteBigIntegers(text), (_key, each: unknown) =>
    typeof each === 'string' && each.startsWith(BIG) ? BigInt(each.slice(BIG.length)) : each,
  ) as Json
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text)
  } catch {
    return undefined
  }
}

/** `JSON.stringify` that writes big integers. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent)
  } catch {
    return JSON.stringify(
      value,
      (_key, each: unknown) => (typeof each === 'bigint' ? `${BIG}${each}` : each),
      indent,
    ).replaceAll(new RegExp(`"\\${BIG_IN_JSON}(-?\\d+)"`, 'g'), '$1')
  }
}

/** One text for all values that are equal but for the order of their keys. */
export function canonicalJson(value: Json): string {
  return canonicalJsonWith(value, JSON.stringify)
}

/** The same, with `quote` to write each string that is a value. */
export function canonicalJsonWith(value: Json, quote: (text: string) => string): string {
  if (typeof value === 'string') return quote(value)
  if (typeof value === 'bigint') return value.toString()
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map((each) => canonicalJsonWith(each, quote)).join(',')}]`
  let members = ''
  for (const key of Object.keys(value).sort()) {
    const member = value[key]
    if (member !== undefined) members += `,${JSON.stringify(key)}:${canonicalJsonWith(member, quote)}`
  }
  return `{${members.slice(1)}}`
}

/** A copy of `value` with `change` applied to every string in it. Keys stay. */
export function mapStrings(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change))
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change)]))
}

/** A text as it is, and any other value as JSON. */
export function asText(value: unknown): string | undefined {
  try {
    return typeof value === 'string' || value === undefined ? value : stringifyJson(value)
  } catch {
    // Such as an object that holds itself.
    return undefined
  }
}
