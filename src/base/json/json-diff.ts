import type { Path } from './json-path.ts'
import { isJsonObject, type Json } from './json.ts'

/** `before` is undefined for a value that was added, and `after` for one that was removed. */
export interface Difference {
  path: Path
  before: Json | undefined
  after: Json | undefined
}

/** The deepest places at which two values differ. Key order is no difference. */
export function diffJson(before: Json | undefined, after: Json | undefined, path: Path = []): Difference[] {
  if (before === after) return []
  if (Array.isArray(before) && Array.isArray(after)) {
    const longer = before.length > after.length ? before : after
    return longer.flatMap((_, index) => diffJson(before[index], after[index], [...path, index]))
  }
  if (isJsonObject(before) && isJsonObject(after)) {
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
      diffJson(
        Object.hasOwn(before, key) ? before[key] : undefined,
        Object.hasOwn(after, key) ? after[key] : undefined,
        [...path, key],
      ),
    )
  }
  return [{ path, before, after }]
}
