import { readCassette } from '../../cassette/format/read-cassette.ts'
import { moveFile, removeFile, writeAtomically } from '../../base/files/atomic-write.ts'
import { displayPath } from '../../base/files/display-path.ts'
import { listFiles } from '../../base/files/list-files.ts'
import { readText } from '../../base/files/read-text.ts'
import { approvedNow } from '../../golden/golden-file.ts'
import { notedGroups, PENDING_ENDING, type PendingGroup } from '../../scope/pending.ts'
import { projectsOf, type Workspace } from '../workspace.ts'

/** The file that a pending one would replace. */
export function targetOf(file: string): string {
  return file.slice(0, -PENDING_ENDING.length)
}

export function isPendingCassette(file: string): boolean {
  return targetOf(file).endsWith('.yaml')
}

/** Every pending file under the root, grouped by the test that left it. */
export function findPending(workspace: Workspace): PendingGroup[] {
  const noted = projectsOf(workspace).flatMap(({ root }) => notedGroups(root))
  const loose = projectsOf(workspace)
    .flatMap(({ cassettesDir, goldenDir }) => [cassettesDir, goldenDir])
    .flatMap(listFiles)
    .filter((file) => /\.(?:yaml|json)\.new$/.test(file))
  const claimed = new Set<string>()
  return [...noted, ...loose.map((file) => ({ title: displayPath(targetOf(file)), files: [file] }))]
    .map(({ title, files }) => ({
      title,
      files: files.filter((file) => !claimed.has(file) && claimed.add(file)),
    }))
    .filter(({ files }) => files.length > 0)
    .sort((a, b) => ((a.files[0] ?? '') < (b.files[0] ?? '') ? -1 : 1))
}

export function acceptGroup({ files }: PendingGroup): void {
  const empty = files.filter((file) => isPendingCassette(file) && readCassette(file)?.calls.length === 0)
  for (const file of files) {
    if (!isPendingCassette(file)) writeAtomically(file, approvedNow(readText(file) ?? ''))
    moveFile(file, targetOf(file))
    if (empty.includes(file)) removeFile(targetOf(file))
  }
}

export function rejectGroup({ files }: PendingGroup): void {
  for (const file of files) removeFile(file)
}
