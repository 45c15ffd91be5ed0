import { withoutRetried } from '../../compare/read-run.ts'
import type { FrozenStop, StableNote } from '../../scope/test-notes.ts'
import type { CallEntry, EndEntry, TrialEntry } from './journal.ts'

export interface PricedCall extends CallEntry {
  /** Absent where its model has no price. */
  cost?: number
}

/** One go at a test. A runner that retries makes several in one run. */
export interface Attempt {
  /** Absent where its process was killed. */
  end?: EndEntry
  /** In the order in which they began, without errors that the client tried again after. */
  calls: PricedCall[]
  /** A call was not sent, for the limit on cost. */
  wasRefused: boolean
  stop?: FrozenStop
  goldens: StableNote[]
}

/** One run of the command. */
export interface CommandRun {
  passed: boolean
  /** Neither the user nor the limit on cost has cut it short. */
  isWhole: boolean
  attempts: Map<string, Attempt[]>
}

function merge(into: Attempt, { calls, wasRefused, end, stop, goldens }: Attempt): void {
  into.calls = into.calls.concat(calls)
  into.wasRefused ||= wasRefused
  into.stop ??= stop
  into.goldens = into.goldens.concat(goldens)
  if (end !== undefined && into.end?.outcome !== 'failed') into.end = end
}

/** Sorts the entries of a journal by test. */
export function attemptsIn(entries: readonly (TrialEntry | PricedCall)[]): CommandRun['attempts'] {
  const attempts: CommandRun['attempts'] = new Map()
  const open = new Map<string, Attempt>()
  const hidden = new Map(
    entries.flatMap((entry) => (entry.kind === 'hidden' ? [[`${entry.test} ${entry.at}`, entry.reply]] : [])),
  )
  const openFor = (test: string): Attempt =>
    open.get(test) ?? (open.set(test, { calls: [], wasRefused: false, goldens: [] }).get(test) as Attempt)
  function close(test: string, attempt: Attempt): void {
    open.delete(test)
    const earlier = attempts.get(test) ?? []
    const last = earlier.at(-1)
    // Calls may outlive their test, and the uses of one `withCassette` name are one test.
    if (last !== undefined && attempt.end?.path === undefined) merge(last, attempt)
    else attempts.set(test, [...earlier, attempt])
  }
  for (const entry of entries) {
    if (entry.kind === 'stop') break
    if (entry.kind === 'cost' || entry.kind === 'hidden' || entry.kind === 'file') continue
    const attempt = openFor(entry.test)
    if (entry.kind === 'call')
      attempt.calls.push({ ...entry, reply: hidden.get(`${entry.test} ${entry.at}`) ?? entry.reply })
    else if (entry.kind === 'golden') attempt.goldens.push(entry)
    else if (entry.kind === 'refused') attempt.wasRefused = true
    else if (entry.kind === 'end')
      close(entry.test, { ...attempt, end: entry, stop: attempt.stop ?? entry.stop })
    else if (open.delete(entry.test)) merge(openFor(entry.owner), { ...attempt, stop: entry.stop })
  }
  for (const [test, attempt] of open) close(test, attempt)
  for (const attempt of [...attempts.values()].flat())
    attempt.calls = withoutRetried(attempt.calls.toSorted((a, b) => a.at - b.at))
  return attempts
}

/** The test files that began to load, and neither reached a test nor ended well. */
export function unloadedFiles(entries: readonly TrialEntry[]): string[] {
  const loaded = new Set(
    entries.flatMap((entry) =>
      entry.kind === 'end' && (entry.parent !== undefined || entry.outcome !== 'failed') ? entry.path : [],
    ),
  )
  const asked = new Set(entries.flatMap((entry) => (entry.kind === 'call' ? entry.test : [])))
  // A script has no tests but its top level, which may fail as a test does.
  for (const entry of entries) if (entry.kind === 'end' && asked.has(entry.test)) loaded.add(entry.path)
  const begun = new Map(entries.flatMap((entry) => (entry.kind === 'file' ? [[entry.path, entry]] : [])))
  return [...begun.values()]
    .filter(({ path, isSkipped }) => !isSkipped && !loaded.has(path))
    .map(({ path }) => path)
}
