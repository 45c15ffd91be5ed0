import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { undoUnfinished } from '../../base/files/change-together.ts'
import { listFiles } from '../../base/files/list-files.ts'
import { displayPath, PENDING_ENDING, slashedPath } from '../../base/files/paths.ts'
import { hashOf } from '../../base/files/read-text.ts'
import { sha256 } from '../../base/sha256.ts'
import type { Settings } from '../../config/settings.ts'
import { recoverKilled } from '../../recording/call-journal.ts'
import { notedGroups, ownerIn, type PendingGroup, testKey } from '../../scope/pending.ts'
import { fileOfFolder } from '../../scope/scope-name.ts'
import { parseFileName } from '../upkeep/file-name.ts'
import { projectsOf, type Workspace } from '../workspace.ts'

/** The file that a pending one would replace. */
export function targetOf(file: string): string {
  return file.slice(0, -PENDING_ENDING.length)
}

export function isPendingCassette(file: string): boolean {
  return targetOf(file).endsWith('.yaml')
}

/** The pending files of a project by their names alone, for those that no note names. */
function groupsByName({ root, cassettesDir, goldenDir }: Settings, claimed: Set<string>): PendingGroup[] {
  const groups = new Map<string, PendingGroup>()
  for (const top of [cassettesDir, goldenDir]) {
    for (const file of listFiles(top)) {
      if (!/\.(?:yaml|json)\.new$/.test(file) || claimed.has(file)) continue
      claimed.add(file)
      const kind = isPendingCassette(file) ? 'cassette' : 'golden'
      const isNamedGolden = kind === 'golden' && fileOfFolder(dirname(file)) === undefined
      const name = isNamedGolden
        ? (ownerIn(readFileSync(file, 'utf8')) ?? file)
        : parseFileName(kind, slashedPath(top, file))!.test
      const test = testKey(root, name)
      if (!groups.get(name)?.files.push(file))
        groups.set(name, { ...test, title: displayPath(targetOf(file)), files: [file] })
    }
  }
  return [...groups.values()]
}

/** Every pending file under the root, grouped by the test that left it. */
export function findPending(workspace: Workspace): PendingGroup[] {
  const projects = projectsOf(workspace)
  // The viewer outlives runs that are killed.
  for (const project of projects) {
    undoUnfinished(project.root)
    recoverKilled(project)
  }
  const claimed = new Set<string>()
  const noted = projects
    .flatMap(({ root }) => notedGroups(root))
    .map((group) => ({
      ...group,
      files: group.files.filter((file) => !claimed.has(file) && claimed.add(file)),
    }))
  return [...noted, ...projects.flatMap((project) => groupsByName(project, claimed))]
    .filter(({ files }) => files.length > 0)
    .sort((a, b) => ((a.files[0] ?? '') < (b.files[0] ?? '') ? -1 : 1))
}

/** Stands for the content of the pending files and of those that they would replace. */
export function hashOfGroup({ files }: PendingGroup): string {
  return sha256(files.flatMap((file) => [hashOf(file), hashOf(targetOf(file))]).join())
}

/** The files that one test left for review, which are accepted or rejected together. */
export interface PendingTest {
  title: string
  /** The files that they would replace, from the root. These are the ids of tests, goldens and baselines. */
  files: string[]
  /** Stands for the content of the pending files and of those that they would replace. */
  hash: string
  /** Its run was killed, or could not be saved. */
  isUnfinished?: boolean
  /** What its own code failed with, which accepting it does not mend. */
  failure?: string
}

export function pendingTests(settings: Workspace): PendingTest[] {
  return findPending(settings).map((group) => ({
    title: group.title,
    files: group.files.map((file) => slashedPath(settings.root, targetOf(file))),
    hash: hashOfGroup(group),
    ...(group.isUnfinished && { isUnfinished: true }),
    ...(group.failure !== undefined && { failure: group.failure }),
  }))
}
