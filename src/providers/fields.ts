// Replies come from outside, and compatible servers bend every rule. These read a value of any shape.
import { isObject } from '../base/json/json.ts'

export type Fields = Record<string, unknown>

export function fields(value: unknown): Fields {
  return isObject(value) ? value : {}
}

/** The objects in a list. */
export function objects(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : []
}

export function string(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

/** The texts under `key`, joined. */
export function joined(parts: Fields[], key: string): string {
  return parts.map((part) => string(part[key])).join('')
}

export function ofType(parts: Fields[], ...types: string[]): Fields[] {
  return parts.filter((part) => types.includes(string(part.type)))
}

/** The last value under `key` that is not null or empty. Streams repeat and update such values. */
export function latest(parts: Fields[], key: string): unknown {
  return parts.findLast((part) => (part[key] ?? '') !== '')?.[key]
}

/** The sum of those counts that are given, or nothing where none is. */
export function total(...counts: unknown[]): number | undefined {
  const given = counts.filter((count) => typeof count === 'number')
  return given.length === 0 ? undefined : given.reduce((sum, count) => sum + count)
}
