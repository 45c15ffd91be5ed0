import { styleText } from 'node:util'
import { printable, unicodeEscape } from '../base/terminal/printable.ts'
import { oneLine, paragraphs, table } from '../base/terminal/text.ts'
import type { Detail, Item, Line, Outline, Section } from './outline.ts'
import { showEdit } from './shared-sections.ts'

export interface Form {
  colour?: boolean
  /** Cut no list and no text short. */
  all?: boolean
}

const MOST_ITEMS = 8
const MOST_LINES = 20

/**
 * CI services act on output that has `::` at the start of a line, or `##[`, `##vso[` or `##teamcity[` anywhere.
 * Inside a JSON string the escape reads as the character, so JSON keeps its meaning.
 */
export function withoutCiCommands(text: string): string {
  return text.replace(/(?<=^[^\S\n]*):(?=:)|#(?=#\w{0,12}\[)/gm, unicodeEscape)
}

const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ')

function showLine(parts: Line): string {
  return parts
    .map((part) => (typeof part === 'string' ? part : oneLine(part.quoted)))
    .join('')
    .trimEnd()
}

export function firstLines(text: string, all = false, most = MOST_LINES): string {
  const lines = printable(text).split('\n')
  const rest = all ? 0 : lines.length - most
  return (rest > 1 ? [...lines.slice(0, most), `… and ${rest} more lines`] : lines).join('\n')
}

function showDetail(detail: Detail, form: Form): string {
  if (Array.isArray(detail)) return showLine(detail)
  if ('edit' in detail)
    return (detail.isNested ? indent : String)(showEdit(detail.edit, form.colour ?? false, form.all ?? false))
  if ('text' in detail) return firstLines(detail.text, form.all)
  if ('table' in detail) return table(detail.table.map((row) => row.map(showLine)))
  if ('command' in detail) return indent(printable(detail.command))
  return indent(detail.details.map((each) => showDetail(each, form)).join('\n'))
}

export function showItem({ line, details = [] }: Item, form: Form): string {
  return withoutCiCommands(
    [showLine(line), ...details.map((detail) => indent(showDetail(detail, form)))].join('\n'),
  )
}

function showSection({ heading, opening = [], items, ending = [] }: Section, form: Form): string {
  const shown = form.all ? items : items.slice(0, MOST_ITEMS)
  const rest = items.length - shown.length
  const lines = [
    ...opening.map((detail) => showDetail(detail, form)),
    ...shown.map((item) => showItem(item, form)),
    ...(rest > 0 ? [`… and ${rest} more, which --all shows`] : []),
    ...ending.map((detail) => showDetail(detail, form)),
  ]
  const title = form.colour ? styleText('bold', heading, { validateStream: false }) : heading
  return lines.length === 0 ? '' : `${title}\n${indent(lines.join('\n'))}`
}

export function toTerminal({ opening, sections }: Outline, form: Form = {}): string {
  return withoutCiCommands(
    paragraphs(showLine(opening), ...sections.map((section) => showSection(section, form))),
  )
}
