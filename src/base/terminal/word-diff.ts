import { styleText } from 'node:util'
import { diffArrays } from 'diff'
import { printable } from './printable.ts'

export interface WordDiffOptions {
  /** Red and green on top of the brackets. Default false. */
  colour?: boolean
  /** Unchanged characters kept on each side of a change. Default 40. */
  context?: number
  /** Characters kept of one removed or added passage. Default 200. */
  longest?: number
  /** Passages shown before the rest is left out. Default 12. */
  most?: number
}

interface Part {
  value: string[]
  added?: boolean
  removed?: boolean
}

// Scripts that put no space between words are compared character by character.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}\p{M}]{1,40}|\s{1,40}|[^]/gu

// Words take tens of times their size in memory. A longer changed passage is shown by its two ends.
const LONGEST_COMPARED = 2_000_000

/** How much two texts, or two lists, share at their start and at their end. */
export function commonEnds(
  before: string | string[],
  after: string | string[],
): [start: number, end: number] {
  const shorter = Math.min(before.length, after.length)
  let [start, end] = [0, 0]
  while (start < shorter && before[start] === after[start]) start++
  while (end < shorter - start && before[before.length - 1 - end] === after[after.length - 1 - end]) end++
  return [start, end]
}

/** The words of each text, less what both share more than `margin` characters away from any change. */
function wordsToCompare(before: string, after: string, margin: number): [string[], string[]] {
  const [start, end] = commonEnds(before, after)
  const isHuge = Math.max(before.length, after.length) - start - end > LONGEST_COMPARED
  const wordsOf = (text: string): string[] => {
    const [from, to] = [Math.max(0, start - margin), text.length - end]
    if (isHuge) return [text.slice(from, start), text.slice(start, to), text.slice(to, to + margin)]
    return text.slice(from, to + margin).match(WORD) ?? []
  }
  return [wordsOf(before), wordsOf(after)]
}

function partsOf(before: string[], after: string[]): Part[] {
  const [start, end] = commonEnds(before, after)
  const removed = before.slice(start, before.length - end)
  const added = after.slice(start, after.length - end)
  // The bound keeps the time linear. Past it, the texts have little in common anyway.
  const middle = diffArrays(removed, added, { maxEditLength: 400 }) ?? [
    { value: removed, removed: true },
    { value: added, added: true },
  ]
  return [{ value: before.slice(0, start) }, ...middle, { value: before.slice(before.length - end) }].filter(
    (part) => part.value.length > 0,
  )
}

function shorten(text: string, head: number, tail: number): string {
  if (text.length <= head + tail + 1) return text
  return `${text.slice(0, head)}…${text.slice(text.length - tail)}`
}

/** One text that shows both: `Be [-brief-]{+thorough+}.` It is safe to print. */
export function wordDiff(before: string, after: string, options: WordDiffOptions = {}): string {
  const { colour = false, context = 40, longest = 200, most = 12 } = options
  const parts = partsOf(...wordsToCompare(before, after, context + 1000))
  let text = ''
  let shown = 0
  for (const [index, part] of parts.entries()) {
    const words = part.value.join('')
    if (!part.added && !part.removed) {
      text += printable(shorten(words, index === 0 ? 0 : context, index === parts.length - 1 ? 0 : context))
      continue
    }
    if (shown++ === most) return `${text}… (and more)`
    const passage = printable(shorten(words, longest / 2, longest / 2))
    const marked = part.added ? `{+${passage}+}` : `[-${passage}-]`
    // The caller knows where the text is going, and has already asked that stream.
    text += colour ? styleText(part.added ? 'green' : 'red', marked, { validateStream: false }) : marked
  }
  return text
}
