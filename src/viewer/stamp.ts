import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../base/errors.ts'
import { listFiles } from '../base/files/list-files.ts'
import { STATE_FOLDER } from '../base/files/state-folder.ts'
import { sha256 } from '../base/sha256.ts'
import { resolveCommit } from '../project/changes/git.ts'
import { findPending } from '../project/review/review.ts'
import { projectsOf, type Workspace } from '../project/workspace.ts'

function commitOf(root: string, ref: string): string {
  try {
    return resolveCommit(root, ref)
  } catch (error) {
    return messageOf(error)
  }
}

export function stampOfFiles(files: string[]): string {
  const states = files.map((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return [path, stats?.ctimeMs, stats?.size]
  })
  return sha256(JSON.stringify(states))
}

/** Changes with anything that the viewer shows, and takes far less time to work out. */
export function stampOf(workspace: Workspace, ref: string): string {
  const files = projectsOf(workspace)
    .flatMap(({ root, cassettesDir, goldenDir }) => [cassettesDir, goldenDir, join(root, STATE_FOLDER)])
    .flatMap(listFiles)
    .concat(findPending(workspace).flatMap((group) => group.files))
  return sha256(commitOf(workspace.root, ref) + stampOfFiles(files))
}
