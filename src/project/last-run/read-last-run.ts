import { existsSync, statSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { joinCommands } from '../../base/terminal/command.ts'
import { chargeOf } from '../../cassette/charge.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { isToolTraffic } from '../../cassette/tool-traffic.ts'
import { configsIn } from '../../config/load-config.ts'
import { pendingPath } from '../../scope/pending.ts'
import type { Problem } from '../changes/model.ts'
import { attempt } from '../changes/problems.ts'
import { totalUsage, type Usage, usageOf } from '../../models/usage.ts'
import { FACTS } from '../init/runners.ts'
import { lastDecidedAt } from '../review/decide.ts'
import { pendingTests } from '../review/review.ts'
import type { Workspace } from '../workspace.ts'
import { missCauses, type NotedTest, testsIn } from './miss-causes.ts'
import { type Check, type LastRun, type RunTest, UNEXPLAINED } from './model.ts'
import { namesFolders, readNotes, type Selection } from './read-notes.ts'
import type { RunNote } from './run-note.ts'

const OUTCOMES = ['failed', 'passed', 'skipped'] as const

async function replayedBy({ id, tally }: NotedTest, root: string, problems: Problem[]): Promise<Usage> {
  if (!tally?.fromCassette?.calls) return usageOf(tally?.replayed ?? [])
  const { calls, unused } = tally.fromCassette
  const left = new Set(unused)
  const stored = (await attempt(problems, id, () => readCassette(resolve(root, id))))?.calls ?? []
  const used = stored.filter((call, index) => !left.has(index + 1) && !isToolTraffic(call))
  // The cassette may have changed since, or be in another checkout.
  if (used.length !== calls) return totalUsage([{ calls, unpriced: calls }])
  return usageOf(used.map((call) => chargeOf(call)))
}

const isNewer = (path: string, than: number): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > than

/** A run that a broken config stops leaves no note, so the edit is all that tells of it. */
function editedSince(notes: RunNote[], root: string): string[] {
  if (notes.length === 0) return []
  const end = notes.reduce((last, { endedAt }) => Math.max(last, endedAt), 0)
  const configs = [
    ...configsIn(root).map((path) => basename(path)),
    ...Object.values(FACTS).flatMap((runner) => runner.configs),
  ]
  const edited = [...notes, ...configs.map((file) => ({ file, endedAt: end }))].flatMap(({ file, endedAt }) =>
    file !== undefined && isNewer(resolve(root, file), endedAt) ? file : [],
  )
  return [...new Set(edited)]
}

function asItStands(check: Check, root: string, endedAt: number): Check {
  if (check.kind !== 'golden' || check.pass) return check
  const path = resolve(root, check.path)
  return isNewer(path, endedAt) && !existsSync(pendingPath(path)) ? { ...check, isOutdated: true } : check
}

/** A failure that a check or a miss explains is not said again. */
function errorsIn(tests: RunTest[]): LastRun['errors'] {
  const groups = new Map<string, LastRun['errors'][number]>()
  for (const { id, outcome, causes, errors, failure, checks } of tests) {
    // Two failed assertions may open with the same line, so only equal ones are one.
    const own = new Map(errors.map((each) => [each.split('\n', 1)[0]!, each]))
    if (failure !== undefined && checks.every(({ pass }) => pass)) own.set(failure, failure)
    if (outcome === 'failed' && own.size + causes.length + checks.length === 0)
      own.set(UNEXPLAINED, UNEXPLAINED)
    for (const [start, message] of own)
      if (!groups.get(start)?.tests.push(id)) groups.set(start, { message, tests: [id] })
  }
  return [...groups.values()]
}

async function runTest(uses: NotedTest[], root: string, problems: Problem[]): Promise<RunTest> {
  const { id, title, from } = uses[0]!
  const path = [pendingPath(id), id].find((each) => existsSync(resolve(root, each)))
  const comparisons = uses.flatMap((use) => use.comparisons ?? [])
  const rankings = uses.flatMap((use) => use.rankings ?? [])
  return {
    id,
    title,
    ...(from.file && { file: from.file }),
    outcome: OUTCOMES.find((outcome) => uses.some((use) => use.outcome === outcome)) ?? 'failed',
    ...(path && { cassette: { path } }),
    causes: [
      ...new Set(
        uses.flatMap(({ misses }) => misses.flatMap(({ reasons }) => reasons.map((each) => each.id))),
      ),
    ],
    errors: uses.flatMap(({ errors }) => errors),
    failure: uses.findLast(({ failure }) => failure)?.failure,
    checks: uses.flatMap((use) => use.checks.map((check) => asItStands(check, root, use.from.endedAt))),
    ...(comparisons.length > 0 && { comparisons }),
    ...(rankings.length > 0 && { rankings }),
    replayed: totalUsage(await Promise.all(uses.map((use) => replayedBy(use, root, problems)))),
    live: await usageOf(uses.flatMap(({ tally }) => tally?.live ?? [])),
  }
}

/** Sums up the last test run. `folders` hold the notes of shards, and take the place of the project's own. */
export async function readLastRun(settings: Workspace, folders?: Selection): Promise<LastRun> {
  const problems: Problem[] = []
  const notes = await readNotes(settings, problems, folders)
  const noted = testsIn(notes)
  const tests: RunTest[] = []
  for (const uses of noted) tests.push(await runTest(uses, settings.root, problems))
  const startedAt = notes.reduce((first, note) => Math.min(first, note.startedAt), Infinity)
  const decidedAt = lastDecidedAt(settings)
  const causes = missCauses(noted)
  const records = notes.flatMap(({ command }) => command ?? [])
  // The times of a shard's notes say nothing of the files in this checkout.
  const own = namesFolders(folders) ? [] : notes
  return {
    version: 1,
    ...(notes.length > 0 && { startedAt: new Date(startedAt).toISOString() }),
    runs: new Set(notes.map(({ run }) => run)).size,
    editedSince: editedSince(own, settings.root),
    isDecidedSince: own.length > 0 && own.every(({ endedAt }) => endedAt < decidedAt),
    tests: tests.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome)),
    causes,
    errors: errorsIn(tests),
    ...(records.length > 0 && { command: joinCommands(records) }),
    pending: pendingTests(settings),
    replayed: totalUsage(tests.map(({ replayed }) => replayed)),
    live: totalUsage(tests.map(({ live }) => live)),
    problems,
  }
}
