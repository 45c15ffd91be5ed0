import { styleText } from 'node:util'
import { truncate } from '../base/terminal/plain-text.ts'
import { printable } from '../base/terminal/printable.ts'
import { wordDiff } from '../base/terminal/word-diff.ts'
import type { Edit } from '../project/changes/model.ts'
import { tokenF1 } from '../text/token-f1.ts'

const LONGEST_SIDE = 300
const LONGEST_WEIGHED = 5000
/** Texts with fewer words in common read better one after the other than woven together. */
const LEAST_OVERLAP = 0.5

/** Both sides of an edit on a line or two, safe to print. `isWhole`: keep its line breaks, and far more of it. */
export function showEdit(
  { before, after }: Pick<Edit, 'before' | 'after'>,
  colour: boolean,
  isWhole: boolean,
): string {
  const flat = (text: string): string => (isWhole ? text : text.replaceAll('\n', '\\n'))
  if (
    before &&
    after &&
    tokenF1(before.slice(0, LONGEST_WEIGHED), after.slice(0, LONGEST_WEIGHED)) >= LEAST_OVERLAP
  ) {
    const limits = isWhole ? { context: 300, longest: 20_000, most: 1000 } : { longest: 120, most: 8 }
    return flat(wordDiff(before, after, { colour, ...limits }))
  }
  const side = (sign: '-' | '+', text: string | undefined): string[] => {
    if (text === undefined) return []
    const shown = flat(printable(isWhole ? text : truncate(text, LONGEST_SIDE)) || '""').replace(
      /^/gm,
      `${sign} `,
    )
    return [colour ? styleText(sign === '+' ? 'green' : 'red', shown, { validateStream: false }) : shown]
  }
  return [...side('-', before), ...side('+', after)].join('\n')
}
