import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from './atomic-write.ts'

export const STATE_FOLDER = '.llmh'

/** Makes the folder for local state, which keeps itself out of git. */
export function stateFolder(root: string): string {
  const folder = join(root, STATE_FOLDER)
  if (!existsSync(join(folder, '.gitignore'))) writeAtomically(join(folder, '.gitignore'), '*\n')
  return folder
}
