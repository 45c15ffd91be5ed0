import { createParser } from 'eventsource-parser'
import type { StreamEvent } from '../message.ts'
import { type Codec, cutAfter } from './codec.ts'

const BLANK_LINE = /(?:\r\n|\n|\r(?!\n)){2,}/g

/** Server-sent events whose lines end in `newline`. */
export function sse(newline: '\n' | '\r\n'): Codec {
  return {
    raw: 'utf8',
    cut: (bytes) => cutAfter(BLANK_LINE, bytes),
    decode(piece) {
      let decoded: StreamEvent | undefined
      const parser = createParser({
        onEvent({ event, data }) {
          decoded = event === undefined ? { data } : { event, data }
        },
      })
      // Some servers leave out the blank line after their last event.
      parser.feed(`${piece.toString().replace(/^\uFEFF/, '')}\n\n`)
      return decoded
    },
    encode(data, event) {
      const lines = data.split('\n').map((line) => `data: ${line}`)
      if (event !== undefined) lines.unshift(`event: ${event}`)
      return Buffer.from(lines.join(newline) + newline + newline)
    },
  }
}
