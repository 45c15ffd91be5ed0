// What the processes of one run of a trial put into their journals.
import { join, posix } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { messageOf } from '../../base/errors.ts'
import { Journal, Journals } from '../../base/journal.ts'
import type { CallRole } from '../../cassette/call-role.ts'
import type { Turn } from '../../compare/read-run.ts'
import type { Reply } from '../../compare/run.ts'
import { cassettePathOf } from '../../config/settings.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { fileOfFolder } from '../../scope/scope-name.ts'
import type { Outcome, Scope } from '../../scope/scope.ts'
import { type FrozenStop, missNoteOf, type StableNote, stableNotes } from '../../scope/test-notes.ts'
import type { Asked } from '../choose-calls.ts'
import type { TrialCharge } from '../spending.ts'

/** An LLM call that has ended. `test`, here and below, is the path of a scope's cassette. */
export interface CallEntry extends Turn {
  kind: 'call'
  test: string
  /** Where it would be recorded. A `withCassette` inside the test has a cassette of its own. */
  cassette: string
  /** When it began, on a clock that all processes share. */
  at: number
  role: CallRole
  /** As the application asked. Absent where it names no model. */
  asked?: Asked
  /** 0 where no connection came about. Absent where the client gave up first. */
  status?: number
  durationMs: number
  charge?: TrialCharge
  /** Why it could not be put to a model of another provider. */
  untried?: string
}

/** A test, a suite's hooks or a file's top level has ended. */
export interface EndEntry {
  kind: 'end'
  test: string
  parent?: string
  /** Absent for a `withCassette`. */
  path?: string
  title: string
  isShared: boolean
  outcome: Outcome
  message?: string
  stop?: FrozenStop
}

export type TrialEntry =
  | CallEntry
  | EndEntry
  | ({ kind: 'golden'; test: string } & StableNote)
  /** A later call has shown that the reply to the call which began `at` holds a credential. */
  | { kind: 'hidden'; test: string; at: number; reply: Reply }
  /** A `withCassette` has ended, and the calls of its children are those of the test around it. */
  | { kind: 'part'; test: string; owner: string; stop?: FrozenStop }
  /** A call was not sent. Without an `error` that ends the trial, the reason is the limit on cost. */
  | { kind: 'refused'; test: string; error?: string }
  /** Dollars that are set aside for a call, or that put its real cost in their place. */
  | { kind: 'cost'; amount: number }
  /** A test file has begun to load, or has turned out to have nothing to run. */
  | { kind: 'file'; path: string; isSkipped: boolean }
  /** The user has stopped the run, so a test that ends from here on says nothing. */
  | { kind: 'stop' }

/** The test that answers for a scope's calls. A `withCassette` is a test itself where none is around it. */
export function ownerOf(scope: Scope): string {
  const { outer } = scope
  if (outer !== undefined && !outer.isShared) return ownerOf(outer)
  return parentLinkOf(scope)?.cassettePath ?? cassettePathOf(scope)
}

const runs = new Map<string, { own: Journal<TrialEntry>; all: Journals<TrialEntry> }>()

function journalsOf(folder: string): { own: Journal<TrialEntry>; all: Journals<TrialEntry> } {
  const journals = runs.get(folder) ?? { own: Journal.inFolder(folder), all: new Journals(folder) }
  runs.set(folder, journals)
  return journals
}

export function appendEntry(folder: string, entry: TrialEntry): void {
  journalsOf(folder).own.append([entry])
}

export function entriesSoFar(folder: string): TrialEntry[] {
  return journalsOf(folder).all.entries()
}

/** Tells a trial how a scope has ended. `errors` are those that it failed with. */
export function noteTrialEnd(scope: Scope, outcome: Outcome, errors: unknown[]): void {
  const { trial, root, scrubText } = scope.settings
  if (trial === undefined) return
  const [test, owner] = [cassettePathOf(scope), ownerOf(scope)]
  const error = errors.find((each) => each !== undefined)
  const stop = errors.map((each) => missNoteOf(each)?.frozen).find(Boolean)
  for (const note of stableNotes.find(scope) ?? [])
    appendEntry(trial.folder, { kind: 'golden', test: owner, ...note })
  if (owner !== test) return appendEntry(trial.folder, { kind: 'part', test, owner, stop })
  const file = fileOfFolder(posix.dirname(scope.name))
  const isSkipped = scope.isTodo || (outcome === 'skipped' && !scope.missed)
  appendEntry(trial.folder, {
    kind: 'end',
    test,
    parent: scope.parent && ownerOf(scope.parent),
    path: file && join(root, file),
    title: scrubText(scope.title),
    isShared: scope.isShared,
    stop,
    outcome: isSkipped ? 'skipped' : scope.passed ? 'passed' : 'failed',
    message: error === undefined ? undefined : scrubText(stripVTControlCharacters(messageOf(error)).trim()),
  })
}
