// Edits a config as text, at the places that a parser names, so that its comments and its layout stay.
import { child, type Node, propertyOf, type SourceText, UnsafeEdit } from './read-source.ts'

function quoted({ text, isJson }: SourceText, value: string): string {
  const prefersDouble = isJson || (text.includes('"') && !text.includes("'"))
  return prefersDouble ? JSON.stringify(value) : `'${value}'`
}

const splice = (text: string, start: number, end: number, added: string): string =>
  text.slice(0, start) + added + text.slice(end)

/** The line break and the indent before `node`, or a space where it shares its line. */
function gapBefore(text: string, node: Node | undefined): string {
  return (node && /\n[ \t]*$/.exec(text.slice(0, node.start))?.[0]) ?? ' '
}

function addProperty(
  source: SourceText,
  object: Node,
  [name = '', ...rest]: string[],
  value: string,
): string {
  const { text, isJson, config } = source
  const last = object.properties?.at(-1)
  // npm writes JSON with a line for each key.
  const step = isJson ? gapBefore(text, config.properties?.[0]).replace(/^\n|^ $/, '') : ''
  const outer = /\n[ \t]*(?=[^\n]*$)/.exec(text.slice(0, object.start))?.[0] ?? '\n'
  const braced = (inner: string, gap: string): string =>
    step ? `{${gap}${step}${inner}${gap}}` : `{ ${inner} }`
  const entry = (key: string, [next, ...more]: string[], gap: string): string =>
    `${isJson ? JSON.stringify(key) : key}: ${next === undefined ? value : braced(entry(next, more, gap + step), gap)}`
  if (last !== undefined) {
    const gap = gapBefore(text, last)
    // A comment at the end of the line stays with its property.
    const [tail = '', comma = '', comment = ''] = /^(,?)([ \t]*\/\/.*)(?=\n)/.exec(text.slice(last.end)) ?? []
    const before = tail === '' ? `,${gap}` : `,${comment}${gap === ' ' ? '\n' : gap}`
    return splice(text, last.end, last.end + tail.length, before + entry(name, rest, gap) + comma)
  }
  const inside = text.slice(object.start + 1, object.end - 1)
  const added = braced(entry(name, rest, outer + step), outer)
  return splice(
    text,
    object.start,
    object.end,
    inside.trim() === '' ? added : `${added.slice(0, -2)}${inside}}`,
  )
}

/** Writes `fresh` at a path that is not there yet, or has `change` edit the value that is. */
function put(
  source: SourceText,
  path: string[],
  fresh: string,
  change: (value: Node) => string | undefined,
): string {
  let object = source.config
  for (const [depth, name] of path.entries()) {
    const property = propertyOf(object, name)
    const later = object.properties?.filter(({ start }) => start > (property?.start ?? -1)) ?? []
    if (later.some(({ type, computed }) => type === 'SpreadElement' || computed))
      throw new UnsafeEdit(`takes settings from another object, which may hold "${name}"`)
    if (property === undefined) return addProperty(source, object, path.slice(depth), fresh)
    const value = child(property, 'value')
    const changed = value && depth === path.length - 1 ? change(value) : undefined
    if (changed !== undefined) return changed
    if (value?.type !== 'ObjectExpression') break
    object = value
  }
  throw new UnsafeEdit(`does not spell out its "${path.join('.')}"`)
}

/** The text with `item` first in the list at `path`. A single string there becomes a list. */
export function withListItem(source: SourceText, path: string[], item: string): string {
  const { text } = source
  const added = quoted(source, item)
  return put(source, path, `[${added}]`, ({ type, start, end, elements }) => {
    if (type === 'StringLiteral') return splice(text, start, end, `[${added}, ${text.slice(start, end)}]`)
    if (elements === undefined) return undefined
    const [first] = elements
    return first
      ? splice(text, first.start, first.start, `${added},${gapBefore(text, first)}`)
      : splice(text, start + 1, start + 1, added)
  })
}

export function withString(source: SourceText, path: string[], value: string): string {
  const added = quoted(source, value)
  return put(source, path, added, ({ type, start, end }) =>
    type === 'StringLiteral' ? splice(source.text, start, end, added) : undefined,
  )
}
