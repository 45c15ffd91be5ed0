// What the journal of a run keeps of each test.
import { existsSync } from 'node:fs'
import { codeOf, messageOf } from '../../base/errors.ts'
import { slashedPath } from '../../base/files/paths.ts'
import { hashOf } from '../../base/files/read-text.ts'
import { asText, type Json, mapStrings } from '../../base/json/json.ts'
import type { TextChange } from '../../base/json/rewrite-json.ts'
import { fromRoot } from '../../base/terminal/command.ts'
import { cassettePathOf } from '../../config/settings.ts'
import type { BaselineComparison } from '../../eval/baseline/compare.ts'
import type { BaselineScore } from '../../eval/baseline/entries.ts'
import type { Ranking } from '../../eval/compare/ranking.ts'
import type { ResultComparison } from '../../eval/compare/result-comparison.ts'
import type { DatasetResult } from '../../eval/dataset/result.ts'
import type { Evaluation } from '../../eval/metric.ts'
import { testCalls } from '../../recording/test-calls.ts'
import type { Outcome, Scope } from '../../scope/scope.ts'
import { type CheckNote, checkNotes, type MissNote, missNoteOf } from '../../scope/test-notes.ts'
import { applyScrubbers } from '../../secrets/hiding.ts'
import type { BaselineCheck, Check, DatasetCheck, EvaluationCheck } from './model.ts'
import type { TestNote } from './run-note.ts'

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

export interface Ended {
  scope: Scope
  outcome: Outcome
  failures: unknown[]
}

const LONGEST_TEXT = 20_000
const OUTSIDE_TESTS = "It failed outside its tests, as in a hook. The runner's output says why."
const GOLDEN_FAILURE = /^LLMH_(?:GOLDEN_MISMATCH|MISSING_GOLDEN)$/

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

function testNote({ scope, outcome, failures }: Ended, failsItself: boolean): TestNote | [] {
  const { root, secrets, scrubbers } = scope.settings
  const [tally, checks = []] = [testCalls.find(scope)?.tally(), checkNotes.find(scope)]
  const calls = tally && (tally.fromCassette?.calls ?? tally.replayed.length + tally.live.length)
  const isUnexplained = failsItself && scope.isShared && failures.length === 0
  const failure =
    outcome === 'failed' ? (scope.ownFailure ?? (isUnexplained ? OUTSIDE_TESTS : undefined)) : undefined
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
    outcome,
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

/** The notes of the scopes of one file, by each test's last attempt. */
export function testNotes(ended: readonly Ended[], isTestFile: boolean): TestNote[] {
  const lastAttempts = new Map(ended.map(({ scope }) => [testOf(scope).name, testOf(scope)]))
  const last = ended
    .filter(({ scope }) => lastAttempts.get(testOf(scope).name) === testOf(scope))
    .map((each): Ended => (each.scope.isTodo ? { ...each, outcome: 'skipped' } : each))
  const around = aroundFailures(last)
  const passed = new Set(last.flatMap(({ scope, outcome }) => (outcome === 'passed' ? scope : [])))
  return last.flatMap(({ scope, outcome, failures }) => {
    // The top level of a server or a launcher ends with its exit code, which says nothing of a test.
    const isOfTests = isTestFile || !scope.isShared || scope.ownFailure !== undefined
    const failsItself = outcome === 'failed' && isOfTests && !around.has(scope) && !scope.outer
    // Hooks fail with a test of theirs, whose own note says so. A test may expect its `withCassette` to throw.
    const isExcused = scope.isShared || (outcome === 'failed' && passed.has(testOf(scope)))
    const own = failures.length > 0 || failsItself ? 'failed' : isExcused ? 'passed' : outcome
    return testNote({ scope, outcome: testOf(scope).isTodo ? 'skipped' : own, failures }, failsItself)
  })
}
