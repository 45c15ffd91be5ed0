import type { Codec } from './codec.ts'

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}')

/**
 * A JSON array sent one object at a time, as Gemini does without `alt=sse`.
 * `event` holds the punctuation before each object, and the closing bracket is a raw event.
 */
export const jsonArray: Codec = {
  raw: 'utf8',
  cut(bytes) {
    const pieces: Buffer[] = []
    let from = 0
    let depth = 0
    let inString = false
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at]
      if (byte === QUOTE) inString = !inString
      else if (inString) at += byte === BACKSLASH ? 1 : 0
      else if (byte === OPEN) depth++
      else if (byte === CLOSE && --depth === 0) {
        pieces.push(bytes.subarray(from, at + 1))
        from = at + 1
      }
    }
    return from < bytes.length ? [...pieces, bytes.subarray(from)] : pieces
  },
  decode(piece) {
    const [, event, data] = /^(\s*[[,]\s*)(\{.*\})$/s.exec(piece.toString()) ?? []
    return data === undefined ? undefined : { event, data }
  },
  encode: (data, event = ',') => Buffer.from(event + data),
}
