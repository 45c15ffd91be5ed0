/**
 * A deep copy in which no object stands twice. Equal messages of a call may be one object, and a
 * `structuredClone` would keep them so: a change to one would then change the other.
 */
export function copyApart<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value
  if (ArrayBuffer.isView(value)) return structuredClone(value)
  if (Array.isArray(value)) return value.map(copyApart) as Value
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copyApart(each)])) as Value
}
