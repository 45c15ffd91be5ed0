// A file that waits for review stands beside the one that it would replace. A test's are decided together.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { FileChanges } from '../base/files/change-together.ts'
import { PENDING_ENDING, slashedPath } from '../base/files/paths.ts'
import { tryParseJson } from '../base/json/json.ts'
import { sha256 } from '../base/sha256.ts'
import { releasedProposals } from '../cassette/legacy/pending-notes.ts'
import { noteInProject, projectEntries, type ProposalEntry } from './project-journal.ts'

/** Stands for a test. It locks all of the test's files while they change. */
export interface TestKey {
  root: string
  key: string
}

/** The pending files of one test, which are accepted or rejected together. */
export interface PendingGroup extends TestKey {
  title: string
  /** Absolute, each with the pending ending. */
  files: string[]
  isUnfinished?: boolean
  /** What the test's own code failed with. */
  failure?: string
}

export function pendingPath(path: string): string {
  return path + PENDING_ENDING
}

export function testKey(root: string, name: string): TestKey {
  return { root, key: sha256(name).slice(0, 24) }
}

/** Changes all of the test's files that `plan` names, or none, while no other process changes them. */
export function changeFilesOf<Result>(
  { root, key }: TestKey,
  plan: (changes: FileChanges) => Result,
): Result {
  return FileChanges.together(root, key, plan)
}

/** Each file belongs to the last test that proposed it. With `only`, no other test's files are looked for. */
export function notedGroups(root: string, only?: string): PendingGroup[] {
  const owners = new Map<string, ProposalEntry>()
  for (const entry of [...releasedProposals(root), ...projectEntries(root)])
    if (entry.kind === 'proposal' && Array.isArray(entry.files))
      for (const file of entry.files) owners.set(file, entry)
  const groups = new Map<string, PendingGroup>()
  for (const [file, { test: key, title, isUnfinished, failure }] of owners) {
    const path = resolve(root, file)
    if ((only ?? key) !== key || !path.endsWith(PENDING_ENDING) || !existsSync(path)) continue
    if (!groups.get(key)?.files.push(path))
      groups.set(key, { root, key, title, files: [path], isUnfinished, failure })
  }
  return [...groups.values()]
}

/** The pending files that earlier runs of this test left. */
export function notedFiles({ root, key }: TestKey): string[] {
  return notedGroups(root, key)[0]?.files ?? []
}

/** Before the files are written. One that never comes to be is no part of the group. */
export function noteGroup({ root, key, title, files, isUnfinished, failure }: PendingGroup): void {
  if (files.length > 0)
    noteInProject(root, {
      kind: 'proposal',
      test: key,
      title,
      isUnfinished,
      failure,
      files: files.map((file) => slashedPath(root, file)),
    })
}

// A golden or a baseline with a name of its own says which test left it pending, since local state may be deleted.
const OWNER = /,\r?\n {2}"pendingFor": (".*")(?=\s*\}\s*$)/

export const withOwner = (json: string, test: string): string =>
  json.replace(/\n\}\n$/, () => `,\n  "pendingFor": ${JSON.stringify(test)}\n}\n`)

export const withoutOwner = (json: string): string => json.replace(OWNER, '')

export function ownerIn(json: string): string | undefined {
  return tryParseJson(OWNER.exec(json)?.[1] ?? '') as string | undefined
}
