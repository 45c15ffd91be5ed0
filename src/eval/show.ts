import { inspect } from 'node:util'
import type { Path } from '../base/json/json-path.ts'
import { printable } from '../base/terminal/printable.ts'
import { table } from '../base/terminal/text.ts'

/** The start of a text. It never ends inside a word, where a scrubber would not know half a secret. */
export function excerpt(text: string, longest = 80): string {
  if (text.length <= longest) return text
  const start = text.slice(0, longest + 1).replace(/[\w.@%+/=-]+$|[^]$/u, '')
  return `${start.trimEnd()}…`
}

/** Any value, on one short line that is safe to print. */
export function show(value: unknown, longest = 80): string {
  if (typeof value === 'string') return printable(JSON.stringify(excerpt(value, longest)))
  const text = inspect(value, { depth: 4, breakLength: Infinity, compact: true, maxArrayLength: 20 })
  return printable(excerpt(text.replace(/(?<!\s)\s*\n\s*/g, ' '), longest))
}

/** `Contains "Paris"`. */
export function labelOf({ name, about }: { name: string; about?: string }): string {
  return about === undefined ? name : `${name} ${about}`
}

/** Indented columns, safe to print. The first row is the header. */
export function indentedTable(rows: string[][]): string {
  return table(rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')))).replace(/^(?=.)/gm, '  ')
}

/** What stands at `path`, if anything does. */
export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, step) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step)
        ? (value as Record<string, unknown>)[step]
        : undefined,
    root,
  )
}

/** As much of a path into a body as sent as one of the scrubbed bodies has. A key can be a secret too. */
export function shownPath(path: Path, ...scrubbed: unknown[]): Path {
  const hidden = path.findIndex((_, index) =>
    scrubbed.every((body) => valueAt(body, path.slice(0, index + 1)) === undefined),
  )
  return hidden < 0 ? path : path.slice(0, hidden)
}
