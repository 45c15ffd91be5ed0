import { existsSync, statSync } from 'node:fs'
import { posix, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { now } from '../../base/clock.ts'
import { codeOf, messageOf } from '../../base/errors.ts'
import { slashedPath } from '../../base/files/paths.ts'
import { hashOf } from '../../base/files/read-text.ts'
import { journalsIn } from '../../base/journal.ts'
import { asText, type Json, mapStrings } from '../../base/json/json.ts'
import type { TextChange } from '../../base/json/rewrite-json.ts'
import { processId } from '../../base/processes.ts'
import { sharedState } from '../../base/shared-state.ts'
import { fromRoot } from '../../base/terminal/command.ts'
import { truncate } from '../../base/terminal/text.ts'
import { cassettePathOf, type Settings } from '../../config/settings.ts'
import type { BaselineComparison } from '../../eval/baseline/compare.ts'
import type { BaselineScore } from '../../eval/baseline/entries.ts'
import type { Ranking } from '../../eval/compare/ranking.ts'
import type { ResultComparison } from '../../eval/compare/result-comparison.ts'
import type { DatasetResult } from '../../eval/dataset/result.ts'
import type { Evaluation } from '../../eval/metric.ts'
import { testCalls } from '../../recording/test-calls.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { fileFolder, fileOfFolder, TOP_LEVEL } from '../../scope/scope-name.ts'
import { type Outcome, type Scope, topOf } from '../../scope/scope.ts'
import { type CheckNote, checkNotes, type MissNote, missNoteOf } from '../../scope/test-notes.ts'
import { applyScrubbers } from '../../secrets/hiding.ts'
import { appendEntry } from '../../trial/command/journal.ts'
import type { BaselineCheck, Check, DatasetCheck, EvaluationCheck } from './model.ts'
import {
  failedAtStart,
  failedFile,
  journalOfRun,
  notesFolder,
  type RunEntry,
  type TestNote,
  type UsageNote,
} from './run-note.ts'
import { runnerProcess } from './runner-process.ts'

/** Of one test. One that evaluates in a loop must not pay for a note of each pass. */
const MOST_PASSED = 200
/** These hold llmh's own words, which a user's scrubber must not change. */
const OWN_KEYS = new Set(['kind', 'path', 'verdict'])

function scrubbed<Value>(value: Value, scrub: TextChange): Value {
  if (typeof value === 'string') return scrub(value) as Value
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((item: unknown) => scrubbed(item, scrub)) as Value
  const entries = Object.entries(value).map(([key, each]) => [
    key,
    OWN_KEYS.has(key) ? each : scrubbed(each, scrub),
  ])
  return Object.fromEntries(entries) as Value
}

function meansOf(entries: BaselineScore[]): BaselineCheck['metrics'] {
  const groups = new Map<string, BaselineScore[]>()
  const counts = new Map<string, number>()
  for (const entry of entries) {
    const key = `${entry.case}\0${entry.metric}`
    const count = counts.set(key, (counts.get(key) ?? 0) + 1).get(key)
    const name = count === 1 ? entry.metric : `${entry.metric} #${count}`
    if (!groups.get(name)?.push(entry)) groups.set(name, [entry])
  }
  return [...groups].map(([name, group]) => ({
    name,
    meanScore: group.reduce((sum, { score }) => sum + score, 0) / group.length,
    passRate: group.reduce((sum, { passRate }) => sum + passRate, 0) / group.length,
  }))
}

function scoresOf(result: object, text = ''): EvaluationCheck | DatasetCheck {
  if ('cases' in result) return { ...(result as DatasetResult), kind: 'dataset', inputs: {} }
  const { pass, passRate, scores } = result as Evaluation
  return { kind: 'evaluation', pass, passRate, scores, text }
}

/** A test's checks as its note holds them, each evaluation with its baseline. */
function notedChecks(notes: CheckNote[], root: string, scrub: TextChange): Check[] {
  const checks = new Map<object, Check>()
  const cases = new Map<Check, DatasetCheck['inputs']>()
  for (const note of notes) {
    if (note.kind === 'comparison' || note.kind === 'ranking') continue
    if (note.kind === 'golden') {
      const { path, failure, before, after } = note
      checks.set(note, {
        kind: 'golden',
        pass: !failure,
        path: slashedPath(root, path),
        detail: failure,
        before,
        after,
      })
      continue
    }
    // A baseline may be given scores that another test worked out.
    const check = checks.get(note.result) ?? scoresOf(note.result, 'text' in note ? note.text : '')
    checks.set(note.result, check)
    if (note.kind === 'baseline') {
      const { name, path, stored, comparison } = note
      const own = { name, path: slashedPath(root, path), metrics: meansOf(stored as BaselineScore[]) }
      Object.assign(check, { baseline: { ...(comparison as BaselineComparison), ...own } })
    } else if (note.kind === 'dataset') {
      // Only `assertDataset` or a minimum makes a rate a gate.
      const { errors = [], hasTooManyErrors = false } = check as DatasetCheck
      if (!note.isGated && !hasTooManyErrors)
        Object.assign(check, { pass: true, failures: [], isUngated: true })
      else if (!note.isGated) Object.assign(check, { failures: errors })
      const inputs = note.cases.map(({ id, question: input, values: { expected } }) => [
        scrub(id),
        scrubbed({ input: asText(input), expected: asText(expected) }, scrub),
      ])
      cases.set(check, Object.fromEntries(inputs) as DatasetCheck['inputs'])
    }
  }
  let passed = 0
  return [...checks.values()]
    .filter(
      (check) => check.kind !== 'evaluation' || !check.pass || check.baseline || ++passed <= MOST_PASSED,
    )
    .map(
      (check) =>
        ({ ...scrubbed(check, scrub), ...(cases.has(check) && { inputs: cases.get(check) }) }) as Check,
    )
}

function notedResults<Result>(
  kind: 'comparison' | 'ranking',
  notes: CheckNote[],
  scrub: TextChange,
): Result[] {
  return notes.flatMap((note) => (note.kind === kind ? [scrubbed(note.result as Result, scrub)] : []))
}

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
const LONGEST_FAILURE = 1500
const OUTSIDE_TESTS = "It failed outside its tests, as in a hook. The runner's output says why."
const GOLDEN_FAILURE = /^LLMH_(?:GOLDEN_MISMATCH|MISSING_GOLDEN)$/

/** By the scope of a file's top level, or of a `withCassette` that has none around it. */
const files = sharedState('run-notes', () => ({
  open: new Set<Scope>(),
  written: new Set<string>(),
  /** The journals that say so far only that their file has begun. */
  begun: new Set<string>(),
  all: new WeakMap<Scope, OpenFile>(),
}))

const testOf = (scope: Scope): Scope => (scope.outer === undefined ? scope : testOf(scope.outer))

/** The scopes that hold a failed one, and so fail with it. */
function aroundFailures(ended: readonly Ended[]): Set<Scope> {
  const around = new Set<Scope>()
  const failed = ended.filter(
    ({ scope, outcome, failures }) => failures.length > 0 || (outcome === 'failed' && !scope.outer),
  )
  for (const { scope } of failed)
    for (let each = scope.parent; each !== undefined; each = each.parent) around.add(each)
  return around
}

function testNote(
  { scope, outcome, failures }: Ended,
  holdsFailure: boolean,
  isTestFile: boolean,
): TestNote | [] {
  const { root, secrets, scrubbers } = scope.settings
  const [tally, checks = []] = [testCalls.find(scope)?.tally(), checkNotes.find(scope)]
  const calls = tally && (tally.fromCassette?.calls ?? tally.replayed.length + tally.live.length)
  // The top level of a server or a launcher ends with its exit code, which says nothing of a test.
  const isOfTests = isTestFile || !scope.isShared || scope.ownFailure !== undefined
  const failsItself = outcome === 'failed' && isOfTests && !holdsFailure && !scope.outer
  const failure =
    scope.ownFailure ?? (failsItself && scope.isShared && failures.length === 0 ? OUTSIDE_TESTS : undefined)
  // Without those that fail before their first call, or no longer make one, a report would be greener than its run.
  const isRecorded = (): boolean =>
    outcome === 'passed' && !scope.isShared && existsSync(cassettePathOf(scope))
  if (!calls && checks.length + failures.length === 0 && !failsItself && !isRecorded()) return []
  if (checks.length + failures.length > 0) secrets.noteEnvironment()
  const scrubbed = new Map<string, string>()
  // A text is cut only once it is scrubbed, since a scrubber would not know half a secret.
  const scrub = (text: string): string =>
    scrubbed.get(text) ??
    scrubbed.set(text, applyScrubbers(secrets.hideAlone(text), scrubbers).slice(0, LONGEST_TEXT)).get(text)!
  const misses = failures
    .flatMap((each) => missNoteOf(each) ?? [])
    .map((miss) => (miss.command ? { ...miss, command: fromRoot(root, miss.command) } : miss))
  const others = failures.filter((each) => !missNoteOf(each) && !GOLDEN_FAILURE.test(codeOf(each) ?? ''))
  const comparisons = notedResults<ResultComparison>('comparison', checks, scrub)
  const rankings = notedResults<Ranking>('ranking', checks, scrub)
  return {
    id: slashedPath(root, cassettePathOf(scope)),
    title: secrets.hide(scope.title),
    // Hooks count as failed when a test of theirs is, which the test's own note says.
    outcome: failures.length > 0 || failsItself ? 'failed' : scope.isShared ? 'passed' : outcome,
    ...(failure !== undefined && { failure }),
    errors: [...new Set(others.map((each) => scrub(messageOf(each))))],
    tally,
    checks: notedChecks(checks, root, scrub),
    ...(comparisons.length > 0 && { comparisons }),
    ...(rankings.length > 0 && { rankings }),
    // The requests are scrubbed already, but the test may have used a value as a credential since.
    misses: misses.map((miss) => mapStrings(miss as unknown as Json, secrets.hide) as unknown as MissNote),
    ...(misses.length > 0 && {
      command: fromRoot(root, scope.command('hybrid')),
      hash: hashOf(cassettePathOf(scope)),
    }),
  }
}

function fileEntry(root: string, top: string, startedAt: number): RunEntry & { kind: 'file' } {
  const [run, job] = [processId(runnerProcess(root)), process.env.GITHUB_RUN_ID]
  return { kind: 'file', run, job, startedAt, endedAt: now(), file: fileOfFolder(posix.dirname(top)) }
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
    journal.append([...(journal.exists ? [] : [file]), { kind: 'test', ...failedFile(id, file.file!, why) }])
    if (why === UNFINISHED && !files.written.has(journal.path)) files.begun.add(journal.path)
  } catch {
    // A read-only checkout must still run its tests.
  }
}

/** For a runner that loads every file before it runs a test, and has failed. Its output alone says why. */
export function noteFailedStart(settings: Settings, runner: string, since: number): void {
  const isNew = (path: string): boolean => statSync(path).mtimeMs >= since
  if (journalsIn(notesFolder(settings.root)).some(isNew)) return
  noteUnfinished(settings, join(settings.root, runner), failedAtStart(runner))
}

function writeNote(top: Scope): void {
  const { startedAt, ended } = files.all.get(top)!
  const { root } = top.settings
  files.open.delete(top)
  try {
    const lastAttempts = new Map(ended.map(({ scope }) => [testOf(scope).name, testOf(scope)]))
    const last = ended.filter(({ scope }) => lastAttempts.get(testOf(scope).name) === testOf(scope))
    const around = aroundFailures(last)
    const journal = journalOfRun(root, top.name)
    const isTestFile = files.begun.has(journal.path)
    const tests = last.flatMap((each) => testNote(each, around.has(each.scope), isTestFile))
    // A test that stands alone, as under Playwright, has no file whose beginning would remove its old note.
    const isOutdated = files.begun.delete(journal.path) || !(top.isShared || files.written.has(journal.path))
    if (tests.length === 0) return isOutdated ? journal.remove() : undefined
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
