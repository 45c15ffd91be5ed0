import { wordsOf } from './words.ts'

/** How many items two lists share, each counted as often as both have it. */
function countShared(a: readonly string[], b: readonly string[]): number {
  const left = new Map<string, number>()
  for (const item of a) left.set(item, (left.get(item) ?? 0) + 1)
  let shared = 0
  for (const item of b) {
    const count = left.get(item) ?? 0
    if (count > 0) shared++
    left.set(item, count - 1)
  }
  return shared
}

/** The F1 of two multisets, from 0 to 1. Two empty ones are equal. */
export function overlap(a: readonly string[], b: readonly string[]): number {
  return a.length + b.length === 0 ? 1 : (2 * countShared(a, b)) / (a.length + b.length)
}

/** The F1 of two texts' lower-cased words, from 0 to 1. */
export function tokenF1(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)]
  if (first.length + second.length > 0) return overlap(first, second)
  // Texts without a word, such as two emoji, can still differ.
  return overlap(a.match(/\S/gu) ?? [], b.match(/\S/gu) ?? [])
}
