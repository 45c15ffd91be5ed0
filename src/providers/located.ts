// A request is read together with the path of each piece, so that a path can later be named by what stands there.
import type { Path } from '../base/json/json-path.ts'
import { fields, string } from './fields.ts'

/** A value of a request's body, and where it stands. */
export interface Located {
  value: unknown
  path: Path
}

/** What stands under `keys`. Several APIs take snake case too, so `mimeType` also finds `mime_type`. */
export function at(parent: Located, ...keys: string[]): Located {
  return keys.reduce(({ value, path }, key): Located => {
    const object = fields(value)
    const snake = key in object ? key : key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
    const found = snake in object ? snake : key
    return { value: object[found] ?? undefined, path: [...path, found] }
  }, parent)
}

/** The first of the keys that has a value. */
export function firstOf(parent: Located, key: string, ...others: string[]): Located {
  return [key, ...others].map((each) => at(parent, each)).find(isGiven) ?? at(parent, key)
}

export function isGiven({ value }: Located): boolean {
  return value !== undefined
}

export function textAt(parent: Located, ...keys: string[]): string {
  return string(at(parent, ...keys).value)
}

/** The members of a list. Where a list belongs, most APIs also take one member alone. */
export function members(list: Located): Located[] {
  if (!Array.isArray(list.value)) return isGiven(list) ? [list] : []
  return list.value.map((value: unknown, index) => ({ value, path: [...list.path, index] }))
}
