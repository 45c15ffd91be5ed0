import type { StreamEvent } from '../message.ts'

/** One way of cutting a stream into events. */
export interface Codec {
  /** The pieces that make up `bytes`, each with its delimiter. The last may be cut short. */
  cut(bytes: Buffer): Buffer[]
  /** What a piece says. Encoding it need not give the same bytes. */
  decode(piece: Buffer): StreamEvent | undefined
  encode(data: string, event: string | undefined): Buffer
  /** How `raw` holds a piece as text. */
  raw: 'utf8' | 'base64'
}

/** Cuts after each match of `delimiter`, a global pattern of ASCII characters. */
export function cutAfter(delimiter: RegExp, bytes: Buffer): Buffer[] {
  const pieces: Buffer[] = []
  let from = 0
  // Latin-1 has one character a byte, so its offsets are byte offsets.
  for (const found of bytes.toString('latin1').matchAll(delimiter)) {
    const end = found.index + found[0].length
    pieces.push(bytes.subarray(from, end))
    from = end
  }
  return from < bytes.length ? [...pieces, bytes.subarray(from)] : pieces
}
