// What must be known beyond a process: which test proposed which files, and what it gave a named golden.
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { removeFile } from '../base/files/atomic-write.ts'
import { FileChanges } from '../base/files/change-together.ts'
import { isReadOnly, STATE_FOLDER, writeError } from '../base/files/state-folder.ts'
import {
  isOrphan,
  Journal,
  JOURNAL_VERSION,
  Journals,
  journalsIn,
  readJournal,
  type Timed,
} from '../base/journal.ts'
import { isAlive } from '../base/processes.ts'
import { sharedState } from '../base/shared-state.ts'

export const JOURNAL_FOLDER = 'journal'

/** A test has left these files pending. A named golden's path does not say which test wrote it. */
export interface ProposalEntry {
  kind: 'proposal'
  /** Stands for the test's name. */
  test: string
  title: string
  /** From the root. */
  files: string[]
  /** They are what was left of a test that was killed, or could not be saved. */
  isUnfinished?: boolean
  /** What the test's own code failed with. */
  failure?: string
}

/** A test has given a named golden a value, with which the other tests of its run must agree. */
interface GoldenEntry {
  kind: 'golden'
  /** The runner's process. */
  run: string
  name: string
  use: unknown
}

type ProjectEntry = ProposalEntry | GoldenEntry

const projects = sharedState(
  'project-journals',
  () => new Map<string, { own: Journal<ProjectEntry>; all: Journals<ProjectEntry> }>(),
)

const folderOf = (root: string): string => join(root, STATE_FOLDER, JOURNAL_FOLDER)

function journalsOf(root: string): { own: Journal<ProjectEntry>; all: Journals<ProjectEntry> } {
  const journals = projects.get(root) ?? {
    own: Journal.inProject(root, JOURNAL_FOLDER),
    all: new Journals(folderOf(root)),
  }
  projects.set(root, journals)
  return journals
}

export function noteInProject(root: string, entry: ProjectEntry): void {
  const { own } = journalsOf(root)
  try {
    own.append([entry])
  } catch (error) {
    if (!isReadOnly(error)) throw writeError('write', own.path, error)
  }
}

/** Those of every process, the oldest first. */
export function projectEntries(root: string): Timed<ProjectEntry>[] {
  return existsSync(folderOf(root)) ? journalsOf(root).all.entries() : []
}

/** Deletes the journals of processes that have ended, and carries over what still matters in them. */
export function tidyJournals(root: string): void {
  if (!journalsIn(folderOf(root)).some(isOrphan)) return
  FileChanges.together(root, 'journals', (changes) => {
    changes.lock()
    const ended = journalsIn(folderOf(root))
      .filter(isOrphan)
      .map((path) => ({ path, ...readJournal<ProjectEntry>(path) }))
      .filter(({ version = 0 }) => version <= JOURNAL_VERSION)
    const all = ended.flatMap(({ entries = [] }) => entries).sort((a, b) => a.time - b.time)
    const latest = new Map(all.map((entry) => [JSON.stringify({ ...entry, time: 0 }), entry]))
    const kept = [...latest.values()].filter((entry) =>
      entry.kind === 'golden'
        ? isAlive(entry.run)
        : entry.files?.some((file) => existsSync(resolve(root, file))),
    )
    if (ended.length === 1 && kept.length === all.length && kept.length > 0) return
    if (kept.length > 0) {
      const merged = Journal.inProject<ProjectEntry>(root, JOURNAL_FOLDER)
      merged.append(kept)
      merged.abandon()
    }
    for (const { path } of ended) removeFile(path)
  })
}
