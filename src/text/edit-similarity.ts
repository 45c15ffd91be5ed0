import { createRequire } from 'node:module'
import { distance } from 'fastest-levenshtein'
import { LIMITS, tooLarge } from '../base/limits.ts'

const require = createRequire(import.meta.url)

/** One minus the Levenshtein distance over the longer length, in UTF-16 units. Equal texts score 1. */
export function editSimilarity(a: string, b: string): number {
  if (a === b) return 1
  const shorter = Math.min(a.length, b.length)
  let start = 0
  while (start < shorter && a[start] === b[start]) start++
  let end = 0
  while (end < shorter - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++
  const [left, right] = [a.slice(start, a.length - end), b.slice(start, b.length - end)]
  if (left.length * right.length > LIMITS.editDistanceCharacters ** 2) {
    throw tooLarge(
      `Texts of ${a.length} and ${b.length} characters are too long for edit distance, which takes up to ${LIMITS.editDistanceCharacters.toLocaleString('en')} each. Use { method: 'dice' }.`,
    )
  }
  return 1 - distance(left, right) / Math.max(a.length, b.length)
}

/** The Dice coefficient of the texts' pairs of characters, ignoring letter case. Equal texts score 1. */
export function diceSimilarity(a: string, b: string): number {
  // The library gives 0 to a text of fewer than two characters, even against itself.
  if (a.toLowerCase() === b.toLowerCase()) return 1
  const { stringSimilarity } = require('string-similarity-js') as typeof import('string-similarity-js')
  return stringSimilarity(a, b)
}
