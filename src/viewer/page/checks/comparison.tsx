import type { ComponentChildren, JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { comparisonClaim, metricRows } from '../../../eval/compare/figures.ts'
import type { CaseSide, ResultComparison } from '../../../eval/compare/result-comparison.ts'
import { Answers, type SideAnswer } from '../drift/answers.tsx'
import { count, percent, whole } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { FilterBar, filtered, type Filters } from '../parts/controls.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { route } from '../route.ts'
import { Question, Table } from './ranking.tsx'

const TONES = { better: 'good', worse: 'bad', 'not-detected': 'info' } as const
const FILTERS: Filters<ResultComparison['moved'][number]> = {
  worse: ({ difference }) => difference < 0,
  better: ({ difference }) => difference > 0,
}

const answersOf = ({ runs }: CaseSide): SideAnswer[] =>
  runs.map(({ text, pass, failures }) => ({ text, pass, reasons: failures }))

/** Two results of one data set: each metric's difference, and then the cases that moved. */
export function Comparison({
  check,
  children,
}: {
  check: ResultComparison
  children: ComponentChildren
}): JSX.Element {
  const { names, cases, verdict, moved, notes } = check
  return (
    <VirtualList
      label="Comparison"
      items={useMemo(() => filtered(moved, FILTERS), [moved, route().show])}
      keyOf={({ id }) => id}
      rowHeight={200}
      render={({ id, input, difference, before, after }) => (
        <article class="card">
          <header>
            <h3>
              <Line text={id} />
            </h3>
            <span class="badges">
              <Badge tone={difference < 0 ? 'bad' : 'good'}>
                {percent(before.passRate)} → {percent(after.passRate)}
              </Badge>
            </span>
          </header>
          <div class="body">
            <Question id={id} input={input} />
            <Answers before={answersOf(before)} after={answersOf(after)} names={names} />
          </div>
        </article>
      )}
    >
      {children}
      <Notice tone={TONES[verdict]} text={comparisonClaim(check)} />
      <Table rows={metricRows(check)} />
      {notes.map((note) => (
        <Notice tone="info" text={note} />
      ))}
      <div class="toolbar">
        <h2>
          {whole(moved.length)} of {count(cases, 'case')} moved in their pass rate
        </h2>
        <FilterBar items={moved} filters={FILTERS} />
      </div>
    </VirtualList>
  )
}
