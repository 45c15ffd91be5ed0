import { messageOf } from '../errors.ts'
import { lineAt } from '../files/read-text.ts'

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
