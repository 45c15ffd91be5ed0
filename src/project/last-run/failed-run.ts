// A run can fail with no test failing: in a global set-up, on an unhandled error, or in a test that has no llmh.
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { readText } from '../../base/files/read-text.ts'
import { STATE_FOLDER, stateFolder } from '../../base/files/state-folder.ts'
import { journalsIn, readJournal } from '../../base/journal.ts'
import { isObject, tryParseJson } from '../../base/json/json.ts'
import type { Settings } from '../../config/settings.ts'
import { failedWhole, journalOfRun, notesFolder, type RunEntry, runEntry, type RunNote } from './run-note.ts'

const WHOLE_RUN = failedWhole(
  'whole-run',
  'The run as a whole',
  "It failed outside the tests that use llmh. The runner's output says why.",
)

/** For the runner's own process, once it knows that the run since that time has failed. */
export function noteFailedRun({ root, trial }: Settings, since: number): void {
  const hasFailure = (path: string): boolean =>
    statSync(path).mtimeMs >= since &&
    (readJournal<RunEntry>(path)?.entries ?? []).some(
      (entry) => entry.kind === 'test' && entry.outcome === 'failed',
    )
  try {
    if (trial?.isLive || journalsIn(notesFolder(root)).some(hasFailure)) return
    const journal = journalOfRun(root, WHOLE_RUN.id)
    journal.remove()
    journal.append([runEntry(root, since), { kind: 'test', ...WHOLE_RUN }])
  } catch {
    // A read-only checkout must still run its tests.
  }
}

const POINTER = 'playwright-output'
/** Playwright empties its output folder before each run, so this file is there only after one that reached llmh. */
const SEEN = '.llmh-seen'

export function markSeen(root: string, outputDir: string): void {
  try {
    if (existsSync(join(outputDir, SEEN))) return
    mkdirSync(outputDir, { recursive: true })
    writeFileSync(join(outputDir, SEEN), '')
    writeFileSync(join(stateFolder(root), POINTER), relative(root, outputDir))
  } catch {
    // A read-only checkout must still run its tests.
  }
}

/** Playwright loads llmh only with a test file. Where none loads, only its own files tell of that run. */
export function unseenRun(root: string): RunNote | undefined {
  const folder = readText(join(root, STATE_FOLDER, POINTER))
  if (folder === undefined || existsSync(resolve(root, folder, SEEN))) return undefined
  const path = resolve(root, folder, '.last-run.json')
  const last = tryParseJson(readText(path) ?? '')
  if (!isObject(last) || last.status !== 'failed') return undefined
  if (Array.isArray(last.failedTests) && last.failedTests.length > 0) return undefined
  const endedAt = statSync(path).mtimeMs
  return { run: 'unseen', startedAt: endedAt, endedAt, tests: [WHOLE_RUN] }
}
