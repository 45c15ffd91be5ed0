type Method = (this: unknown, ...args: unknown[]) => unknown

interface Slot<F> {
  replace: (original: F) => F
  /** The wrappers that llmh has put in this place. */
  wrappers: WeakSet<object>
}

/**
 * Puts `replace(original)` in place of a method. Patching again is cheap, and does two things. It
 * hands the patch to the newest copy of llmh, since Node's modules outlive the copies that a runner
 * loads for each test file. And it renews a patch that another tool has undone along with its own.
 */
export function patch<F extends (...args: never[]) => unknown>(
  owner: object,
  name: string,
  replace: (original: F) => F,
): void {
  const key = Symbol.for(`llmh.patch.${name}`)
  if (!Object.hasOwn(owner, key)) Object.defineProperty(owner, key, { value: { wrappers: new WeakSet() } })
  const slot = Reflect.get(owner, key) as Slot<F>
  slot.replace = replace
  const original = Reflect.get(owner, name) as F
  if (slot.wrappers.has(original)) return
  let made = { by: replace, method: replace(original) }
  const wrapper: Method = function (...args) {
    if (made.by !== slot.replace) made = { by: slot.replace, method: slot.replace(original) }
    return Reflect.apply(made.method, this, args)
  }
  // The name, the length and such extras as `util.promisify.custom` stay visible.
  const { prototype: _prototype, ...properties } = Object.getOwnPropertyDescriptors(original as object)
  slot.wrappers.add(Object.defineProperties(wrapper, properties))
  Reflect.set(owner, name, wrapper)
}

/** The object on the prototype chain of `value`, itself included, that has `name` as its own. */
export function ownerOf(value: object | null, name: string): object | undefined {
  for (let each = value; each !== null; each = Object.getPrototypeOf(each) as object | null) {
    if (Object.hasOwn(each, name)) return each
  }
  return undefined
}

/** A field that undici keeps under a private symbol with this description. */
export function privateField(value: object, name: string): unknown {
  const key = Object.getOwnPropertySymbols(value).find(({ description }) => description === name)
  return key && Reflect.get(value, key)
}
