import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { now } from '../../base/clock.ts'
import { codeOf, messageOf } from '../../base/errors.ts'
import { slashedPath } from '../../base/files/display-path.ts'
import { stateFolder } from '../../base/files/state-folder.ts'
import { mapStrings, stringifyJson, type Json } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { sharedState } from '../../base/shared-state.ts'
import { loadedRecorder } from '../../recording/load-recorder.ts'
import { fileOfFolder } from '../../scope/file-of-folder.ts'
import { runId } from '../../scope/run-notes.ts'
import type { Outcome } from '../../scope/scope-facts.ts'
import type { Scope } from '../../scope/scope.ts'
import { checkNotes, missNoteOf, type MissNote } from '../../scope/test-notes.ts'
import { applyScrubbers } from '../../secrets/hiding.ts'
import { hashOf } from '../upkeep/usage-note.ts'
import { notedChecks, notedComparisons } from './noted-checks.ts'
import { NOTE_VERSION, notesFolder, type RunNote, type TestNote } from './run-note.ts'
import { runnerProcess } from './runner-process.ts'

interface Ended {
  scope: Scope
  outcome: Outcome
  failures: unknown[]
}

interface OpenFile {
  startedAt: number
  ended: Ended[]
}

const LONGEST_TEXT = 20_000
const GOLDEN_FAILURE = /^LLMH_(?:GOLDEN_MISMATCH|MISSING_GOLDEN)$/

/** By the scope of a file's top level, or of a `withCassette` that has none around it. */
const files = sharedState('run-notes', () => ({
  open: new Set<Scope>(),
  all: new WeakMap<Scope, OpenFile>(),
}))

const topOf = (scope: Scope): Scope => (scope.parent === undefined ? scope : topOf(scope.parent))
const testOf = (scope: Scope): Scope => (scope.outer === undefined ? scope : testOf(scope.outer))

function testNote({ scope, outcome, failures }: Ended): TestNote | [] {
  const { root, secrets, scrubbers } = scope.settings
  const [tally, checks = []] = [loadedRecorder(scope)?.tally(), checkNotes.find(scope)]
  const calls = tally && (tally.fromCassette?.calls ?? tally.replayed.length + tally.live.length)
  if (!calls && checks.length + failures.length === 0) return []
  if (checks.length + failures.length > 0) secrets.noteEnvironment()
  const scrubbed = new Map<string, string>()
  // A text is cut only once it is scrubbed, since a scrubber would not know half a secret.
  const scrub = (text: string): string =>
    scrubbed.get(text) ??
    scrubbed.set(text, applyScrubbers(secrets.hideAlone(text), scrubbers).slice(0, LONGEST_TEXT)).get(text)!
  const misses = failures.flatMap((failure) => missNoteOf(failure) ?? [])
  const others = failures.filter((each) => !missNoteOf(each) && !GOLDEN_FAILURE.test(codeOf(each) ?? ''))
  const comparisons = notedComparisons(checks, scrub)
  return {
    id: slashedPath(root, scope.cassettePath),
    title: secrets.hide(scope.title),
    // Hooks count as failed when a test of theirs is, which the test's own note says.
    outcome: failures.length > 0 ? 'failed' : scope.isShared ? 'passed' : outcome,
    errors: [...new Set(others.map((each) => scrub(messageOf(each))))],
    tally,
    checks: notedChecks(checks, root, scrub),
    ...(comparisons.length > 0 && { comparisons }),
    // The requests are scrubbed already, but the test may have used a value as a credential since.
    misses: misses.map((miss) => mapStrings(miss as unknown as Json, secrets.hide) as unknown as MissNote),
    ...(misses.length > 0 && { command: scope.command('hybrid'), hash: hashOf(scope.cassettePath) }),
  }
}

/** Not atomic, which would cost each test file a flush to disk. */
function writeNote(top: Scope): void {
  const { startedAt, ended } = files.all.get(top)!
  const { root } = top.settings
  files.open.delete(top)
  try {
    const lastAttempts = new Map(ended.map(({ scope }) => [testOf(scope).name, testOf(scope)]))
    const tests = ended
      .filter(({ scope }) => lastAttempts.get(testOf(scope).name) === testOf(scope))
      .flatMap(testNote)
    if (tests.length === 0) return
    const note: RunNote = {
      version: NOTE_VERSION,
      run: runId(runnerProcess(root)),
      job: process.env.GITHUB_RUN_ID,
      startedAt,
      endedAt: now(),
      file: fileOfFolder(posix.dirname(top.name)),
      command: tests.some(({ misses }) => misses.length > 0) ? top.command('hybrid') : undefined,
      tests,
    }
    const path = join(notesFolder(root), `${sha256(top.name).slice(0, 24)}.json`)
    stateFolder(root)
    mkdirSync(notesFolder(root), { recursive: true })
    // ext4 flushes a file that is written over, too.
    rmSync(path, { force: true })
    writeFileSync(path, stringifyJson(note))
  } catch {
    // A read-only checkout must still run its tests. `llmh report` says when it has no note.
  }
}

/** Takes note of a scope that has ended. Its file's note is written when the file's top level has ended too. */
export function noteEnded(scope: Scope, outcome: Outcome, failures: unknown[]): void {
  // A trial's live runs have a report of their own.
  if (scope.starter !== undefined || scope.settings.trial?.isLive) return
  const top = topOf(scope)
  const file = files.all.get(top) ?? { startedAt: now(), ended: [] }
  files.all.set(top, file)
  files.open.add(top)
  file.ended.push({ scope, outcome, failures })
  if (top.ended) writeNote(top)
}

/** For a reporter in the process of the tests, which has its say before their top levels end. */
export function writeOpenNotes(): void {
  for (const top of files.open) writeNote(top)
}
