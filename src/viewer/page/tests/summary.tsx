import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { dollars } from '../../../base/figures.ts'
import { printable } from '../../../base/terminal/printable.ts'
import type { LastRun } from '../../../project/last-run/model.ts'
import type { View } from '../../model.ts'
import { SuiteFindings } from '../drift/effects.tsx'
import { count, whole } from '../format.ts'
import { costOf, type Figure, Figures, usageFigures } from '../parts/figures.tsx'
import { Notice, Gone } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { hrefTo, NO_TEST, route } from '../route.ts'
import { CauseDetails, Command, Tally } from './cause.tsx'
import type { ListedTest } from './entries.ts'
import type { Group, TestsTab } from './groups.ts'
import { findingsOf, TestCard } from './test-card.tsx'
import { verdictOf } from './verdict.ts'

interface Row {
  group: Group
  entry?: ListedTest
}

function runFigures({ tests, replayed, live }: LastRun): Figure[] {
  if (tests.length === 0) return []
  return [
    { label: 'Tests', after: tests.length, print: whole },
    { label: 'Calls replayed', after: replayed.calls, print: whole },
    { label: 'Saved', after: costOf(replayed), print: dollars },
    { label: 'Calls made', after: live.calls, print: whole },
    { label: 'Spent', after: costOf(live), print: dollars },
  ]
}

/** Each group, and under it the tests that have something of their own to show. */
function rowsOf(groups: Group[], tab: TestsTab): Row[] {
  const seen = new Set<ListedTest>()
  const standsOut = ({ error, title }: Group, entry: ListedTest): boolean =>
    tab === 'run'
      ? findingsOf(entry.run, error && title).length > 0
      : verdictOf(entry, tab).tone !== 'quiet' || entry.pending?.failure !== undefined
  return groups.flatMap((group) => [
    { group },
    ...group.entries
      .filter((entry) => standsOut(group, entry) && !seen.has(entry) && seen.add(entry))
      .map((entry) => ({ group, entry })),
  ])
}

function GroupCard({ group, tab }: { group: Group; tab: TestsTab }): JSX.Element {
  return (
    <article class="card group">
      <header>
        <a class="title" href={hrefTo({ ...NO_TEST, group: group.id })}>
          <Line text={group.title} />
        </a>
        <Tally group={group} tab={tab} />
      </header>
      <CauseDetails group={group} />
    </article>
  )
}

function captionOf({ changes, run }: View, tab: TestsTab): string {
  if (tab === 'run') {
    const started = run?.startedAt && `Started ${new Date(run.startedAt).toLocaleString()}`
    return started ? started + (run.runs > 1 ? `, in ${run.runs} parts` : '') : ''
  }
  return changes?.commit === undefined
    ? 'Pending files, against those that they would replace'
    : `The working tree and its pending files, against ${changes.ref} (${changes.commit.slice(0, 7)})`
}

export function Summary({ view, tab, groups }: { view: View; tab: TestsTab; groups: Group[] }): JSX.Element {
  const { headline, lead, problems } = view[tab]!
  const usage = view.changes?.usage
  const amended = view.changes?.amended.length ?? 0
  const { command, causes = [] } = view.run ?? {}
  const figures =
    tab === 'run'
      ? runFigures(view.run!)
      : usage?.before.calls || usage?.after.calls
        ? usageFigures(usage.before, usage.after)
        : []
  return (
    <VirtualList
      label="Summary"
      items={useMemo(() => rowsOf(groups, tab), [groups])}
      keyOf={({ group, entry }) => `${group.id} ${entry?.id}`}
      rowHeight={130}
      render={({ group, entry }) =>
        entry ? (
          <div class="nested">
            <TestCard entry={entry} group={group} tab={tab} />
          </div>
        ) : (
          <GroupCard group={group} tab={tab} />
        )
      }
    >
      <div>
        <h1>{printable(headline)}</h1>
        {lead && <p class="lead">{printable(lead)}</p>}
        <p class="muted">{printable(captionOf(view, tab))}</p>
      </div>
      {(route().test ?? route().group) !== undefined && !route().q && <Gone />}
      {problems.map(({ message }) => (
        <Notice tone="warn" text={message} />
      ))}
      {tab === 'changes' && <SuiteFindings effects={view.changes!.effects} />}
      <Figures figures={figures} />
      {tab === 'changes' && view.changes!.notes.map((note) => <Notice tone="info" text={note} />)}
      {tab === 'changes' && amended > 0 && (
        <Notice
          tone="info"
          text={`Replies that were given to other requests stand in ${count(amended, 'amended cassette')}.`}
        />
      )}
      {tab === 'run' && command !== undefined && causes.length > 1 && (
        <Command label="To record all that is missing" command={command} />
      )}
    </VirtualList>
  )
}
