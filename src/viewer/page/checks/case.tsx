import type { JSX } from 'preact'
import { score } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { Line, Text } from '../parts/text.tsx'
import { hrefTo, route } from '../route.ts'
import { type CaseRow, type Cell, cellsOf, foldRepeats } from './cases.ts'
import { BaselineChanges, describeChange, Scores } from './scores.tsx'

function CellView({ name, cell }: { name: string; cell?: Cell }): JSX.Element {
  const { passed = 0, runs = 0, regression } = cell ?? {}
  const tone = runs === 0 ? 'quiet' : passed === runs ? 'good' : passed === 0 ? 'bad' : 'warn'
  return (
    <span class="cell">
      <Line text={name} class="metric" />
      <Badge tone={tone}>
        {runs === 0 ? 'none' : runs > 1 ? `${passed}/${runs}` : passed ? 'pass' : 'fail'}
      </Badge>
      {cell && cell.score !== passed / runs && <small>{score(cell.score)}</small>}
      {regression && (
        <span class="fell" role="img" aria-label="regressed" title={describeChange(regression)}>
          ▼
        </span>
      )}
    </span>
  )
}

function CaseDetails({ input, expected, place, results, regressions }: CaseRow): JSX.Element {
  return (
    <div class="body">
      {Object.entries({ Input: input, Expected: expected }).map(
        ([label, text]) =>
          text !== undefined && (
            <div>
              <div class="label">{label}</div>
              <Text text={text} />
            </div>
          ),
      )}
      {regressions.length > 0 && (
        <div>
          <div class="label">Against the baseline</div>
          <BaselineChanges
            regressions={regressions.map((each) => ({ ...each, case: undefined, reason: undefined }))}
          />
        </div>
      )}
      {foldRepeats(results).map(({ text, scores, repeats }) => (
        <div>
          <div class="label">
            {results.length > 1
              ? `Answer in ${repeats.length > 1 ? 'repeats' : 'repeat'} ${repeats.join(', ')}`
              : 'Answer'}
          </div>
          <div class="sides answer">
            <div class="bubble">
              <Text text={text} />
            </div>
            <Scores scores={scores} />
          </div>
        </div>
      ))}
      <Line text={place} class="muted" />
    </div>
  )
}

/** A row of the grid, with its repeats folded. Open, it shows each answer and the reasons for its scores. */
export function CaseView({ row, metrics }: { row: CaseRow; metrics: string[] }): JSX.Element {
  const isOpen = route().open === row.id
  const cells = cellsOf(row)
  const answer = row.results.find(({ pass }) => !pass) ?? row.results[0]
  return (
    <div class={isOpen ? 'case open' : 'case'}>
      <a class="grid-row" href={hrefTo({ open: isOpen ? '' : row.id })} aria-expanded={isOpen}>
        <Line text={row.name} class="strong" />
        <Line text={answer?.text ?? ''} class="muted" />
        {metrics.map((name) => (
          <CellView name={name} cell={cells.get(name)} />
        ))}
      </a>
      {isOpen && <CaseDetails {...row} />}
    </div>
  )
}
