// What a report says, before it has a form. Users' and models' words are kept apart from llmh's own, so that each
// form can make them harmless in its way.
import { dollars } from '../base/figures.ts'
import { counted } from '../base/terminal/printable.ts'
import type { Usage } from '../models/usage.ts'
import type { Edit } from '../project/changes/model.ts'

/** A line, in which each object is a user's or a model's text. */
export type Line = (string | { quoted: string })[]

export type Detail =
  | Line
  /** Shown as a word diff. */
  | { edit: Pick<Edit, 'before' | 'after'>; isNested?: boolean }
  /** A user's or a model's text of several lines, or a table of them. */
  | { text: string }
  | { command: string }
  /** The first row is the header. */
  | { table: Line[][] }
  /** One level further in. */
  | { details: Detail[] }

export interface Item {
  line: Line
  details?: Detail[]
}

export interface Section {
  heading: string
  /** Comes before the items. */
  opening?: Detail[]
  items: Item[]
  /** Follows the items, however many of them are shown. */
  ending?: Detail[]
}

export interface Outline {
  title: Line
  opening: Line
  sections: Section[]
}

/** Text in a template is llmh's own, and so are numbers and lines. Each string that is put in is quoted. */
export function line(own: TemplateStringsArray, ...values: (string | number | Line)[]): Line {
  return own.flatMap((text, index): Line => {
    const value = values[index] ?? []
    return [text, ...(typeof value === 'string' ? [{ quoted: value }] : [value].flat().map(ownText))]
  })
}

function ownText(value: number | Line[number]): Line[number] {
  return typeof value === 'number' ? String(value) : value
}

/** The line that stands for what a list leaves out, if it leaves out any. */
export function andMore(count: number): Line[] {
  return count > 0 ? [[`… and ${count} more`]] : []
}

export function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens
}

/** `$0.0123 and 4.5 s`, less what is unknown. */
export function costAndTime({ calls, cost, unpriced, durationMs }: Usage): string {
  const unknown =
    unpriced > 0 && unpriced < calls ? ` (no price is known for ${counted(unpriced, 'call')})` : ''
  return `${cost > 0 ? `${dollars(cost)} and ` : ''}${(durationMs / 1000).toFixed(1)} s${cost > 0 ? unknown : ''}`
}
