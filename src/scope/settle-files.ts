import { existsSync } from 'node:fs'
import { removeFile, writeAtomically } from '../base/files/atomic-write.ts'
import { displayPath } from '../base/files/display-path.ts'
import { notedFiles, noteGroup, pendingPath } from './pending.ts'
import type { Mode } from '../config/config.ts'
import type { CallLog } from './call-log.ts'
import type { Outcome, Saved, ScopeFacts } from './scope-facts.ts'

interface EndedTest extends Pick<ScopeFacts, 'settings' | 'name' | 'title' | 'command' | 'onlyAdds'> {
  mode: Mode
  records: boolean
  cassettePath: string
  log: CallLog
}

/** A golden or a baseline that waits for its test to end. */
export interface StagedFile {
  path: string
  content: string
  /** It may take its place without a review, if the test passes. */
  approved: boolean
}

function describe(scope: EndedTest, written: string[], heldBack: string | undefined): string {
  const why = heldBack === undefined ? '' : `, because ${heldBack}`
  const list = written.map((file) => `\n  ${displayPath(file)}`).join('')
  const reuse =
    heldBack === 'the test failed'
      ? `, or mend the test and reuse its replies:\n  ${scope.command('hybrid')}`
      : '.'
  return `Left pending${why}:${list}\nAccept or reject it with "npx llmh review"${reuse}`
}

/** Writes what the test staged, in place or as pending, and clears what earlier runs left. Gives warnings. */
export function settleFiles(
  scope: EndedTest,
  staged: StagedFile[],
  outcome: Outcome,
  { heldBack, keepsPending }: Saved,
): string[] {
  const { root, update } = scope.settings
  const cassette = pendingPath(scope.cassettePath)
  const waits = existsSync(cassette)
  // This run never looked at the pending recording, so it says nothing about it or about its goldens.
  if (waits && (scope.mode === 'passthrough' || (!scope.records && !update))) return []
  const isSound = outcome === 'passed' && heldBack === undefined
  const written = heldBack === undefined ? [] : [cassette]
  const stale = new Set(notedFiles(root, scope.name))
  for (const { path, content, approved } of staged) {
    if (isSound && approved) stale.add(pendingPath(path))
    else written.push(pendingPath(path))
    writeAtomically(isSound && approved ? path : pendingPath(path), content)
  }
  if (waits) stale.add(cassette)
  if (stale.size + written.length === 0) return []
  for (const file of written) stale.delete(file)
  const keepsEarlier =
    heldBack === undefined &&
    (outcome !== 'passed' || (keepsPending && waits) || (scope.onlyAdds && scope.log.own.length === 0))
  if (!keepsEarlier) for (const file of stale) removeFile(file)
  noteGroup(root, scope.name, { title: scope.title, files: keepsEarlier ? [...written, ...stale] : written })
  return written.length === 0 ? [] : [describe(scope, written, heldBack)]
}
