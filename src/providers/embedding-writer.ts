import type { Fields } from './fields.ts'

/** What a request for embeddings asks. */
interface EmbeddingRequest {
  /** Texts, or other things that can be embedded, such as lists of tokens. */
  inputs: unknown[]
  dimensions?: unknown
}

interface Embedded {
  model: string
  /** One for each input, of length 1. */
  vectors: number[][]
  tokens: number
}

/** Reads a request for embeddings and writes its reply, in one protocol. */
export interface EmbeddingWriter {
  /** Tested against `endpointOf`. */
  endpoint: RegExp
  read(body: Fields): EmbeddingRequest
  write(embedded: Embedded, body: Fields): object
}

/** One input or a list of them. A list of numbers is one input: its tokens. */
export function inputsOf(given: unknown): unknown[] {
  return Array.isArray(given) && typeof given[0] !== 'number' ? given : [given]
}

export function base64Of(vector: number[]): string {
  return Buffer.from(Float32Array.from(vector).buffer).toString('base64')
}

/** A vector in one of the number types that Cohere, Mistral and Voyage offer. The binary ones pack eight signs a byte. */
export function asType(vector: number[], type: unknown): number[] | string {
  if (type === 'base64') return base64Of(vector)
  if (type === 'int8' || type === 'uint8') {
    const largest = vector.reduce((most, each) => Math.max(most, Math.abs(each)), 0)
    return vector.map((each) => Math.round((each / largest) * 127) + (type === 'uint8' ? 128 : 0))
  }
  if (type !== 'binary' && type !== 'ubinary') return vector
  return Array.from({ length: Math.ceil(vector.length / 8) }, (_each, at) => {
    const byte = vector.slice(at * 8, at * 8 + 8).reduce((bits, each) => bits * 2 + Number(each > 0), 0)
    return type === 'binary' ? byte - 128 : byte
  })
}
