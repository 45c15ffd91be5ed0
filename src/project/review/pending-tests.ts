import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { slashedPath } from '../../base/files/display-path.ts'
import { sha256 } from '../../base/sha256.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { Workspace } from '../workspace.ts'
import type { PendingGroup } from '../../scope/pending.ts'
import { acceptGroup, findPending, rejectGroup, targetOf } from './review.ts'

/** The files that one test left for review, which are accepted or rejected together. */
export interface PendingTest {
  title: string
  /** The files that they would replace, from the root. These are the ids of tests, goldens and baselines. */
  files: string[]
  /** Stands for the content of the pending files and of those that they would replace. */
  hash: string
}

function describeGroup(root: string, { title, files }: PendingGroup): PendingTest {
  const hashes = files
    .flatMap((file) => [file, targetOf(file)])
    .map((file) => (existsSync(file) ? sha256(readFileSync(file)) : ''))
  return { title, files: files.map((file) => slashedPath(root, targetOf(file))), hash: sha256(hashes.join()) }
}

export function pendingTests(settings: Workspace): PendingTest[] {
  return findPending(settings).map((group) => describeGroup(settings.root, group))
}

/** Accepts or rejects tests that `pendingTests` gave. If any has changed since, it throws and touches none. */
export function decidePending(
  settings: Workspace,
  shown: PendingTest[],
  decision: 'accept' | 'reject',
): void {
  const { root } = settings
  const byFile = new Map(findPending(settings).map((group) => [targetOf(group.files[0] ?? ''), group]))
  const groups = shown.map(({ title, files, hash }) => {
    const group = byFile.get(resolve(root, files[0] ?? ''))
    if (group !== undefined && describeGroup(root, group).hash === hash) return group
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      `The files of "${printable(title)}" have changed since they were shown, so nothing was done. Look at them again.`,
    )
  })
  for (const group of new Set(groups)) (decision === 'accept' ? acceptGroup : rejectGroup)(group)
}
