import { existsSync } from 'node:fs'
import { posix, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { now } from '../../base/clock.ts'
import { messageOf } from '../../base/errors.ts'
import { slashedPath } from '../../base/files/paths.ts'
import { sharedState } from '../../base/shared-state.ts'
import { fromRoot } from '../../base/terminal/command.ts'
import { truncate } from '../../base/terminal/text.ts'
import type { Settings } from '../../config/settings.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { fileFolder, fileOfFolder, TOP_LEVEL } from '../../scope/scope-name.ts'
import { type Outcome, type Scope, topOf } from '../../scope/scope.ts'
import { appendEntry } from '../../trial/command/journal.ts'
import {
  failedWhole,
  journalOfRun,
  notesFolder,
  type RunEntry,
  runEntry,
  type UsageNote,
} from './run-note.ts'
import { type Ended, testNotes } from './test-note.ts'

const LONGEST_FAILURE = 1500

interface OpenFile {
  startedAt: number
  ended: Ended[]
}

/** By the scope of a file's top level, or of a `withCassette` that has none around it. */
const files = sharedState('run-notes', () => ({
  open: new Set<Scope>(),
  written: new Set<string>(),
  /** The journals that say so far only that their file has begun. */
  begun: new Set<string>(),
  all: new WeakMap<Scope, OpenFile>(),
}))

function fileEntry(root: string, top: string, startedAt: number): RunEntry & { kind: 'file' } {
  return { ...runEntry(root, startedAt), file: fileOfFolder(posix.dirname(top)) }
}

export function failureText({ scrubText }: Settings, thrown: unknown): string {
  return truncate(scrubText(stripVTControlCharacters(messageOf(thrown)).trim()), LONGEST_FAILURE)
}

const UNFINISHED =
  'This test file has not run to its end: it failed to load, was stopped, or is still running.'

/**
 * Says that a test file has not ended, until its own note takes this one's place. Otherwise the run before would pass for
 * the last one, where every file crashes or is killed. `false` takes that back.
 */
export function noteUnfinished(settings: Settings, testFile: string, why: string | false = UNFINISHED): void {
  const { root, cassettesDir, trial } = settings
  const top = `${fileFolder(root, testFile)}/${TOP_LEVEL}`
  const journal = journalOfRun(root, top)
  if (trial?.isLive === false)
    appendEntry(trial.folder, { kind: 'file', path: testFile, isSkipped: why === false })
  if (trial?.isLive || (why === UNFINISHED && ![notesFolder(root), cassettesDir].some(existsSync))) return
  try {
    if (files.begun.delete(journal.path) || (why && !files.written.has(journal.path))) journal.remove()
    if (why === false) return
    const file = fileEntry(root, top, now())
    const id = slashedPath(root, join(cassettesDir, `${top}.yaml`))
    journal.append([
      ...(journal.exists ? [] : [file]),
      { kind: 'test', ...failedWhole(id, `${file.file} (top level)`, why) },
    ])
    if (why === UNFINISHED && !files.written.has(journal.path)) files.begun.add(journal.path)
  } catch {
    // A read-only checkout must still run its tests.
  }
}

function writeNote(top: Scope): void {
  const { startedAt, ended } = files.all.get(top)!
  const { root } = top.settings
  files.open.delete(top)
  try {
    const journal = journalOfRun(root, top.name)
    const isTestFile = files.begun.has(journal.path)
    const tests = testNotes(ended, isTestFile)
    files.begun.delete(journal.path)
    // A test that stands alone, as under Playwright, has no file whose beginning would remove its old note.
    const isOutdated = isTestFile || !(top.isShared || files.written.has(journal.path))
    // Were a filtered run to leave nothing, the run before would pass for the last one, less this file's failures.
    const isFiltered = isTestFile && top.coverage.isFiltered
    if (tests.length === 0 && !isFiltered) return isOutdated ? journal.remove() : undefined
    const file: RunEntry = {
      ...fileEntry(root, top.name, startedAt),
      command: tests.some(({ misses }) => misses.length > 0)
        ? fromRoot(root, top.command('hybrid'))
        : undefined,
    }
    journal.remove()
    journal.append([file, ...tests.map((test): RunEntry => ({ kind: 'test', ...test }))])
    files.written.add(journal.path)
  } catch {
    // A read-only checkout must still run its tests. `llmh report` says when it has no note.
  }
}

/** Takes note of a scope that has ended. Its file's note is written when the file's top level has ended too. */
export function noteEnded(scope: Scope, outcome: Outcome, failures: unknown[]): void {
  // A trial's live runs have a report of their own.
  if (parentLinkOf(scope) !== undefined || scope.settings.trial?.isLive) return
  const top = topOf(scope)
  const file = files.all.get(top) ?? { startedAt: now(), ended: [] }
  files.all.set(top, file)
  files.open.add(top)
  file.ended.push({ scope, outcome, failures })
  if (top.ended) writeNote(top)
}

/** Adds to a file's journal what its run, which was whole, left unused. */
export function noteUsage(root: string, top: string, usage: UsageNote): void {
  const [last, whole] = [journalOfRun(root, top), journalOfRun(root, top, usage)]
  if (files.written.delete(last.path) && last.exists) last.moveTo(whole)
  else whole.remove()
  whole.append([{ kind: 'usage', ...usage }])
}

/** For a reporter in the process of the tests, which has its say before their top levels end. */
export function writeOpenNotes(): void {
  for (const top of files.open) writeNote(top)
}
