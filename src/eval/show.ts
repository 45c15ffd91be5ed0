import { inspect } from 'node:util'
import { printable } from '../core/printable.ts'

/** The start of a text. It never ends inside a word, where a scrubber would not know half a secret. */
export function excerpt(text: string, longest = 80): string {
  if (text.length <= longest) return text
  const start = text.slice(0, longest + 1).replace(/[\w.@%+/=-]+$|[^]$/u, '')
  return `${start.trimEnd()}…`
}

/** Any value, on one short line. */
export function show(value: unknown, longest = 80): string {
  if (typeof value === 'string') return JSON.stringify(excerpt(value, longest))
  const text = inspect(value, { depth: 4, breakLength: Infinity, compact: true, maxArrayLength: 20 })
  return excerpt(text.replace(/\s*\n\s*/g, ' '), longest)
}

export function showScore(score: number): string {
  return String(Number(score.toFixed(4)))
}

export function showPercent(rate: number): string {
  return `${Number((rate * 100).toFixed(1))}%`
}

/** `Contains "Paris"`. */
export function labelOf({ name, about }: { name: string; about?: string }): string {
  return about === undefined ? name : `${name} ${about}`
}

/** Indented columns, safe to print. The first row is the header. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell.replace(/\s+/g, ' '))))
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  )
  return cells
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd())
    .join('\n')
}
