import { isLlmhError, LlmhError, messageOf } from '../errors.ts'
import { asConflict } from '../files/conflict.ts'
import { displayPath } from '../files/paths.ts'
import { conflictLine, lineAt, readText } from '../files/read-text.ts'
import { TOO_DEEP } from '../limits.ts'
import { isObject } from './json.ts'

/** The parser's complaint, without its position or its quotation of the text. */
export function jsonComplaint(error: unknown): string {
  return messageOf(error).replace(/(?: in JSON)? at position[^]*|, (?:\.\.\.)?"[^]*/, '')
}

/** Not every message of `JSON.parse` has a position, so find the shortest start that it refuses. */
export function jsonFaultLine(text: string): number {
  let good = 0
  let bad = text.trimEnd().length
  while (bad - good > 1) {
    const middle = (good + bad) >> 1
    try {
      JSON.parse(text.slice(0, middle))
      good = middle
    } catch (error) {
      const message = messageOf(error)
      if (message.startsWith('Unexpected end') || message.includes(`at position ${middle}`)) good = middle
      else bad = middle
    }
  }
  return lineAt(text, good)
}

export interface JsonFormat {
  /** The newest version that this llmh reads. */
  version: number
  /** What a problem's sentence calls the file, such as `the baseline`. */
  subject: string
  damaged: (path: string, problem: string, line?: number) => LlmhError
  /** Default `JSON.parse`. */
  parse?: (text: string) => unknown
}

function valueOf(path: string, text: string, { subject, damaged, parse = JSON.parse }: JsonFormat): unknown {
  const conflict = conflictLine(text)
  if (conflict !== undefined) throw asConflict(damaged(path, `${subject} has a merge conflict`, conflict))
  if (text.trim() === '') throw damaged(path, `${subject} is empty`)
  try {
    return parse(text)
  } catch (error) {
    if (isLlmhError(error)) throw damaged(path, `its value is ${TOO_DEEP}`)
    throw damaged(path, `${subject} is not JSON (${jsonComplaint(error)})`, jsonFaultLine(text))
  }
}

export function newerFormat(path: string, version: number, newest: number): LlmhError {
  return new LlmhError(
    'LLMH_NEWER_FORMAT',
    `${displayPath(path)} has format version ${version}, and this llmh reads up to ${newest}. Upgrade llmh.`,
  )
}

/** A file in one of llmh's JSON formats, or `undefined` if there is none. The caller checks its shape. */
export function readJsonFile(path: string, format: JsonFormat): unknown {
  const text = readText(path)
  if (text === undefined) return undefined
  const file = valueOf(path, text, format)
  if (isObject(file) && typeof file.version === 'number' && file.version > format.version)
    throw newerFormat(path, file.version, format.version)
  return file
}
