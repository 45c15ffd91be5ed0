import { sha256 } from '../../base/sha256.ts'
import { isNumberList } from './sharing/value-pool.ts'

/** A field whose numbers or base64 are a vector, whatever they look like. */
export const VECTOR_FIELD = /embedding|vector/i
const SHORTEST_BASE64 = 128
// A thousand vectors should not make a thousand files, and a new one should not replace them all.
const PACK_BYTES = 2 ** 20
const WIDTHS = { float32: 4, float64: 8 }

/** Where a vector lies in a blob, in bytes. */
export interface VectorReference {
  $blob: string
  as: 'base64' | keyof typeof WIDTHS
  offset: number
  length: number
}

function encode(value: unknown, isInField: boolean): [VectorReference['as'], Buffer] | undefined {
  if (typeof value === 'string') {
    const bytes = isInField && value.length >= SHORTEST_BASE64 ? Buffer.from(value, 'base64') : undefined
    return bytes?.toString('base64') === value ? ['base64', bytes] : undefined
  }
  if (!isNumberList(value) || (!isInField && value.every(Number.isInteger))) return undefined
  const as = value.every((number) => Math.fround(number) === number) ? 'float32' : 'float64'
  const bytes = Buffer.alloc(value.length * WIDTHS[as])
  value.forEach((number, at) =>
    as === 'float32' ? bytes.writeFloatLE(number, at * 4) : bytes.writeDoubleLE(number, at * 8),
  )
  return [as, bytes]
}

/** `undefined` where the bytes are not a whole number of them. */
export function decodeNumbers(bytes: Buffer, as: keyof typeof WIDTHS): number[] | undefined {
  if (bytes.length % WIDTHS[as] !== 0) return undefined
  return Array.from({ length: bytes.length / WIDTHS[as] }, (_, at) =>
    as === 'float32' ? bytes.readFloatLE(at * 4) : bytes.readDoubleLE(at * 8),
  )
}

/** Gathers the vectors of one cassette into blobs. A reference gets its blob's name when that is closed. */
export class VectorPacker {
  readonly #keep: (bytes: Buffer) => string
  readonly #known = new Map<string, VectorReference>()
  #open = new Map<VectorReference, Buffer>()
  #offset = 0

  constructor(keep: (bytes: Buffer) => string) {
    this.#keep = keep
  }

  /** `undefined` where `value` is no vector. */
  add(value: unknown, isInField: boolean): VectorReference | undefined {
    const [as, bytes] = encode(value, isInField) ?? []
    if (as === undefined || bytes === undefined) return undefined
    const id = as + sha256(bytes)
    if (this.#known.has(id)) return this.#known.get(id)
    const reference = { $blob: '', as, offset: this.#offset, length: bytes.length }
    this.#known.set(id, reference)
    this.#open.set(reference, bytes)
    if ((this.#offset += bytes.length) >= PACK_BYTES) this.close()
    return reference
  }

  close(): void {
    if (this.#open.size === 0) return
    const name = this.#keep(Buffer.concat([...this.#open.values()]))
    for (const reference of this.#open.keys()) reference.$blob = name
    this.#open = new Map()
    this.#offset = 0
  }
}
