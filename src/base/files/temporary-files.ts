// A kill can leave a temporary file behind. It must not reach git, and the next run removes it.
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'
import { now } from '../clock.ts'
import { codeOf } from '../errors.ts'
import { sharedState } from '../shared-state.ts'
import { stateFolder } from './state-folder.ts'

const NAME = /^\.llmh-(\d+)-\d+\.tmp$/
const LONGEST_WRITE_MS = 3_600_000

const { roots, swept } = sharedState('temporary-files', () => ({
  roots: new Set<string>(),
  swept: new Set<string>(),
}))

/** From now on, files below `root` are prepared in its state folder, which git ignores. */
export function prepareFilesIn(root: string): void {
  roots.add(root)
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

function sweep(folder: string): void {
  for (const entry of readdirSync(folder)) {
    const pid = NAME.exec(entry)?.[1]
    if (pid === undefined) continue
    const path = join(folder, entry)
    // Its process id may have gone to another process since, as it often does in a container.
    const age = now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)
    if (age > LONGEST_WRITE_MS || !isRunning(Number(pid))) rmSync(path, { force: true })
  }
}

/** The folder in which `path` is best prepared, if it belongs to a project. */
export function scratchFolderFor(path: string): string | undefined {
  const root = [...roots].find((each) => path.startsWith(each + sep))
  return root && join(stateFolder(root), 'tmp')
}

/** A name in `folder` that no other process or thread uses. */
export function temporaryPathIn(folder: string): string {
  mkdirSync(folder, { recursive: true })
  if (!swept.has(folder)) {
    swept.add(folder)
    try {
      sweep(folder)
    } catch {
      // Another user's leftovers are no reason to lose this write.
    }
  }
  return join(folder, `.llmh-${process.pid}-${process.hrtime.bigint()}.tmp`)
}
