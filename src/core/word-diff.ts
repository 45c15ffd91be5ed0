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

function partsOf(before: string[], after: string[]): Part[] {
  const shorter = Math.min(before.length, after.length)
  let start = 0
  while (start < shorter && before[start] === after[start]) start++
  let end = 0
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++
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
  const parts = partsOf(before.match(WORD) ?? [], after.match(WORD) ?? [])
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
    text += colour ? `\u001B[${part.added ? 32 : 31}m${marked}\u001B[39m` : marked
  }
  return text
}
