import { table, truncate } from '../base/terminal/text.ts'
import { partingRows } from '../eval/compare/describe.ts'
import {
  figuresOf,
  metricRows,
  passedOf,
  rankingClaim,
  realDifferences,
  standingRows,
} from '../eval/compare/figures.ts'
import { notableChanges } from '../compare/changes.ts'
import { type Run, runOfText } from '../compare/run.ts'
import type { CaseSide, ResultComparison } from '../eval/compare/result-comparison.ts'
import type { RunTest } from '../project/last-run/model.ts'
import { andMore, type Detail, type Item, line } from './outline.ts'
import { testLine } from './shared-sections.ts'

const COLUMN_WIDTH = 44
const LONGEST_TEXT = 220
const ORDER = ['worse', 'better', 'not-detected']
// A line ends at a space, unless a word is longer than it.
const LINE = new RegExp(String.raw`\S.{0,${COLUMN_WIDTH - 1}}(?= |$)|\S{${COLUMN_WIDTH}}`, 'gu')

function wrapped(text: string): string[] {
  return truncate(text, LONGEST_TEXT).replace(/\s+/g, ' ').match(LINE) ?? ['(empty)']
}

/** A run that shows the change: one that passed on the better side, and one that failed on the worse. */
function columnOf(name: string, side: CaseSide, isWorse: boolean): string[] {
  const { text = '', failures = [] } = side.runs.find(({ pass }) => pass !== isWorse) ?? {}
  return [
    `${name}: ${passedOf(side)} pass`,
    ...wrapped(text),
    ...failures.slice(0, 1).flatMap((each) => wrapped(`Fails ${each}`)),
  ]
}

function caseDetails(
  { id, input, difference, before, after }: ResultComparison['moved'][number],
  names: ResultComparison['names'],
): Detail[] {
  const [left, right] = [
    columnOf(names.before, before, difference > 0),
    columnOf(names.after, after, difference < 0),
  ]
  // Worked out here, so that a test does not load the rules for text.
  const runsOf = ({ runs }: CaseSide): Run[] => runs.map(({ text }) => runOfText(text))
  const changes = notableChanges([{ question: '', before: runsOf(before), after: runsOf(after) }])
  const rows = Array.from({ length: Math.max(left.length, right.length) }, (_, at) => [
    left[at] ?? '',
    '|',
    right[at] ?? '',
  ])
  return [
    line`Case ${id} got ${[difference < 0 ? 'worse' : 'better']}`,
    ...(input === undefined || input === id ? [] : [line`Asked: ${truncate(input, LONGEST_TEXT)}`]),
    ...changes.map(({ summary }) => line`${summary}`),
    { text: table(rows) },
  ]
}

function comparisonItem(test: RunTest, comparison: ResultComparison, most: number): Item {
  const { names, verdict, moved, notes } = comparison
  const claim =
    verdict === 'worse' || verdict === 'better'
      ? line`${names.after} is ${[verdict]} than ${names.before}`
      : line`no difference detected from ${names.before} to ${names.after}`
  return {
    line: line`${testLine(test)}: ${claim}`,
    details: [
      [figuresOf(comparison)],
      { text: table(metricRows(comparison)) },
      ...notes.map((note) => line`${note}`),
      ...moved.slice(0, most).flatMap((each) => caseDetails(each, names)),
      ...andMore(moved.length - most),
    ],
  }
}

/** Every `compareResults` of a run with its two sides next to each other, those that got worse first. */
export function comparisonItems(tests: RunTest[], most: number): Item[] {
  return tests
    .flatMap((test) => (test.comparisons ?? []).map((comparison) => ({ test, comparison })))
    .sort((a, b) => ORDER.indexOf(a.comparison.verdict) - ORDER.indexOf(b.comparison.verdict))
    .map(({ test, comparison }) => comparisonItem(test, comparison, most))
}

export function rankingItems(tests: RunTest[], most: number): Item[] {
  return tests.flatMap((test) =>
    (test.rankings ?? []).map((ranking) => ({
      line: line`${testLine(test)}: ${rankingClaim(ranking)}`,
      details: [
        { text: table(standingRows(ranking)) },
        ...[...realDifferences(ranking), ...ranking.notes].map((text) => line`${text}`),
        ...(ranking.parting.length > 0 ? [{ text: table(partingRows(ranking, most)) }] : []),
        ...andMore(ranking.parting.length - most),
      ],
    })),
  )
}
