import { styleText } from 'node:util'
import { counted, printable } from '../base/terminal/printable.ts'
import { truncate } from '../base/terminal/text.ts'
import { wordDiff } from '../base/terminal/word-diff.ts'
import type { BaselineComparison } from '../eval/baseline/compare.ts'
import { describeChanges } from '../eval/baseline/describe.ts'
import type { Cause, Edit, Problem } from '../project/changes/model.ts'
import type { PendingTest } from '../project/review/review.ts'
import { tokenF1 } from '../text/words.ts'
import { type Detail, type Item, line, type Line, type Section } from './outline.ts'

/** How many rows of a table, and how many cases, an item shows unless all are asked for. */
export const MOST_ROWS = 5
const MOST_TESTS = 3

export function causeLine({ summary, tests }: Cause): Line {
  return line`${summary}, in ${[counted(tests.length, 'test')]}`
}

/** The summary says all of a short value, and a text needs what is around the edit. */
export function causeItem(cause: Cause): Item {
  const { edit, summary } = cause
  const isSaid = edit === undefined || [edit.before, edit.after].every((text) => summary.includes(text ?? ''))
  return { line: causeLine(cause), details: isSaid ? [] : [{ edit }] }
}

export function testLine({ title, file }: { title: string; file?: string }): Line {
  return file === undefined || title.startsWith(file) ? line`${title}` : line`${title} (${file})`
}

/** `In: a, b, c and 27 more`. With `all`, a list of them with their files. */
export function testsDetail(tests: { title: string; file?: string }[], all = false): Detail {
  if (all) return { details: tests.map(testLine) }
  const named = tests
    .slice(0, MOST_TESTS)
    .flatMap(({ title }, index) => line`${[index > 0 ? ', ' : '']}${title}`)
  return line`In: ${named}${[tests.length > MOST_TESTS ? ` and ${tests.length - MOST_TESTS} more` : '']}`
}

export function baselineTable(comparison: BaselineComparison, most: number): Detail {
  return { text: describeChanges(comparison, most).replace(/^ {2}/gm, '') }
}

export function baselineCounts({ regressions, improvements, added }: BaselineComparison): string {
  const counts = [
    regressions.length > 0 && counted(regressions.length, 'regression'),
    improvements.length > 0 && counted(improvements.length, 'improvement'),
    added.length > 0 && counted(added.length, 'new score'),
  ]
  return counts.filter(Boolean).join(', ') || 'no change'
}

export function pendingSection(pending: PendingTest[]): Section {
  const { length } = pending.filter(({ isUnfinished }) => isUnfinished)
  const unfinished =
    length > 0
      ? [
          [
            `A run did not finish, and left ${counted(length, 'test')} half recorded. LLMH_MODE=hybrid goes on from there.`,
          ],
        ]
      : []
  const ending =
    pending.length > 0
      ? [
          ...unfinished,
          [`${counted(pending.length, 'test waits', 'tests wait')} for review:`],
          { command: 'npx llmh review' },
        ]
      : []
  const failed = pending.flatMap(({ title, failure }) =>
    failure === undefined
      ? []
      : {
          line: line`${title} failed with these replies: ${truncate(failure.replace(/\s+/g, ' '), LONGEST_SIDE)}`,
        },
  )
  return { heading: 'Pending', items: failed, ending }
}

export function problemSection(problems: Problem[]): Section {
  return { heading: 'Problems', items: problems.map(({ message }) => ({ line: line`${message}` })) }
}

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
