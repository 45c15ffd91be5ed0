import type { Json } from '../../base/json/json.ts'
import { stringifyJson, tryParseJson } from '../../base/json/json.ts'

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US')
export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`
export const score = (value: number): string => `${Number(value.toFixed(2))}`
export const count = (number: number, noun: string): string =>
  `${whole(number)} ${noun}${number === 1 ? '' : 's'}`

export function duration(ms: number): string {
  return ms < 1000 ? `${whole(ms)} ms` : `${(ms / 1000).toFixed(1)} s`
}

/** On one line where it is short. */
export function jsonText(value: Json): string {
  const indented = stringifyJson(value, 2)
  return indented.length > 80 ? indented : indented.replace(/\n */g, ' ')
}

/** A tool's result is often JSON on one long line. */
export function indentIfJson(text: string): string {
  const value = /^[[{]/.test(text) ? tryParseJson(text) : undefined
  return value === undefined ? text : jsonText(value)
}

const WORD = '\\p{L}\\p{N}'

/**
 * The items that fit a search, in which quotes make a phrase. Those with its very words come first, and parts of
 * words count only where no item has them whole.
 */
export function searched<Item>(
  items: Item[],
  search: string,
  textsOf: (item: Item) => (string | undefined)[],
): Item[] {
  const terms = [...search.toLowerCase().matchAll(/"([^"]+)"?|[^\s"]+/g)].map(
    ([all, phrase]) => phrase ?? all,
  )
  if (terms.length === 0) return items
  const asWhole = (term: string): RegExp =>
    new RegExp(`(?<![${WORD}])${term.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}(?![${WORD}])`, 'u')
  const [words, phrase] = [terms.map(asWhole), asWhole(terms.join(' '))]
  const all = items.map((item) => ({ item, text: textsOf(item).join('\n').toLowerCase() }))
  const parts = all.filter(({ text }) => terms.every((term) => text.includes(term)))
  const wholes = parts.filter(({ text }) => words.every((word) => word.test(text)))
  const phrases = new Set(wholes.filter(({ text }) => phrase.test(text)))
  const found = wholes.length > 0 ? new Set([...phrases, ...wholes]) : parts
  return [...found].map(({ item }) => item)
}
