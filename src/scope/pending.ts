import { existsSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { removeFile, writeAtomically } from '../base/files/atomic-write.ts'
import { slashedPath } from '../base/files/display-path.ts'
import { isObject, tryParseJson } from '../base/json/json.ts'
import { readText } from '../base/files/read-text.ts'
import { sha256 } from '../base/sha256.ts'
import { STATE_FOLDER, stateFolder } from '../base/files/state-folder.ts'

export const PENDING_ENDING = '.new'

/** The pending files of one test, which are accepted or rejected together. */
export interface PendingGroup {
  title: string
  /** Absolute, each with the pending ending. */
  files: string[]
}

export function pendingPath(path: string): string {
  return path + PENDING_ENDING
}

// A named golden's path does not say which test wrote it, so each group is noted in local state.
function notesFolder(root: string): string {
  return join(root, STATE_FOLDER, 'pending')
}

function notePath(root: string, name: string): string {
  return join(notesFolder(root), `${sha256(name).slice(0, 24)}.json`)
}

function readNote(root: string, path: string): PendingGroup | undefined {
  const note = tryParseJson(readText(path) ?? '')
  if (!isObject(note) || typeof note.title !== 'string' || !Array.isArray(note.files)) return undefined
  const files = note.files.filter((file) => typeof file === 'string').map((file) => resolve(root, file))
  return {
    title: note.title,
    files: files.filter((file) => file.endsWith(PENDING_ENDING) && existsSync(file)),
  }
}

/** The pending files that an earlier run of this test left. */
export function notedFiles(root: string, name: string): string[] {
  return existsSync(notesFolder(root)) ? (readNote(root, notePath(root, name))?.files ?? []) : []
}

export function notedGroups(root: string): PendingGroup[] {
  const folder = notesFolder(root)
  return existsSync(folder)
    ? readdirSync(folder).flatMap((entry) => readNote(root, join(folder, entry)) ?? [])
    : []
}

export function noteGroup(root: string, name: string, { title, files }: PendingGroup): void {
  if (files.length === 0) return removeFile(notePath(root, name))
  stateFolder(root)
  writeAtomically(
    notePath(root, name),
    JSON.stringify({
      version: 1,
      title,
      files: files.map((file) => slashedPath(root, file)),
    }),
  )
}
