import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { codeOf } from '../errors.ts'
import { scratchFolderFor, temporaryPathIn } from './temporary-files.ts'
import { writeError } from './write-error.ts'

// Windows refuses to replace a file while a virus scanner or another test has it open.
const WAITS_MS = process.platform === 'win32' ? [10, 30, 100, 300, 1000] : []

function rename(from: string, to: string): void {
  for (const wait of WAITS_MS) {
    try {
      return renameSync(from, to)
    } catch (error) {
      if (!/^E(?:PERM|BUSY|ACCES)$/.test(codeOf(error) ?? '')) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait)
    }
  }
  renameSync(from, to)
}

function writeThrough(folder: string, path: string, content: string | Uint8Array): void {
  const temporary = temporaryPathIn(folder)
  const file = openSync(temporary, 'wx')
  try {
    try {
      writeFileSync(file, content)
      fsyncSync(file)
    } finally {
      closeSync(file)
    }
    mkdirSync(dirname(path), { recursive: true })
    rename(temporary, path)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}

/** Replaces the file in one step, so that a reader or a crash sees the old content or the new. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  try {
    const scratch = scratchFolderFor(path)
    if (scratch !== undefined) return writeThrough(scratch, path, content)
  } catch {
    // The file may be on another disk, or its folder the only writable one.
  }
  try {
    writeThrough(dirname(path), path, content)
  } catch (error) {
    throw writeError('write', path, error)
  }
}

export function moveFile(from: string, to: string): void {
  try {
    rename(from, to)
  } catch (error) {
    throw writeError('write', to, error)
  }
}

/** A file that does not exist is fine. */
export function removeFile(path: string): void {
  try {
    // A read-only disk refuses even to remove what is not there.
    if (existsSync(path)) unlinkSync(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw writeError('remove', path, error)
  }
}
