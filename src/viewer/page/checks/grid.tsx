import type { ComponentChildren, JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { DatasetCheck } from '../../../project/last-run/model.ts'
import { percent, score, searched } from '../format.ts'
import { FilterBar, filtered, Search } from '../parts/controls.tsx'
import { Interval } from '../parts/interval.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { route } from '../route.ts'
import { CaseView } from './case.tsx'
import { CASE_FILTERS, caseRowsOf, textsOf } from './cases.ts'
import { BaselineChanges } from './scores.tsx'

/** With more metrics than this, each cell bears its name and the cells wrap. */
const MOST_COLUMNS = 4

function Rates({ check }: { check: DatasetCheck }): JSX.Element {
  const rates = [{ ...check, name: 'All metrics', meanScore: undefined }, ...check.metrics]
  return (
    <div class="card rates">
      {rates.map(({ name, passRate, interval, meanScore }) => {
        const stored = check.baseline?.metrics.find((each) => each.name === name)
        return (
          <div class="rate">
            <Line text={name} class="strong" />
            <Interval
              value={passRate}
              interval={interval}
              axis={[0, 1]}
              mark={stored?.passRate}
              tone="info"
            />
            <span>
              <b>{percent(passRate)}</b> <span class="muted">({interval.map(percent).join(' to ')})</span>
              {meanScore !== undefined && meanScore !== passRate && `, score ${score(meanScore)}`}
              {stored && `, baseline ${percent(stored.passRate)}`}
            </span>
          </div>
        )
      })}
    </div>
  )
}

/** A data set, as cases by metrics. */
export function Grid({ check, children }: { check: DatasetCheck; children: ComponentChildren }): JSX.Element {
  const { show, find = '', open } = route()
  const all = useMemo(() => caseRowsOf(check), [check])
  const found = useMemo(() => searched(all, find, textsOf), [all, find])
  const rows = useMemo(() => filtered(found, CASE_FILTERS), [found, show])
  const [linked] = useState(rows.findIndex(({ id }) => id === open))
  const metrics = check.metrics.map(({ name }) => name)
  const vanished = check.baseline?.regressions.filter(({ kind }) => kind === 'vanished') ?? []
  return (
    <div
      class={metrics.length > MOST_COLUMNS ? 'grid wrapped' : 'grid'}
      style={{ '--metrics': metrics.length }}
    >
      <VirtualList
        label="Data set"
        items={rows}
        keyOf={({ id }) => id}
        rowHeight={37}
        reveal={linked}
        render={(row) => <CaseView row={row} metrics={metrics} />}
        empty="No case fits."
        columns={
          <div class="columns" aria-hidden="true">
            <div class="grid-row">
              {['Case', 'Answer', ...metrics].map((name) => (
                <Line text={name} />
              ))}
            </div>
          </div>
        }
      >
        {children}
        {check.failures.map((failure) => (
          <Notice tone="bad" text={failure} />
        ))}
        <Rates check={check} />
        {vanished.length > 0 && <BaselineChanges regressions={vanished} />}
        <div class="toolbar">
          <FilterBar items={found} filters={CASE_FILTERS} />
          <Search name="find" label="Search cases, answers and reasons" />
        </div>
      </VirtualList>
    </div>
  )
}
