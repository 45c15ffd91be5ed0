// A note may come from another machine, so it is checked as far as a report relies on it.
import { existsSync, statSync } from 'node:fs'
import { basename, dirname, posix, resolve } from 'node:path'
import * as v from 'valibot'
import { LlmhError } from '../../base/errors.ts'
import { listFiles } from '../../base/files/list-files.ts'
import { displayPath, displayPlace, slashedPath } from '../../base/files/paths.ts'
import { JOURNAL_VERSION, journalsIn, readJournal } from '../../base/journal.ts'
import { newerFormat } from '../../base/json/json-file.ts'
import { isObject } from '../../base/json/json.ts'
import { anObject, anything, fits, having, is, listOf, number, type Schema, text } from '../../base/schema.ts'
import { type Command, fromUser } from '../../base/terminal/command.ts'
import { printable } from '../../base/terminal/printable.ts'
import { readReleasedNote } from '../../cassette/legacy/last-run-1.ts'
import { FOLDER_ENDING, TOP_LEVEL } from '../../scope/scope-name.ts'
import type { Problem } from '../changes/model.ts'
import { attempt } from '../changes/problems.ts'
import { projectsOf, type Workspace } from '../workspace.ts'
import { unseenRun } from './failed-run.ts'
import type { Check } from './model.ts'
import { keyOfFile, notesFolder, type RunEntry, type RunNote, type UsageNote } from './run-note.ts'

const time = is('a time', (value) => typeof value === 'number' && Math.abs(value) < 8e15)
const maybe = (schema: Schema): Schema => v.optional(schema)

const words = listOf(text)
const command = having(
  { words },
  { files: words, after: words, folder: text, line: text, variables: v.record(text as never, text) },
)

const scores = listOf(having({ name: text, score: number, reason: maybe(text) }))
const changes = listOf(having({ metricName: text, kind: text }))
const metrics = listOf(having({ name: text, meanScore: number, passRate: number }))
const baseline = maybe(
  having({ name: text, metrics, regressions: changes, improvements: changes, added: changes }),
)
const CHECKS = new Map<unknown, Schema>([
  ['golden', having({ path: text, detail: maybe(text) })],
  ['evaluation', having({ text, scores, baseline })],
  [
    'dataset',
    having({
      cases: listOf(having({ id: text, results: listOf(having({ text, scores })) })),
      failures: listOf(text),
      inputs: anObject,
      metrics,
      baseline,
    }),
  ],
])

const rates = {
  cases: number,
  before: number,
  after: number,
  difference: number,
  interval: listOf(number),
  pValue: number,
  verdict: text,
}
const side = having({ runs: listOf(having({ text, failures: listOf(text) })) })
const comparison = having({
  ...rates,
  names: having({ before: text, after: text }),
  metrics: listOf(having({ ...rates, name: text, score: having({ before: number, after: number }) })),
  moved: listOf(having({ id: text, difference: number, before: side, after: side })),
  notes: listOf(text),
})
const ranking = having({
  best: listOf(text),
  standings: listOf(having({ name: text, passRate: number, meanScore: number, betterThan: listOf(text) })),
  pairs: listOf(having({ difference: number, interval: listOf(number), pValue: number })),
  parting: listOf(having({ id: text, input: maybe(text), sides: listOf(side) })),
  notes: listOf(text),
})

const charges = listOf(having({ durationMs: number, bill: maybe(having({ provider: text })) }))
const miss = having({
  reasons: listOf(having({ id: text, summary: text, before: maybe(text), after: maybe(text) })),
  advice: maybe(text),
  command: maybe(command),
  amendment: maybe(having({ call: number, patch: listOf(having({ path: listOf(anything) })) })),
})

const RUN_NOTE: Schema = having({
  run: text,
  startedAt: time,
  endedAt: time,
  file: maybe(text),
  command: maybe(command),
  tests: listOf(
    having({
      id: text,
      title: text,
      outcome: text,
      errors: listOf(text),
      failure: maybe(text),
      command: maybe(command),
      misses: listOf(miss),
      checks: listOf(v.lazy((check) => CHECKS.get(isObject(check) && check.kind) ?? v.never())),
      comparisons: maybe(listOf(comparison)),
      rankings: maybe(listOf(ranking)),
      tally: maybe(
        having({
          replayed: charges,
          live: charges,
          fromCassette: maybe(having({ calls: number, unused: listOf(number) })),
        }),
      ),
    }),
  ),
})

const USAGE_NOTE: Schema = having({
  kind: v.literal('usage'),
  startedAt: time,
  unused: listOf(anObject),
})

/** A package's note with the paths that hold at its workspace's root, and the commands that work where the user is. */
function seenFromAbove(note: RunNote, root: string, folder: string): RunNote {
  const pathOf = (path: string): string => posix.join(folder, path)
  const withCommand = <Part extends { command?: Command }>(part: Part): Part =>
    part.command === undefined
      ? part
      : {
          ...part,
          command: { ...part.command, folder: fromUser(resolve(root, folder, part.command.folder ?? '')) },
        }
  const checkOf = (check: Check): Check =>
    check.kind === 'golden'
      ? { ...check, path: pathOf(check.path) }
      : { ...check, baseline: check.baseline && { ...check.baseline, path: pathOf(check.baseline.path) } }
  return {
    ...withCommand(note),
    file: note.file && pathOf(note.file),
    tests: note.tests.map((test) => ({
      ...withCommand(test),
      id: pathOf(test.id),
      checks: test.checks.map(checkOf),
      misses: test.misses.map(withCommand),
    })),
  }
}

/** Which notes to read. Default: those of the project's last run. */
export type Selection =
  /** All in these folders. */
  | string[]
  /** Those that one runner has left since a time. */
  | { run: string; since: number }

export const namesFolders = (selection?: Selection): boolean =>
  Array.isArray(selection) && selection.length > 0

const NOTE_NAME = /^[\da-f]{24}(?:\.json|(?:-[\da-f]{12})?\.jsonl)$/
/** A shard may hand on its whole state folder, where these hold files that are named alike. */
const OTHER_STATE = /^(?:pending|[\da-f]{24})$/

function damaged(path: string, problem: string, line?: number): LlmhError {
  return new LlmhError(
    'LLMH_BAD_NOTE',
    printable(
      `${displayPlace(path, line)}: ${problem}, so the tests of one file are left out. Run the tests again.`,
    ),
  )
}

function noteInJournal(path: string): unknown {
  const { version = 0, entries = [] } = readJournal<RunEntry>(path) ?? {}
  if (version > JOURNAL_VERSION) throw newerFormat(path, version, JOURNAL_VERSION)
  if (entries.length === 0 && version > 0) throw damaged(path, 'this journal of a run is empty')
  const file = entries.find(({ kind }) => kind === 'file')
  return file && { ...file, tests: entries.filter(({ kind }) => kind === 'test') }
}

function readNote(path: string): RunNote | undefined {
  const note = path.endsWith('.json') ? readReleasedNote(path, damaged) : noteInJournal(path)
  if (note === undefined || fits(RUN_NOTE, note)) return note as RunNote | undefined
  throw damaged(path, 'this is not a note of a run')
}

/** What the last whole run of a test file left unused, or that of each project. None if any of them cannot be read. */
export function readUsage(root: string, testFile: string): UsageNote[] {
  const start = `${keyOfFile(`${testFile}${FOLDER_ENDING}/${TOP_LEVEL}`)}-`
  const notes = journalsIn(notesFolder(root))
    .filter((path) => basename(path).startsWith(start))
    .map((path): unknown => readJournal<RunEntry>(path)?.entries.at(-1))
  if (!notes.every((note): note is UsageNote => fits(USAGE_NOTE, note))) return []
  // A suite may have taken up projects, or given them up.
  const [last] = notes.toSorted((a, b) => b.startedAt - a.startedAt)
  return notes.filter(({ project }) => Boolean(project) === Boolean(last?.project))
}

function notesIn(folder: string, isGiven: boolean): string[] {
  const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory()
  const paths = (isFolder ? listFiles(folder) : []).filter(
    (path) => NOTE_NAME.test(basename(path)) && !OTHER_STATE.test(basename(dirname(path))),
  )
  if (paths.length > 0) return paths
  throw new LlmhError(
    'LLMH_NOT_FOUND',
    isGiven
      ? `${printable(displayPath(folder))} ${isFolder ? 'holds no notes of a run' : 'is not a folder'}. Give a copy of the .llmh/last-run folder that a shard left.`
      : 'No test run has left notes here yet. Run the tests with llmh first, as with "node --test --import llmh/register".',
  )
}

/** The notes, oldest first, and only the newest for each test file. */
async function notesOf(
  workspace: Workspace,
  root: string,
  problems: Problem[],
  selection: Selection,
): Promise<RunNote[]> {
  const given = Array.isArray(selection) ? selection.map((folder) => resolve(folder)) : []
  const all: [name: string, note: RunNote][] = []
  for (const folder of given.length > 0 ? given : [notesFolder(root)]) {
    for (const path of (await attempt(problems, undefined, () => notesIn(folder, given.length > 0))) ?? []) {
      const note = await attempt(problems, displayPath(path), () => readNote(path))
      if (note === undefined) continue
      const owner = workspace.packages?.find((each) => notesFolder(each.root) === dirname(path))
      const within = owner && slashedPath(workspace.root, owner.root)
      all.push([
        `${within}/${basename(path).slice(0, 24)}`,
        seenFromAbove(note, workspace.root, within ?? ''),
      ])
    }
  }
  const unseen = given.length === 0 && (await attempt(problems, undefined, () => unseenRun(root)))
  if (unseen) all.push([unseen.run, unseen])
  all.sort(([, a], [, b]) => a.endedAt - b.endedAt)
  const last = all.at(-1)?.[1]
  const isWanted = ({ run, job, endedAt }: RunNote): boolean =>
    Array.isArray(selection)
      ? given.length > 0 || run === last?.run || (job !== undefined && job === last?.job)
      : run === selection.run && endedAt >= selection.since
  return [...new Map(all.filter(([, note]) => isWanted(note))).values()]
}

/** At a workspace's root, each package that has run adds its own last run. */
export async function readNotes(
  workspace: Workspace,
  problems: Problem[],
  selection: Selection = [],
): Promise<RunNote[]> {
  const ran = namesFolders(selection)
    ? []
    : projectsOf(workspace).filter(({ root }) => existsSync(notesFolder(root)))
  const notes: RunNote[][] = []
  for (const { root } of ran.length > 0 ? ran : [workspace])
    notes.push(await notesOf(workspace, root, problems, selection))
  return notes.flat()
}
