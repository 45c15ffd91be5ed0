import type { ComponentChildren, JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import type { CaseSide, RateChange, ResultComparison } from '../../../eval/compare/result-comparison.ts'
import { Answers, type SideAnswer } from '../drift/answers.tsx'
import { count, percent, signed, whole } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { FilterBar, filtered, type Filters } from '../parts/controls.tsx'
import { Interval } from '../parts/interval.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { route } from '../route.ts'

const TONES = { better: 'good', worse: 'bad', 'not-detected': 'quiet' } as const
const FILTERS: Filters<ResultComparison['moved'][number]> = {
  worse: ({ difference }) => difference < 0,
  better: ({ difference }) => difference > 0,
}

const points = (share: number): string => signed(share * 100, whole)
const answersOf = ({ runs }: CaseSide): SideAnswer[] =>
  runs.map(({ text, pass, failures }) => ({ text, pass, reasons: failures }))

function Change({
  name,
  before,
  after,
  difference,
  interval,
  verdict,
}: RateChange & { name: string }): JSX.Element {
  return (
    <div class="rate">
      <Line text={name} class="strong" />
      <Interval value={difference} interval={interval} axis={[-1, 1]} mark={0} tone={TONES[verdict]} />
      <span>
        <b>
          {percent(before)} → {percent(after)}
        </b>{' '}
        <span class="muted">({interval.map(points).join(' to ')} points)</span>{' '}
        <Badge tone={TONES[verdict]}>{verdict.replace('-', ' ')}</Badge>
      </span>
    </div>
  )
}

/** Two results of one data set: each metric's difference, and then the cases that moved. */
export function Comparison({
  check,
  children,
}: {
  check: ResultComparison
  children: ComponentChildren
}): JSX.Element {
  const { names, cases, metrics, moved, notes } = check
  return (
    <VirtualList
      label="Comparison"
      items={useMemo(() => filtered(moved, FILTERS), [moved, route().show])}
      keyOf={({ id }) => id}
      rowHeight={200}
      render={({ id, difference, before, after }) => (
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
            <Answers before={answersOf(before)} after={answersOf(after)} names={names} />
          </div>
        </article>
      )}
    >
      {children}
      <div class="card rates">
        {[{ ...check, name: 'All metrics' }, ...metrics].map((change) => (
          <Change {...change} />
        ))}
      </div>
      {notes.map((note) => (
        <Notice tone="info" text={note} />
      ))}
      <div class="toolbar">
        <h2>
          {whole(moved.length)} of {count(cases, 'case')} moved
        </h2>
        <FilterBar items={moved} filters={FILTERS} />
      </div>
    </VirtualList>
  )
}
