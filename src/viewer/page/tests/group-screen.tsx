import type { JSX } from 'preact'
import { printable } from '../../../base/terminal/printable.ts'
import { count } from '../format.ts'
import { Gone } from '../parts/notice.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { route } from '../route.ts'
import { CauseDetails, Tally } from './cause.tsx'
import type { Group, TestsTab } from './groups.ts'
import { ReviewButtons } from './review.tsx'
import { TestCard } from './test-card.tsx'

export function GroupScreen({ group, tab }: { group: Group; tab: TestsTab }): JSX.Element {
  const { title, entries } = group
  return (
    <VirtualList
      label="Cause"
      items={entries}
      keyOf={(entry) => entry.id}
      rowHeight={56}
      render={(entry) => <TestCard entry={entry} group={group} tab={tab} />}
    >
      <div class="titles">
        <div>
          <h1>{printable(title)}</h1>
          <Tally group={group} tab={tab} />
        </div>
        <ReviewButtons
          tests={entries.flatMap(({ pending }) => pending ?? [])}
          isDamaged={entries.some(({ unread }) => unread)}
        />
      </div>
      <CauseDetails group={group} />
      {route().test !== undefined && <Gone />}
      <div class="toolbar">
        <h2>
          {count(entries.length, 'test')}
          {route().q && ', by the search'}
        </h2>
      </div>
    </VirtualList>
  )
}
