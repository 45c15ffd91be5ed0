import { parse } from 'csv-parse/sync'
import { codeOf, messageOf } from '../../errors.ts'
import { counted } from '../../terminal/printable.ts'
import { badRow, columnKey, type Item } from './row.ts'

interface Line {
  line: number
  cells: string[]
}

const SEPARATORS = [',', ';', '\t', '|']
const SAMPLE_RECORDS = 50

const filled = ({ cells }: Line): number => cells.filter((cell) => cell.trim() !== '').length

/** The lines that hold something, up to the first that cannot be read. */
function split(
  text: string,
  delimiter: string,
  to?: number,
): { lines: Line[]; next: number; error?: unknown } {
  const lines: Line[] = []
  let next = 1
  const keep = (cells: string[], info: { lines: number }): null => {
    const line = { line: next, cells }
    if (filled(line) > 0) lines.push(line)
    next = info.lines + 1
    return null
  }
  try {
    // Relaxed quotes let `a 5" nail` stand unquoted, as people type it.
    parse(text, { delimiter, to, trim: true, relax_column_count: true, relax_quotes: true, on_record: keep })
    return { lines, next }
  } catch (error) {
    return { lines, next, error }
  }
}

/** Titles and notes above the header fill one cell each. A known name settles any doubt. */
function headerIndex(lines: Line[], known: ReadonlySet<string>): number {
  const top = lines.slice(0, 10)
  const wide = top.findIndex((line) => filled(line) > 1)
  const named = top.findIndex(({ cells }) => cells.some((cell) => known.has(columnKey(cell))))
  // Below a line as full as itself, a known name is a cell's value.
  const isHeader =
    named >= 0 && top.slice(0, named).every((line) => filled(line) < Math.max(2, filled(top[named]!)))
  return isHeader ? named : Math.max(0, wide)
}

/** The separator under which the header names a known column, and most rows are as wide as it. */
function guessSeparator(text: string, known: ReadonlySet<string>): string {
  const guesses = SEPARATORS.map((separator) => {
    const { lines } = split(text, separator, SAMPLE_RECORDS)
    const [header, ...rows] = lines.slice(headerIndex(lines, known))
    const cells = header?.cells ?? []
    const named = cells.filter((cell) => known.has(columnKey(cell))).length
    const fitting = cells.length < 2 ? -1 : rows.filter((row) => row.cells.length === cells.length).length
    return { separator, named, fitting, width: cells.length }
  })
  guesses.sort((a, b) => b.named - a.named || b.fitting - a.fitting || b.width - a.width)
  return guesses[0]!.separator
}

function valuesOf(path: string, header: Line, { line, cells }: Line): Record<string, string> {
  const names = header.cells.map((name) => name.trim())
  const width = names.findLastIndex((name) => name !== '') + 1
  const stray = cells.findIndex((cell, index) => index > 0 && cell !== '' && !names[index])
  if (cells.length < width || stray >= width) {
    const fix =
      cells.length < width
        ? 'Add the missing cells, even if empty'
        : 'Put double quotes around a cell that holds the separator'
    throw badRow(
      path,
      line,
      `this row has ${counted(cells.length, 'cell')}, but the header on line ${header.line} has ${width} (${names.slice(0, width).join(', ')}). ${fix}.`,
    )
  }
  if (stray >= 0)
    throw badRow(path, line, `column ${stray + 1} has a value but no name. Name it on line ${header.line}.`)
  // A first column with no name is the row number that data frames write.
  return Object.fromEntries(names.flatMap((name, index) => (name === '' ? [] : [[name, cells[index] ?? '']])))
}

export function csvRows(path: string, whole: string, columns: readonly string[]): Item[] {
  const known = new Set(columns.map(columnKey))
  const declared = /^"?sep=(.)"?[,;\t]*$/im.exec(whole.slice(0, whole.indexOf('\n') + 1))
  const text = declared === null ? whole : whole.slice(declared[0].length)
  const { lines, next, error } = split(text, declared?.[1] ?? guessSeparator(text, known))
  if (error !== undefined) {
    const problem = /QUOTE/.test(codeOf(error) ?? '')
      ? 'a double quote in this row is not closed'
      : messageOf(error)
    throw badRow(
      path,
      next,
      `${problem}. Put quotes around the whole cell, and write a quote inside it twice ("").`,
    )
  }
  const [header, ...rows] = lines.slice(headerIndex(lines, known))
  if (header === undefined) return []
  const seen = new Set<string>()
  for (const name of header.cells.filter((cell) => cell.trim() !== '')) {
    if (seen.has(columnKey(name)))
      throw badRow(path, header.line, `two columns are named "${name}". Rename one.`)
    seen.add(columnKey(name))
  }
  return rows.map((row) => ({ line: row.line, value: valuesOf(path, header, row) }))
}
