import { counted } from '../../base/terminal/printable.ts'
import { oneLine, paragraphs, truncate } from '../../base/terminal/text.ts'
import { fewestToTell } from '../../compare/stats/paired.ts'
import { indentedTable } from '../show.ts'
import {
  type Compared,
  comparisonClaim,
  metricRows,
  passedOf,
  rankingClaim,
  type Ranks,
  realDifferences,
  standingRows,
} from './figures.ts'
import type { RateChange } from './result-comparison.ts'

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

export function describeComparison(comparison: Compared): string {
  const { names, moved, notes } = comparison
  const caseRows = moved.slice(0, MOST_CASES).map(({ id, place, difference, before, after }) => {
    const [failure = ''] = (difference < 0 ? after : before).runs.flatMap(({ failures }) => failures)
    return [id, place, passedOf(before), passedOf(after), failure]
  })
  return paragraphs(
    oneLine(comparisonClaim(comparison)),
    indentedTable(metricRows(comparison)),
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

/** The first row is the header. */
export function partingRows({ standings, parting }: Ranks, most: number): string[][] {
  return [
    ['Case', 'Question', ...standings.map(({ name }) => name)],
    ...parting
      .slice(0, most)
      .map(({ id, input = '', place, sides }) => [
        input !== '' && id.startsWith(input.slice(0, 40)) ? place : id,
        truncate(input.replace(/\s+/g, ' '), 70),
        ...sides.map(passedOf),
      ]),
  ]
}

export function describeRanking(ranking: Ranks): string {
  const { parting, notes } = ranking
  return paragraphs(
    oneLine(rankingClaim(ranking)),
    indentedTable(standingRows(ranking)),
    realDifferences(ranking).map(oneLine),
    parting.length === 0 ? '' : indentedTable(partingRows(ranking, MOST_CASES)),
    parting.length > MOST_CASES
      ? `… and ${counted(parting.length - MOST_CASES, 'more case')} on which they differ.`
      : '',
    notes.map(oneLine),
  )
}
