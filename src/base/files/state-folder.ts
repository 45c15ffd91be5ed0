import { mkdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeError } from './write-error.ts'

export const STATE_FOLDER = '.llmh'

/** Makes the folder for local state, which keeps itself out of git. */
export function stateFolder(root: string): string {
  const folder = join(root, STATE_FOLDER)
  const ignore = join(folder, '.gitignore')
  try {
    // Written in place, since other files are prepared in this folder. A kill can only leave it empty.
    if (statSync(ignore, { throwIfNoEntry: false })?.size) return folder
    mkdirSync(folder, { recursive: true })
    writeFileSync(ignore, '*\n')
  } catch (error) {
    throw writeError('write', ignore, error)
  }
  return folder
}
