import { isObject } from '../../base/json/json.ts'

/** The types found at each path of some JSON values. All items of a list share one path. */
export type Shape = Map<string, { parent: string; types: Set<string> }>

export interface ShapeChange {
  path: string
  change: 'dropped' | 'added' | 'retyped'
}

// A model stuck on opening brackets must not exhaust the stack.
const LONGEST_PATH = 500
const MODELS_OWN = /\.(?:input|args|arguments|delta|parts\[\])$/

/**
 * With `isEnvelope`, the values are a provider's replies or events. Objects are then told apart by their
 * `type`, as in `content[text].text`, and what the model itself wrote is left out.
 */
export function shapeOf(values: readonly unknown[], isEnvelope = false): Shape {
  const shape: Shape = new Map()
  const tagOf = (value: unknown): string =>
    isEnvelope && isObject(value) && typeof value.type === 'string' ? value.type : ''
  function visit(value: unknown, path: string, parent: string): void {
    const entry = shape.get(path) ?? { parent, types: new Set() }
    shape.set(path, entry)
    if (value === null || path.length > LONGEST_PATH) return
    entry.types.add(Array.isArray(value) ? 'list' : typeof value === 'bigint' ? 'number' : typeof value)
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[${tagOf(item)}]`, path)
    if (!isObject(value) || (isEnvelope && MODELS_OWN.test(path))) return
    for (const [key, member] of Object.entries(value)) {
      const below = path === '' ? key : `${path}.${key}`
      visit(
        member,
        tagOf(member) === '' || MODELS_OWN.test(below) ? below : `${below}[${tagOf(member)}]`,
        path,
      )
    }
  }
  for (const value of values)
    visit(value, values.length > 1 && tagOf(value) !== '' ? `[${tagOf(value)}]` : '', '')
  return shape
}

/** The topmost fields that `from` has and `to` lacks. A list may be empty, and an object null. */
function missing(from: Shape, to: Shape): string[] {
  return [...from]
    .filter(
      ([path, { parent }]) => !to.has(path) && !path.endsWith(']') && to.get(parent)?.types.has('object'),
    )
    .map(([path]) => path)
}

export function compareShapes(before: Shape, after: Shape): ShapeChange[] {
  const retyped = [...before].filter(([path, { types }]) => {
    const now = after.get(path)?.types ?? new Set()
    return types.size > 0 && now.size > 0 && [...now].every((type) => !types.has(type))
  })
  return [
    ...missing(before, after).map((path) => ({ path, change: 'dropped' as const })),
    ...retyped.map(([path]) => ({ path, change: 'retyped' as const })),
    ...missing(after, before).map((path) => ({ path, change: 'added' as const })),
  ]
}
