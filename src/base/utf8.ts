import { isUtf8 } from 'node:buffer'

/** The same memory as a `Buffer`. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/** The text of `bytes`, where they are text and encoding it again gives the same bytes. */
export function losslessText(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? asBuffer(bytes).toString() : undefined
}
