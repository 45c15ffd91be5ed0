import { oneLine, paragraphs } from '../../base/terminal/plain-text.ts'
import { counted } from '../../base/terminal/printable.ts'
import { indentedTable, showPercent, showScore } from '../show.ts'
import { fewestToTell } from '../stats/paired.ts'
import type { CaseSide, RateChange, ResultComparison } from './result-comparison.ts'

export const ALPHA = 0.05
const MOST_CASES = 20

export function notesOn({ verdict, interval }: RateChange, moved: number, lopsided: string[]): string[] {
  const needed = fewestToTell(ALPHA)
  const isDoubtful = verdict === 'not-detected' && interval[0] * interval[1] > 0
  return [
    lopsided.length > 0 &&
      `The sides were not scored alike: some cases have ${lopsided.join(', ')} on one side only. That alone can move the overall rate, so go by each metric.`,
    moved > 0 && moved < needed
      ? `Only ${counted(moved, 'case')} moved, and it takes ${needed} to tell a difference from chance.`
      : isDoubtful && 'The interval leaves out zero, but the exact test does not bear that out.',
  ].filter((note) => note !== false)
}

function points(value: number): string {
  const rounded = Number((value * 100).toFixed(1))
  return `${rounded > 0 ? '+' : ''}${rounded}`
}

const rangeOf = ({ interval }: RateChange): string => interval.map(points).join(' to ')

/** One sentence with the verdict and its figures. */
function headlineOf(comparison: Omit<ResultComparison, 'summary'>): string {
  const { names, verdict, before, after, difference, cases, pValue } = comparison
  const claim =
    verdict === 'not-detected'
      ? `No difference detected from "${names.before}" to "${names.after}"`
      : `"${names.after}" is ${verdict} than "${names.before}"`
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`
  return `${claim}: ${showPercent(before)} → ${showPercent(after)} passed over ${counted(cases, 'case')}, ${points(difference)} points (95% interval ${rangeOf(comparison)}, ${p}).`
}

export function describeComparison(comparison: Omit<ResultComparison, 'summary'>): string {
  const { names, metrics, moved, notes } = comparison
  const passed = ({ runs }: CaseSide): string => `${runs.filter(({ pass }) => pass).length}/${runs.length}`
  const caseRows = moved.slice(0, MOST_CASES).map(({ id, place, difference, before, after }) => {
    const [failure = ''] = (difference < 0 ? after : before).runs.flatMap(({ failures }) => failures)
    return [id, place, passed(before), passed(after), failure]
  })
  return paragraphs(
    oneLine(headlineOf(comparison)),
    indentedTable([
      ['Metric', names.before, names.after, 'Points', '95% interval', 'Mean score', 'Verdict'],
      ...metrics.map((each) => [
        each.name,
        showPercent(each.before),
        showPercent(each.after),
        points(each.difference),
        rangeOf(each),
        `${showScore(each.score.before)} → ${showScore(each.score.after)}`,
        each.verdict,
      ]),
    ]),
    moved.length === 0
      ? ''
      : indentedTable([
          ['Case', 'From', names.before, names.after, 'Failure on the worse side'],
          ...caseRows,
        ]),
    moved.length > MOST_CASES ? `… and ${counted(moved.length - MOST_CASES, 'more case')} that moved.` : '',
    notes.map(oneLine),
  )
}
