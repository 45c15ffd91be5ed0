import { isObject, stringifyJson } from '../../base/json/json.ts'
import { objects } from '../../providers/fields.ts'

/** One call as another recorder stored it. Bodies may still be compressed. */
export interface Exchange {
  method: unknown
  url: unknown
  requestHeaders: Headers
  requestBody: Buffer
  status: unknown
  responseHeaders: Headers
  responseBody: Buffer
  /** Anything that `Date` can parse. */
  recordedAt?: unknown
  durationMs?: unknown
}

/** One recorder's file format. */
export interface Format {
  name: string
  /** The stored calls in order, or nothing where the file has another format. */
  entriesOf(file: unknown): unknown[] | undefined
  read(entry: Record<string, unknown>): Exchange
}

function pairsOf(stored: unknown): [name: unknown, value: unknown][] {
  if (isObject(stored)) return Object.entries(stored)
  if (!Array.isArray(stored)) return []
  if (stored.every(isObject)) return objects(stored).map(({ name, value }) => [name, value])
  return stored.flatMap((name, at) => (at % 2 === 0 ? [[name, stored[at + 1]] as const] : [])) as [
    unknown,
    unknown,
  ][]
}

/** From an object of values or lists, a list of `{ name, value }`, or a flat list of names and values. */
export function headersOf(stored: unknown): Headers {
  const headers = new Headers()
  for (const [name, values] of pairsOf(stored)) {
    for (const value of [values].flat()) {
      try {
        headers.append(String(name), String(value))
      } catch {
        // HTTP/2's `:path`, or a placeholder that no header can hold. Neither is ever stored.
      }
    }
  }
  return headers
}

/** Text and bytes as they are, and anything else as the JSON that it was parsed from. */
export function bytesOf(stored: unknown): Buffer {
  if (Buffer.isBuffer(stored)) return stored
  return Buffer.from(
    typeof stored === 'string'
      ? stored
      : stored === undefined || stored === null
        ? ''
        : stringifyJson(stored),
  )
}

/** Chunks that were encoded one by one. */
export function decodeChunks(chunks: unknown[], encoding: 'hex' | 'base64'): Buffer {
  const valid = encoding === 'hex' ? /^[\da-f]*$/i : /^[\w+/=\s-]*$/
  return Buffer.concat(
    chunks.map((chunk) => {
      if (typeof chunk === 'string' && valid.test(chunk)) return Buffer.from(chunk, encoding)
      throw new Error(`its body is not valid ${encoding}`)
    }),
  )
}
