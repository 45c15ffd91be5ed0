import type { Json } from '../core/json.ts'

export type TextChange = (text: string) => string

/** A copy with `change` applied to every key, and `changeValue` to every string. */
export function rewriteJson(value: Json, change: TextChange, changeValue: TextChange = change): Json {
  if (typeof value === 'string') return changeValue(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((each) => rewriteJson(each, change, changeValue))
  const members = new Map<string, Json>()
  for (const [key, member] of Object.entries(value)) {
    const changed = change(key)
    // Two keys that are scrubbed alike must both stay.
    members.set(
      members.has(changed) ? `${changed} ${members.size}` : changed,
      rewriteJson(member, change, changeValue),
    )
  }
  return Object.fromEntries(members)
}
