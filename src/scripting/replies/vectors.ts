import { createHash } from 'node:crypto'
import { stringifyJson } from '../../base/json/json.ts'
import { wordsOf } from '../../text/words.ts'

const PLACES_PER_WORD = 16
/** The share of a vector that depends on the whole text, so that no two texts get the same one. */
const NOISE = 0.1

/** A vector store refuses vectors of another size than the real model's. */
const SIZES: [model: RegExp, size: number][] = [
  [/embedding-3-large|gemini-embedding|nova.*embed/, 3072],
  [/minilm|embed-\w+-light-v3|(?:bge|e5)-small/i, 384],
  [/text-(?:multilingual-)?embedding-00|nomic-embed|embeddinggemma|(?:bge|e5)-base/, 768],
  [/mistral-embed|embed-\w+-v3|titan-embed-(?:text-v2|image)|voyage|mxbai|bge-|e5-large/, 1024],
]

export function usualSize(model: string): number {
  return SIZES.find(([pattern]) => pattern.test(model))?.[1] ?? 1536
}

function bytesOf(text: string, outputLength: number): Buffer {
  return createHash('shake128', { outputLength }).update(text).digest()
}

function unit(vector: number[]): number[] {
  const length = Math.sqrt(vector.reduce((sum, each) => sum + each * each, 0)) || 1
  return vector.map((each) => each / length)
}

/** A vector of length 1 that depends on the input alone. Texts that share words lie near each other. */
export function vectorOf(input: unknown, size: number): number[] {
  const text = typeof input === 'string' ? input : stringifyJson(input ?? null)
  const sums = new Float64Array(size)
  for (const word of new Set(wordsOf(text))) {
    const bytes = bytesOf(word, PLACES_PER_WORD * 4)
    for (let at = 0; at < bytes.length; at += 4) {
      sums[bytes.readUIntLE(at, 3) % size]! += bytes.readInt8(at + 3) < 0 ? -1 : 1
    }
  }
  const noise = unit(Array.from(bytesOf(`text:${text}`, size), (byte) => byte - 127.5))
  // In 32 bits, base64 and JSON carry the same numbers.
  return unit(unit([...sums]).map((each, at) => each + NOISE * noise[at]!)).map(Math.fround)
}
