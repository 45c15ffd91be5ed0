// The keys with which a cassette stands for what it does not repeat. docs/formats.md explains each.
const NAMES = '(?:earlier|without|keys|moved|join|shared|sharedJson)'
const NEEDS_ESCAPE = new RegExp(`^\\$+${NAMES}$`)
const IS_ESCAPED = new RegExp(`^\\$\\$+${NAMES}$`)
const IS_MARK = new RegExp(`^\\$${NAMES}$`)

/** A key of the user's own that looks like a mark gains a `$`. */
export const escapeKey = (key: string): string => (key[0] === '$' && NEEDS_ESCAPE.test(key) ? `$${key}` : key)
export const unescapeKey = (key: string): string =>
  key[0] === '$' && IS_ESCAPED.test(key) ? key.slice(1) : key
export const isMark = (key: string): boolean => key[0] === '$' && IS_MARK.test(key)

/** Whether any key in `value` is a mark or looks like one. Most values have none, and looking is quicker than copying. */
export function hasMarks(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false
  if (Array.isArray(value)) return value.some(hasMarks)
  for (const key in value) if (escapeKey(key) !== key || hasMarks(Reflect.get(value, key))) return true
  return false
}

/** From `start` up to but without `end`, counted from 0, in something of `length` items or characters. */
export interface Range {
  start: number
  end: number
  length: number
}

/** A part states the length of the whole, so that an edit which shifts it is noticed. */
export function formatPart({ start, end, length }: Range): string {
  return `${end - start === 1 ? end : `${start + 1}-${end}`} of ${length}`
}

export function formatRange(range: Range): string {
  return range.end - range.start === range.length ? 'all' : formatPart(range)
}

export function parsePart(text: unknown): Range | undefined {
  const found = typeof text === 'string' ? /^(\d+)(?: *- *(\d+))? +of +(\d+)$/i.exec(text) : null
  if (found === null) return undefined
  const range = { start: Number(found[1]) - 1, end: Number(found[2] ?? found[1]), length: Number(found[3]) }
  return range.start >= 0 && range.start < range.end && range.end <= range.length ? range : undefined
}
