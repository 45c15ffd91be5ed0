import type { Cause } from '../../../project/changes/model.ts'
import type { MissCause } from '../../../project/last-run/model.ts'
import type { View } from '../../model.ts'
import { searched } from '../format.ts'
import { type ListedTest, entriesOf } from './entries.ts'

export type TestsTab = 'changes' | 'run'

/** The tests of one cause, or those of one kind that have no cause. */
export interface Group {
  id: string
  title: string
  cause?: Cause & Partial<MissCause>
  /** The one that all its tests have failed with. */
  error?: string
  entries: ListedTest[]
}

type Kind = [id: string, title: string, fits: (entry: ListedTest) => unknown]

const KINDS: Record<TestsTab, Kind[]> = {
  changes: [
    ['unread', 'Could not be read', ({ unread }) => unread],
    ['replies', 'Same requests, other replies', ({ change }) => change?.status === 'changed'],
    ['added', 'Added', ({ change }) => change?.status === 'added'],
    ['removed', 'Removed', ({ change }) => change?.status === 'removed'],
    ['renamed', 'Renamed', ({ change }) => change?.status === 'renamed'],
    ['goldens', 'Goldens', ({ goldens }) => goldens.length],
    ['baselines', 'Baselines', ({ baselines }) => baselines.length],
    ['pending', 'Pending, with no change', ({ pending }) => pending],
  ],
  run: [
    ['failed', 'Failed', ({ run }) => run?.outcome === 'failed'],
    ['pending', 'Waiting for review', ({ pending }) => pending],
    ['passed', 'Passed', ({ run }) => run?.outcome === 'passed'],
    ['skipped', 'Skipped', ({ run }) => run?.outcome === 'skipped'],
  ],
}

export function groupsOf(view: View, tab: TestsTab): Group[] {
  const entries = entriesOf(view)
  const caused = (view[tab]?.causes ?? []).map((cause): Group => {
    const ids = new Set(cause.tests)
    return {
      id: cause.id,
      title: cause.summary,
      cause,
      entries: [...entries.values()].filter(({ id }) => ids.has(id)),
    }
  })
  const shared = (tab === 'run' ? (view.run?.errors ?? []) : []).filter(({ tests }) => tests.length > 1)
  for (const [at, { message, tests }] of shared.entries()) {
    const own = tests.flatMap((id) => entries.get(id) ?? [])
    caused.push({ id: `error-${at + 1}`, title: message.split('\n', 1)[0]!, error: message, entries: own })
  }
  const taken = new Set(caused.flatMap((group) => group.entries))
  const others = KINDS[tab].map(([id, title, fits]): Group => ({
    id,
    title,
    entries: [...entries.values()].filter((entry) => !taken.has(entry) && fits(entry) && taken.add(entry)),
  }))
  return [...caused, ...others].filter((group) => group.entries.length > 0)
}

/** The groups with only the tests that fit the search. */
export function searchGroups(
  groups: Group[],
  search: string,
  labelOf: (entry: ListedTest) => string,
): Group[] {
  const places = groups.flatMap((group) => group.entries.map((entry) => ({ group, entry })))
  const found = new Map<Group, ListedTest[]>()
  const hits = searched(places, search, ({ group, entry }) => [
    group.title,
    entry.title,
    entry.file,
    labelOf(entry),
    entry.pending && 'pending',
    entry.pending?.failure && 'test failed',
    ...(entry.change?.changes ?? []).flatMap(({ summary, before, after }) => [summary, before, after]),
  ])
  for (const { group, entry } of hits) if (!found.get(group)?.push(entry)) found.set(group, [entry])
  return [...found].map(([group, entries]) => ({ ...group, entries }))
}
