import { showPercent, showScore } from '../../base/figures.ts'
import { counted } from '../../base/terminal/printable.ts'
import { oneLine, paragraphs } from '../../base/terminal/text.ts'
import { excerpt, indentedTable } from '../show.ts'
import type { Agreement, Calibration } from './calibration.ts'

const MOST_LINES = 20
// With this many and no mistake, the interval of a mistake's rate ends near one in ten.
const ENOUGH_OF_A_KIND = 30

export function fewLabelsNotes({ counts, intervals }: Agreement): string[] {
  const note = (count: number, kind: string, mistake: string, [, high]: number[]): string[] =>
    count >= ENOUGH_OF_A_KIND
      ? []
      : [
          `Few labels give a wide interval: with ${counted(count, `${kind} answer`)}, false ${mistake} could be as high as ${showPercent(high!)}. Label at least ${ENOUGH_OF_A_KIND}.`,
        ]
  return [
    ...note(counts.bad, 'bad', 'passes', intervals.falsePassRate),
    ...note(counts.good, 'good', 'fails', intervals.falseFailRate),
  ]
}

function figuresOf(figures: Agreement): string {
  const { good, bad, falsePasses, falseFails } = figures.counts
  const row = (title: string, name: keyof Agreement['intervals'], count: string): string[] => {
    const print = name === 'kappa' ? (value: number) => value.toFixed(2) : showPercent
    return [title, count, print(figures[name]), figures.intervals[name].map(print).join(' to ')]
  }
  return indentedTable([
    ['', 'Cases', 'Figure', '95% interval'],
    row('Agreement', 'agreement', `${good + bad - falsePasses - falseFails}/${good + bad}`),
    row('Kappa', 'kappa', ''),
    row('Bad answers that pass', 'falsePassRate', `${falsePasses}/${bad}`),
    row('Good answers that fail', 'falseFailRate', `${falseFails}/${good}`),
  ])
}

export function describeCalibration(metric: string, calibration: Omit<Calibration, 'summary'>): string {
  const { counts, disagreements, bestThreshold, crossValidated, notes } = calibration
  const rows = disagreements
    .slice(0, MOST_LINES)
    .map(({ place, pass, score, output, reason = '' }) => [
      pass ? 'false pass' : 'false fail',
      place,
      showScore(score),
      excerpt(output, 40),
      excerpt(reason),
    ])
  const more = disagreements.length - rows.length
  return paragraphs(
    oneLine(`${metric} against ${counted(counts.good + counts.bad, 'label')}:`),
    figuresOf(calibration),
    rows.length === 0 ? '' : indentedTable([['', 'From', 'Score', 'Answer', 'Reason'], ...rows]),
    more > 0 ? `… and ${counted(more, 'more disagreement')}.` : '',
    bestThreshold === undefined || crossValidated === undefined
      ? ''
      : `A threshold of ${bestThreshold} fits best. Cross-validated, it agrees in ${showPercent(crossValidated.agreement)} of the cases, with a kappa of ${crossValidated.kappa.toFixed(2)}.`,
    notes,
  )
}
