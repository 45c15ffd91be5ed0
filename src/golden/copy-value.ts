/**
 * A copy of the plain objects and arrays in a value. The comparison comes later, and by then a test that
 * did not await it may have changed them. Instances of classes, such as an SDK's results, stay as they are.
 */
export function copyValue(value: unknown, copies = new Map<unknown, object>(), depth = 0): unknown {
  // What is deeper is refused later, with a better error than an overflowing stack.
  if (typeof value !== 'object' || value === null || depth > 500) return value
  const prototype: unknown = Object.getPrototypeOf(value)
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null
  if (!isPlain && !Array.isArray(value)) return value
  const known = copies.get(value)
  if (known !== undefined) return known
  const copy = Array.isArray(value) ? [] : {}
  copies.set(value, copy)
  for (const key of Reflect.ownKeys(value)) {
    const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor
    if ('value' in property) property.value = copyValue(property.value, copies, depth + 1)
    Object.defineProperty(copy, key, property)
  }
  return copy
}
