import type { BaselineFileChange, GoldenChange, TestChange } from '../../../project/changes/model.ts'
import type { RunTest } from '../../../project/last-run/model.ts'
import type { PendingTest } from '../../../project/review/review.ts'
import type { BeforeAndAfter, View } from '../../model.ts'

/** All that is known of one test, or of a file that belongs to no test. */
export interface ListedTest {
  id: string
  title: string
  file?: string
  change?: TestChange
  run?: RunTest
  goldens: GoldenChange[]
  baselines: BaselineFileChange[]
  pending?: PendingTest
  /** Why one of its pending files could not be read. Nothing is then known of what it changes. */
  unread?: string
}

export function sidesOf({ change, run }: ListedTest): BeforeAndAfter {
  return change ? { before: change.before, after: change.after } : { after: run?.cassette }
}

function filesChecked({ checks }: RunTest): string[] {
  return checks.flatMap((check) =>
    check.kind === 'golden' ? check.path : ('baseline' in check && check.baseline?.path) || [],
  )
}

/** Joins the reports by test. Whatever is accepted together is shown together. */
export function entriesOf({ changes, run }: View): Map<string, ListedTest> {
  const entries = new Map<string, ListedTest>()
  const owners = new Map<string, ListedTest>()
  const entryFor = (id: string, title = id): ListedTest => {
    if (!entries.has(id)) entries.set(id, { id, title, goldens: [], baselines: [] })
    return entries.get(id)!
  }
  for (const change of changes?.tests ?? [])
    Object.assign(entryFor(change.id, change.title), { change, file: change.file })
  for (const test of run?.tests ?? []) {
    const entry = Object.assign(entryFor(test.id, test.title), { run: test, file: test.file })
    for (const file of filesChecked(test)) owners.set(file, entry)
  }
  for (const pending of (changes ?? run)?.pending ?? []) {
    const known = [entries, owners].flatMap((map) => pending.files.flatMap((file) => map.get(file) ?? []))
    const entry = known.find((each) => !each.pending) ?? entryFor(pending.files[0] ?? '', pending.title)
    entry.pending = pending
    entry.unread = changes?.problems.find(({ file }) =>
      pending.files.some((each) => file?.startsWith(each)),
    )?.message
    for (const file of pending.files) owners.set(file, entry)
  }
  for (const golden of changes?.goldens ?? [])
    (owners.get(golden.id) ?? entries.get(golden.test ?? '') ?? entryFor(golden.id)).goldens.push(golden)
  for (const baseline of changes?.baselines ?? [])
    (owners.get(baseline.id) ?? entryFor(baseline.id, baseline.name)).baselines.push(baseline)
  return entries
}
