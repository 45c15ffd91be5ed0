import { formatPath, type Path } from '../base/json/json-path.ts'

/**
 * The first part of a value that JSON would lose, such as `a Map at tags`. A promise or a `Response`
 * would be written as `{}`, which holds no forbidden word and is no refusal. The value has no cycle.
 */
export function lostInJson(value: unknown, path: Path = []): string | undefined {
  const found = (what: string): string => (path.length === 0 ? what : `${what} at ${formatPath(path)}`)
  if (typeof value === 'number' && !Number.isFinite(value)) return found(String(value))
  if (typeof value !== 'object' || value === null) return undefined
  // A Buffer has a `toJSON` too, which turns its text into numbers.
  if (!ArrayBuffer.isView(value) && 'toJSON' in value) return undefined
  const kind = Object.prototype.toString.call(value).slice(8, -1)
  if (kind !== 'Object' && kind !== 'Array') return found(`${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`)
  for (const [key, each] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const lost = lostInJson(each, [...path, key])
    if (lost !== undefined) return lost
  }
  return undefined
}
