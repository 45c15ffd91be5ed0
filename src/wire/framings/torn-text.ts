// A connection can break inside a character. The bytes left over are kept as lone surrogates, which
// valid UTF-8 never gives, so that the stream stays text and redaction can still read it.
import { isUtf8 } from 'node:buffer'

const ESCAPE = 0xdc00
const ESCAPES = /[\uDC80-\uDCFF]{0,3}$/u

/** The text of bytes that are UTF-8 but for up to three at their end. */
export function tornText(bytes: Buffer): string | undefined {
  for (let end = bytes.length; end >= Math.max(0, bytes.length - 3); end--) {
    const rest = [...bytes.subarray(end)]
    if (rest.some((byte) => byte < 0x80) || !isUtf8(bytes.subarray(0, end))) continue
    return bytes.toString('utf8', 0, end) + String.fromCharCode(...rest.map((byte) => ESCAPE + byte))
  }
  return undefined
}

export function tornBytes(text: string): Buffer {
  const rest = ESCAPES.exec(text)?.[0] ?? ''
  const escaped = Array.from(rest, (unit) => unit.charCodeAt(0) - ESCAPE)
  return Buffer.concat([Buffer.from(text.slice(0, text.length - rest.length)), Buffer.from(escaped)])
}
