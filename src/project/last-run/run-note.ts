// Each test file leaves a journal of its last run in local state. These are its entries.
import { join } from 'node:path'
import { now } from '../../base/clock.ts'
import { STATE_FOLDER } from '../../base/files/state-folder.ts'
import { Journal } from '../../base/journal.ts'
import { processId } from '../../base/processes.ts'
import { sha256 } from '../../base/sha256.ts'
import type { Command } from '../../base/terminal/command.ts'
import type { Tally } from '../../recording/test-calls.ts'
import type { MissNote } from '../../scope/test-notes.ts'
import type { Check, RunTest } from './model.ts'
import { runnerProcess } from './runner-process.ts'

export interface TestNote extends Pick<
  RunTest,
  'id' | 'title' | 'outcome' | 'errors' | 'failure' | 'comparisons' | 'rankings'
> {
  tally?: Tally
  checks: Check[]
  misses: MissNote[]
  /** These two come with misses: the command that records this test, and the hash of the cassette that it missed. */
  command?: Command
  hash?: string
}

export interface RunNote {
  /** The runner's process. */
  run: string
  /** The run of a CI service, which its shards share. */
  job?: string
  /** Milliseconds since 1970. */
  startedAt: number
  endedAt: number
  file?: string
  /** Comes with misses, and records what the whole file lacks. */
  command?: Command
  tests: TestNote[]
}

export interface UnusedFile {
  kind: 'cassette' | 'golden'
  /** Within the test file's folder. */
  name: string
  /** Of the content that the run saw. */
  hash: string
  /** Where only some calls of a cassette are unused: their numbers, from 1. */
  calls?: number[]
}

/** What a whole run of one test file left unused. */
export interface UsageNote {
  /** Vitest can run one file in several projects, each of which may use other files. */
  project?: string
  /** Milliseconds since 1970. */
  startedAt: number
  /** Of the test file. */
  hash: string
  unused: UnusedFile[]
  /** The names of the tests that passed, among those with something unused. */
  passed?: string[]
  /** Those of them that made no call and took no snapshot. */
  idle?: string[]
  /** How many files belong to tests that did not pass. */
  undecided: number
}

export type RunEntry =
  | ({ kind: 'file' } & Omit<RunNote, 'tests'>)
  | ({ kind: 'test' } & TestNote)
  | ({ kind: 'usage' } & UsageNote)

/** The first entry of a journal, which ties it to this run. */
export function runEntry(root: string, startedAt: number): RunEntry & { kind: 'file' } {
  const [run, job] = [processId(runnerProcess(root)), process.env.GITHUB_RUN_ID]
  return { kind: 'file', run, job, startedAt, endedAt: now() }
}

/** Stands for a file or a run that failed as a whole. */
export function failedWhole(id: string, title: string, failure: string): TestNote {
  return { id, title, outcome: 'failed', failure, errors: [], checks: [], misses: [] }
}

const FOLDER = 'last-run'

export function notesFolder(root: string): string {
  return join(root, STATE_FOLDER, FOLDER)
}

/** What the names of a test file's journals begin with. `top` is the name of its top level. */
export const keyOfFile = (top: string): string => sha256(top).slice(0, 24)

/** A whole run of a project keeps a journal of its own, since `llmh prune` needs it after later runs of single tests. */
export function journalOfRun(
  root: string,
  top: string,
  whole?: Pick<UsageNote, 'project'>,
): Journal<RunEntry> {
  return Journal.inProject(
    root,
    FOLDER,
    keyOfFile(top) + (whole ? `-${sha256(whole.project ?? '').slice(0, 12)}` : ''),
  )
}
