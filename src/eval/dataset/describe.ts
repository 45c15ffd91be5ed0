import { showPercent, showScore } from '../../base/figures.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { indentedTable, labelOf } from '../show.ts'
import type { CaseResult, DatasetResult, Rate } from './result.ts'

const MOST_LINES = 20

function rateCells({ passed, runs, passRate, interval }: Rate): string[] {
  return [`${passed}/${runs}`, showPercent(passRate), interval.map(showPercent).join(' to ')]
}

function firstFailure({ results }: CaseResult): string {
  const score = results.flatMap((run) => run.scores).find((each) => !each.pass)
  return score === undefined ? '' : `${labelOf(score)}: ${score.reason}`
}

/** The gates missed, each metric's rate, and the worst cases. */
export function describeDataset({ failures, metrics, cases }: DatasetResult): string {
  const failing = cases.filter((each) => each.passRate < 1).sort((a, b) => a.passRate - b.passRate)
  const rest = (all: unknown[], noun: string): string[] =>
    all.length > MOST_LINES ? [`… and ${counted(all.length - MOST_LINES, noun)}.`] : []
  const rateHeads = ['Passed', 'Rate', '95% interval']
  const caseRows = failing
    .slice(0, MOST_LINES)
    .map((each) => [each.id, each.place, ...rateCells(each), firstFailure(each)])
  return [
    printable([...failures.slice(0, MOST_LINES), ...rest(failures, 'more missed gate')].join('\n')),
    indentedTable([
      ['Metric', ...rateHeads, 'Mean score'],
      ...metrics.map((each) => [each.name, ...rateCells(each), showScore(each.meanScore)]),
    ]),
    ...(failing.length === 0
      ? []
      : [indentedTable([['Case', 'From', ...rateHeads, 'First failure'], ...caseRows])]),
    ...rest(failing, 'more failing case'),
  ].join('\n\n')
}
