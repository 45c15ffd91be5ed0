import type { Json, JsonObject } from './json.ts'

export type TextChange = (text: string) => string

/** A copy with `change` applied to every key, and `changeValue` to every string. */
export function rewriteJson(value: Json, change: TextChange, changeValue: TextChange = change): Json {
  if (typeof value === 'string') return changeValue(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((each) => rewriteJson(each, change, changeValue))
  let copy: JsonObject = {}
  let count = 0
  for (const key of Object.keys(value)) {
    const changed = change(key)
    const member = rewriteJson(value[key] as Json, change, changeValue)
    // Two keys that are scrubbed alike must both stay.
    const name = Object.hasOwn(copy, changed) ? `${changed} ${count}` : changed
    if (name === '__proto__') copy = { ...copy, [name]: member }
    else copy[name] = member
    count++
  }
  return copy
}
