import type { Json, JsonObject } from './json.ts'

export type TextChange = (text: string) => string

/** `value` with `change` applied to every key, and `changeValue` to every string. Parts that stay are not copied. */
export function rewriteJson(value: Json, change: TextChange, changeValue: TextChange = change): Json {
  if (typeof value === 'string') return changeValue(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) {
    const items = value.map((each) => rewriteJson(each, change, changeValue))
    return items.every((item, at) => item === value[at]) ? value : items
  }
  let copy: JsonObject = {}
  let count = 0
  let isSame = true
  for (const key of Object.keys(value)) {
    const changed = change(key)
    const member = rewriteJson(value[key] as Json, change, changeValue)
    // Two keys that are scrubbed alike must both stay.
    const name = Object.hasOwn(copy, changed) ? `${changed} ${count}` : changed
    if (name === '__proto__') copy = { ...copy, [name]: member }
    else copy[name] = member
    isSame &&= name === key && member === value[key]
    count++
  }
  return isSame ? value : copy
}
