// What a whole run of one test file left unused. It is local state, and a note that cannot be read is no note.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isObject, tryParseJson } from '../../core/json.ts'
import { sha256 } from '../../core/sha256.ts'
import { STATE_FOLDER, stateFolder } from '../../core/state-folder.ts'

const VERSION = 1

export interface UnusedFile {
  kind: 'cassette' | 'golden'
  /** Within the test file's folder. */
  name: string
  /** Of the content that the run saw. */
  hash: string
  /** Where only some calls of a cassette are unused: their numbers, from 1. */
  calls?: number[]
}

export interface UsageNote {
  /** Milliseconds since 1970. */
  startedAt: number
  /** Of the test file. */
  hash: string
  unused: UnusedFile[]
  /** How many files belong to tests that did not pass. */
  undecided: number
}

export function hashOf(path: string): string | undefined {
  try {
    return sha256(readFileSync(path))
  } catch {
    return undefined
  }
}

function notePath(root: string, testFile: string): string {
  return join(root, STATE_FOLDER, 'usage', `${sha256(testFile).slice(0, 24)}.json`)
}

/** Not atomic, which would cost each test file a flush to disk: a torn note does not parse. */
export function writeNote(root: string, testFile: string, note: UsageNote): void {
  const path = notePath(root, testFile)
  stateFolder(root)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, JSON.stringify({ version: VERSION, ...note }))
}

export function readNote(root: string, testFile: string): UsageNote | undefined {
  try {
    const note: unknown = tryParseJson(readFileSync(notePath(root, testFile), 'utf8'))
    const isNote =
      isObject(note) &&
      note.version === VERSION &&
      typeof note.startedAt === 'number' &&
      Array.isArray(note.unused) &&
      note.unused.every(isObject)
    return isNote ? (note as unknown as UsageNote) : undefined
  } catch {
    return undefined
  }
}
