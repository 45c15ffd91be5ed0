import type { OutgoingHttpHeaders } from 'node:http'

// These describe one connection, and a message that llmh hands on travels over another.
const PER_CONNECTION = new Set([
  'connection',
  'keep-alive',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
])

function pairsOf(headers: object): unknown[][] {
  if (!(Symbol.iterator in headers)) return Object.entries(headers)
  const items = [...(headers as Iterable<unknown>)]
  if (items.every((item) => Array.isArray(item))) return items
  return items.flatMap((item, index) => (index % 2 === 0 ? [[item, items[index + 1]]] : []))
}

/** From a record, a flat list or a list of pairs. HTTP/2's pseudo-headers are left out. */
export function toHeaders(source: object | null | undefined): Headers {
  const headers = new Headers()
  for (const [name, values] of pairsOf(source ?? {})) {
    if (String(name).startsWith(':') || values === undefined) continue
    for (const value of [values].flat()) headers.append(String(name), String(value as string))
  }
  return headers
}

export function endToEnd(headers: Headers): OutgoingHttpHeaders {
  const record: OutgoingHttpHeaders = {}
  for (const [name, value] of headers) {
    if (!PER_CONNECTION.has(name)) record[name] = name === 'set-cookie' ? headers.getSetCookie() : value
  }
  return record
}

/** Looks through `Headers`, a record, a flat list or a list of pairs, and uses up no iterator. */
export function someHeader(headers: unknown, holds: (text: string) => boolean): boolean {
  if (typeof headers === 'string') return holds(headers)
  if (typeof headers !== 'object' || headers === null) return false
  const { values } = headers as { values?: unknown }
  const all = typeof values === 'function' ? [...(values.call(headers) as unknown[])] : Object.values(headers)
  return all.some((each) => someHeader(each, holds))
}
