// The values of the scalars in `yaml-subset.ts`, by YAML 1.2's core schema.
import { endOfString } from '../../base/json/json.ts'

/** Thrown, without a stack to capture, at the first thing outside the subset. */
export const OUTSIDE = Symbol('outside the subset')

const ENDS_WORD = /:[ \t]|[ \t]#|[ \t:]$/
const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$/
const RARE =
  /^(?:~|N(?:ull|ULL)|T(?:rue|RUE)|F(?:alse|ALSE)|0o[0-7]+|0x[\da-fA-F]+|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/

/** Whether all of `text` is one unquoted scalar. */
export function isWord(text: string): boolean {
  return !ENDS_WORD.test(text)
}

export function wordValue(word: string | undefined): unknown {
  if (word === 'null') return null
  if (word === 'true' || word === 'false') return word === 'true'
  if (word === undefined || !isWord(word) || RARE.test(word)) throw OUTSIDE
  if (!NUMBER.test(word)) return word
  if (/[.eE]/.test(word)) return Number(word)
  return Number.isSafeInteger(Number(word)) ? Number(word) || 0 : BigInt(word)
}

function asJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** A list such as an embedding. JSON reads it alike, unless it holds a big integer or `-0`. */
export function numbersValue(list: string | undefined): unknown {
  return list === undefined || /[[ ,](?:-?\d{16,}|-0)[ ,\]]/.test(list) ? undefined : asJson(list)
}

/** The offset after the quote that closes the one at `start`. */
export function endOfQuoted(text: string, start: number): number {
  if (text[start] === '"') return endOfString(text, start)
  let end = text.indexOf("'", start + 1)
  while (end >= 0 && text[end + 1] === "'") end = text.indexOf("'", end + 2)
  if (end < 0) throw OUTSIDE
  return end + 1
}

function joinLines(quoted: string, indent: number | undefined): string {
  return quoted.replace(/\\\n( *)(\\ )?|\\[^]/g, (escape, margin?: string, space?: string) => {
    if (margin !== undefined && margin.length !== indent) throw OUTSIDE
    return margin === undefined ? escape : space === undefined ? '' : ' '
  })
}

/** `indent`: where the text may go on after a backslash at the end of a line. */
export function quotedValue(quoted: string, indent?: number): string {
  const isBroken = quoted.includes('\n')
  if (quoted[0] === "'" && !isBroken) return quoted.slice(1, -1).replaceAll("''", "'")
  const value = asJson(isBroken ? joinLines(quoted, indent) : quoted)
  if (value === undefined) throw OUTSIDE
  return value as string
}

/** `lines` are without their margin. */
export function blockValue(header: string, lines: string[]): string {
  const first = lines.find((line) => line !== '') ?? ''
  const last = lines.findLastIndex((line) => line !== '')
  // Lines of spaces at either end have rules of their own, and so has a first line that is indented further.
  if (!/^ *\S/.test(first) || !/\S/.test(lines[last] ?? '')) throw OUTSIDE
  if (first.startsWith(' ') !== header.includes('2')) throw OUTSIDE
  return (
    (header.includes('+') ? lines : lines.slice(0, last + 1)).join('\n') + (header.includes('-') ? '' : '\n')
  )
}
