import { distance } from 'fastest-levenshtein'

/** ` Did you mean "record"?`, or nothing where no choice is close. */
export function didYouMean(word: string, choices: readonly string[]): string {
  const [nearest] = choices
    .map((choice) => ({ choice, edits: distance(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ choice, edits }) => edits < choice.length && edits <= Math.max(2, choice.length / 2))
    .sort((a, b) => a.edits - b.edits)
  return nearest === undefined ? '' : ` Did you mean "${nearest.choice}"?`
}
