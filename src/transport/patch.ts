type Method = (this: unknown, ...args: unknown[]) => unknown

/**
 * Puts `replace(original)` in place of a method. A second patch of the same method replaces the
 * first instead of wrapping it: Node's modules outlive a copy of llmh in runners that load one for
 * each test file, and only the newest copy knows the running test.
 */
export function patch<F extends (...args: never[]) => unknown>(
  owner: object,
  name: string,
  replace: (original: F) => F,
): void {
  const key = Symbol.for(`llmh.patch.${name}`)
  const earlier = Object.getOwnPropertyDescriptor(owner, key)?.value as
    | { original: F; current: F }
    | undefined
  if (earlier !== undefined) {
    earlier.current = replace(earlier.original)
    return
  }
  const original = Reflect.get(owner, name) as F
  const slot = { original, current: replace(original) }
  const patched: Method = function (...args) {
    return Reflect.apply(slot.current, this, args)
  }
  // The name, the length and such extras as `util.promisify.custom` stay visible.
  const { prototype: _prototype, ...properties } = Object.getOwnPropertyDescriptors(original as object)
  Object.defineProperties(patched, properties)
  Object.defineProperty(owner, key, { value: slot })
  Reflect.set(owner, name, patched)
}

/** The object on the prototype chain of `value`, itself included, that has `name` as its own. */
export function ownerOf(value: object | null, name: string): object | undefined {
  for (let each = value; each !== null; each = Object.getPrototypeOf(each) as object | null) {
    if (Object.hasOwn(each, name)) return each
  }
  return undefined
}
