// Playwright loads llmh only with a test file. Where none of them loads, only its own files tell of that run.
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { readText } from '../../base/files/read-text.ts'
import { STATE_FOLDER, stateFolder } from '../../base/files/state-folder.ts'
import { isObject, tryParseJson } from '../../base/json/json.ts'
import { failedAtStart, failedFile, type RunNote } from './run-note.ts'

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

/** Stands for Playwright's last run, if that failed before its tests and without llmh. */
export function unseenRun(root: string): RunNote | undefined {
  const folder = readText(join(root, STATE_FOLDER, POINTER))
  if (folder === undefined || existsSync(resolve(root, folder, SEEN))) return undefined
  const path = resolve(root, folder, '.last-run.json')
  const last = tryParseJson(readText(path) ?? '')
  if (!isObject(last) || last.status !== 'failed') return undefined
  if (Array.isArray(last.failedTests) && last.failedTests.length > 0) return undefined
  const endedAt = statSync(path).mtimeMs
  const test = failedFile('Playwright', 'Playwright', failedAtStart('Playwright'))
  return { run: 'unseen', startedAt: endedAt, endedAt, tests: [test] }
}
