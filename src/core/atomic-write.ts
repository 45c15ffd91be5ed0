import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { displayPath } from './display-path.ts'
import { codeOf, LlmhError, messageOf } from './errors.ts'

const FIXES: Record<string, string> = {
  ENOSPC: 'The disk is full: free some space',
  EROFS: 'The folder is read-only: make it writable',
  EACCES: 'Permission was denied: make the folder writable',
  EPERM: 'Permission was denied: make the folder writable',
}

/** Replaces the file in one step, so that a reader or a crash sees the old content or the new. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const temporary = join(dirname(path), `.llmh-${process.pid}-${process.hrtime.bigint()}.tmp`)
  let opened = false
  try {
    mkdirSync(dirname(path), { recursive: true })
    const file = openSync(temporary, 'wx')
    opened = true
    try {
      writeFileSync(file, content)
      fsyncSync(file)
    } finally {
      closeSync(file)
    }
    renameSync(temporary, path)
  } catch (error) {
    if (opened) rmSync(temporary, { force: true })
    const fix = FIXES[codeOf(error) ?? ''] ?? `${messageOf(error)}. Mend that`
    throw new LlmhError(
      'LLMH_WRITE_FAILED',
      `Cannot write ${displayPath(path)}. ${fix} and run again. What the file held before is unchanged.`,
      { cause: error },
    )
  }
}
