import { type Codec, cutAfter } from './codec.ts'

/** One JSON value a line. */
export const ndjson: Codec = {
  raw: 'utf8',
  cut: (bytes) => cutAfter(/\n/g, bytes),
  decode(piece) {
    const data = piece.toString().replace(/\n$/, '')
    return data.trim() === '' ? undefined : { data }
  },
  encode: (data) => Buffer.from(`${data}\n`),
}
