import { showPercent, showScore } from '../../base/figures.ts'
import { indentedTable, labelOf } from '../show.ts'
import { type BaselineChange, type BaselineComparison, compareEntries } from './compare.ts'
import { readBaseline } from './file.ts'

function side(score: number | undefined, passRate = 0): string {
  if (score === undefined) return '-'
  return `${showScore(score)} (${passRate === 1 ? 'pass' : passRate === 0 ? 'fail' : `${showPercent(passRate)} pass`})`
}

function rowOf(change: BaselineChange): string[] {
  return [
    change.case ?? '',
    labelOf({ name: change.metricName, about: change.about }),
    side(change.baseline, change.baselinePassRate),
    side(change.current, change.currentPassRate),
    `${change.kind.replaceAll('-', ' ')}${change.reason === undefined ? '' : `: ${change.reason}`}`,
  ]
}

/** A table of the changes, regressions first, cut off after `most`. */
export function describeChanges(
  { regressions, improvements, added }: BaselineComparison,
  most = Infinity,
): string {
  const changes = [...regressions, ...improvements, ...added]
  if (changes.length === 0) return '  No score has changed.'
  const firstColumn = changes.some((change) => change.case !== undefined) ? 0 : 1
  const rows = [['Case', 'Metric', 'Baseline', 'Now', 'Change'], ...changes.slice(0, most).map(rowOf)]
  return (
    indentedTable(rows.map((row) => row.slice(firstColumn))) +
    (changes.length > most ? `\n  … and ${changes.length - most} more.` : '')
  )
}

/** What accepting a pending baseline would change. */
export function describePendingBaseline(approvedPath: string, pendingPath: string): string {
  return describeChanges(
    compareEntries(readBaseline(approvedPath) ?? [], readBaseline(pendingPath) ?? [], 0),
  ).replace(/^ {2}/gm, '')
}
