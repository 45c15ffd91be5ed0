// Accepting and rejecting. Each decision first keeps what its files held, so that it can be taken back.
import { existsSync, readFileSync } from 'node:fs'
import { join, resolve, basename } from 'node:path'
import { now } from '../../base/clock.ts'
import { LlmhError } from '../../base/errors.ts'
import { removeFile, writeAtomically } from '../../base/files/atomic-write.ts'
import { listFiles } from '../../base/files/list-files.ts'
import { displayPath, slashedPath } from '../../base/files/paths.ts'
import { hashOf, readBytes, readText } from '../../base/files/read-text.ts'
import { isReadOnly, STATE_FOLDER, stateFolder } from '../../base/files/state-folder.ts'
import { tryParseJson } from '../../base/json/json.ts'
import { fits, having, listOf, oneOf, text } from '../../base/schema.ts'
import { sha256 } from '../../base/sha256.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { isBaseline, readBaseline } from '../../eval/baseline/file.ts'
import { approvedNow, readGolden } from '../../golden/golden-file.ts'
import { changeFilesOf, notedFiles, noteGroup, type PendingGroup, withoutOwner } from '../../scope/pending.ts'
import type { Workspace } from '../workspace.ts'
import { findPending, hashOfGroup, isPendingCassette, type PendingTest, targetOf } from './review.ts'

export type Decision = 'accept' | 'reject'

export interface Decided {
  id: string
  decision: Decision
  titles: string[]
}

/** An absent field stands for an absent file. Paths are from the workspace's root. */
interface DecidedFile {
  file: string
  oldBase64?: string
  newHash?: string
}

interface KeptDecision {
  version: 1
  decision: Decision
  tests: (PendingGroup & { changed: DecidedFile[] })[]
}

const MOST_KEPT = 20

const folderOf = ({ root }: Workspace): string => join(root, STATE_FOLDER, 'decisions')
const keptIn = (workspace: Workspace): string[] =>
  listFiles(folderOf(workspace))
    .filter((path) => path.endsWith('.json'))
    .sort()

function changedSinceShown(title: string): LlmhError {
  return new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `The files of "${printable(title)}" have changed since they were shown, so nothing was done. Look at them again.`,
  )
}

/** What accepting a pending file puts in place. It throws for a damaged one. A recording without calls takes its cassette away. */
function acceptedContent(file: string): string | Buffer | undefined {
  if (isPendingCassette(file)) return readCassette(file)?.calls.length === 0 ? undefined : readBytes(file)
  if (isBaseline(file) || /[\\/]\.?baselines[\\/]/.test(file)) readBaseline(file)
  else readGolden(file)
  return approvedNow(withoutOwner(readText(file) ?? ''))
}

/** Gives the file in which it is kept. A project may allow writing to nothing but its cassettes. */
function keep(workspace: Workspace, kept: KeptDecision): string | undefined {
  const path = join(folderOf(workspace), `${now()}-${process.hrtime.bigint()}.json`)
  try {
    stateFolder(workspace.root)
    writeAtomically(path, JSON.stringify(kept))
  } catch (error) {
    if (isReadOnly(error)) return undefined
    throw error
  }
  for (const old of keptIn(workspace).slice(0, -MOST_KEPT)) removeFile(old)
  return path
}

/** Each group comes with its hash from when it was shown. If any has changed since, or is damaged, it throws and touches none. */
export function decideGroups(
  workspace: Workspace,
  shown: [PendingGroup, hash: string][],
  decision: Decision,
): void {
  const fromRoot = (path: string): string => slashedPath(workspace.root, path)
  const plans = shown.map(([group, hash]) => {
    if (hashOfGroup(group) !== hash) throw changedSinceShown(group.title)
    const contents = group.files.flatMap((file): [string, string | Buffer | undefined][] =>
      decision === 'accept'
        ? [
            [targetOf(file), acceptedContent(file)],
            [file, undefined],
          ]
        : [[file, undefined]],
    )
    return { group, hash, contents }
  })
  const tests = plans.map(({ group, contents }) => ({
    ...group,
    root: fromRoot(group.root),
    files: group.files.map(fromRoot),
    changed: contents.map(([path, content]) => ({
      file: fromRoot(path),
      oldBase64: existsSync(path) ? readFileSync(path, 'base64') : undefined,
      newHash: content === undefined ? undefined : sha256(content),
    })),
  }))
  const kept = keep(workspace, { version: 1, decision, tests })
  for (const [at, { group, hash, contents }] of plans.entries()) {
    try {
      changeFilesOf(group, (changes) => {
        changes.lock()
        const isAsShown =
          notedFiles(group).every((file) => group.files.includes(file)) &&
          group.files.every((file) => changes.exists(file)) &&
          hashOfGroup(group) === hash
        if (!isAsShown) throw changedSinceShown(group.title)
        for (const [path, content] of contents) changes.set(path, content)
      })
    } catch (error) {
      if (at === 0 && kept !== undefined) removeFile(kept)
      throw error
    }
  }
}

/** Accepts or rejects tests that `pendingTests` gave. */
export function decidePending(workspace: Workspace, shown: PendingTest[], decision: Decision): void {
  const byFile = new Map(findPending(workspace).map((group) => [targetOf(group.files[0] ?? ''), group]))
  const groups = shown.map(({ title, files, hash }): [PendingGroup, string] => {
    const group = byFile.get(resolve(workspace.root, files[0] ?? ''))
    if (group !== undefined && hashOfGroup(group) === hash) return [group, hash]
    throw changedSinceShown(title)
  })
  decideGroups(workspace, [...new Map(groups)], decision)
}

const KEPT = having({
  decision: oneOf(['accept', 'reject']),
  tests: listOf(
    having({
      root: text,
      key: text,
      title: text,
      files: listOf(text),
      changed: listOf(having({ file: text }, { oldBase64: text, newHash: text })),
    }),
  ),
})

function readKept(path: string): KeptDecision {
  const kept: unknown = tryParseJson(readFileSync(path, 'utf8'))
  if (fits(KEPT, kept)) return kept as KeptDecision
  throw new LlmhError(
    'LLMH_BAD_NOTE',
    `${displayPath(path)} is damaged, so that decision cannot be undone. Delete the file.`,
  )
}

const summaryOf = (path: string, { decision, tests }: KeptDecision): Decided => ({
  id: basename(path, '.json'),
  decision,
  titles: tests.map(({ title }) => title),
})

/** In milliseconds, and 0 where no decision is kept. */
export function lastDecidedAt(workspace: Workspace): number {
  return Number.parseInt(basename(keptIn(workspace).at(-1) ?? '0'))
}

/** The decision that `undoDecision` would take back. */
export function lastDecision(workspace: Workspace): Decided | undefined {
  const path = keptIn(workspace).at(-1)
  return path === undefined ? undefined : summaryOf(path, readKept(path))
}

function otherDecision({ decision, titles: [first = '', ...others] }: Decided): LlmhError {
  const more = others.length > 0 ? ` and ${counted(others.length, 'other test')}` : ''
  return new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `Another decision is the last one now, so nothing was undone. It ${decision}ed "${printable(first)}"${more}.`,
  )
}

/** Takes back the last decision. It throws, and touches nothing, where one of its files has changed since, or it is not the one `shown`. */
export function undoDecision(workspace: Workspace, shown?: string): Decided {
  const path = keptIn(workspace).at(-1)
  if (path === undefined) throw new LlmhError('LLMH_BAD_ARGUMENT', 'There is no accept or reject to undo.')
  const kept = readKept(path)
  if (shown !== undefined && shown !== basename(path, '.json')) throw otherDecision(summaryOf(path, kept))
  const pathOf = (file: string): string => resolve(workspace.root, file)
  const oldOf = ({ oldBase64 }: DecidedFile): Buffer | undefined =>
    oldBase64 === undefined ? undefined : Buffer.from(oldBase64, 'base64')
  function check({ title, changed }: KeptDecision['tests'][number]): void {
    // A decision that was cut short has left some files as they were.
    const other = changed.find(
      (each) => ![each.newHash, oldOf(each) && sha256(oldOf(each)!)].includes(hashOf(pathOf(each.file))),
    )
    if (other !== undefined)
      throw new LlmhError(
        'LLMH_BAD_ARGUMENT',
        printable(
          `${displayPath(pathOf(other.file))} has changed since "${title}" was ${kept.decision}ed, so nothing was undone.`,
        ),
      )
  }
  kept.tests.forEach(check)
  for (const test of kept.tests) {
    const group = { ...test, root: pathOf(test.root), files: test.files.map(pathOf) }
    changeFilesOf(group, (changes) => {
      changes.lock()
      check(test)
      noteGroup(group)
      for (const each of test.changed) changes.set(pathOf(each.file), oldOf(each))
    })
  }
  removeFile(path)
  return summaryOf(path, kept)
}
