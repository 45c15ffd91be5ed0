// After a merge, a run that records mends each cassette, golden and baseline that has a conflict.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import { LlmhError } from '../base/errors.ts'
import { isConflict } from '../base/files/conflict.ts'
import { listFiles } from '../base/files/list-files.ts'
import { displayPath } from '../base/files/paths.ts'
import { conflictLine } from '../base/files/read-text.ts'
import { sharedState } from '../base/shared-state.ts'
import { commandLine } from '../base/terminal/command.ts'
import type { Settings } from '../config/settings.ts'
import { currentScope, currentSettings } from './current-scope.ts'
import { approves } from './proposals.ts'
import { fileOfFolder } from './scope-name.ts'
import { type Scope, topOf } from './scope.ts'
import { withMissNote } from './test-notes.ts'

/** The test files whose cassettes or goldens have a conflict. */
function conflictedTests({ root, cassettesDir, goldenDir }: Settings): string[] {
  const hasConflict = (path: string): boolean =>
    /\.(?:yaml|json)$/.test(path) && conflictLine(readFileSync(path, 'latin1')) !== undefined
  const files = [cassettesDir, goldenDir].flatMap((folder) =>
    listFiles(folder)
      .filter(hasConflict)
      .flatMap((path) => fileOfFolder(dirname(relative(folder, path))) ?? []),
  )
  return [...new Set(files.map((file) => resolve(root, file)))].filter((file) => existsSync(file))
}

/** One command runs the files of one runner, and a project may have several. */
function runnerOf(file: string): string | undefined {
  return existsSync(file) ? /playwright|vitest|node:test/.exec(readFileSync(file, 'latin1'))?.[0] : undefined
}

/** The error for a file with a conflict, with the one command that mends all of them. Any other stays as it is. */
export function withMergeCommand(scope: Scope | undefined, error: unknown): unknown {
  if (!isConflict(error) || scope === undefined) return error
  const { settings } = scope
  const own = topOf(scope).command('hybrid')
  const ownFile = resolve(settings.root, fileOfFolder(dirname(topOf(scope).name)) ?? 'none')
  const others =
    own.files &&
    sharedState(`conflicts ${settings.root}`, () => conflictedTests(settings))
      .filter((file) => runnerOf(file) === runnerOf(ownFile))
      .map(displayPath)
  const command = {
    ...own,
    files: others && [...new Set([...own.files!, ...others])].sort(),
  }
  const fix = ` This mends every such file of this runner's tests, and pays only for calls that neither side has:\n  ${commandLine(command)}`
  const summary = 'A file has a merge conflict'
  return withMissNote(new LlmhError(error.code as `LLMH_${string}`, error.problem, { fix }), {
    reasons: [{ id: 'merge-conflict', summary }],
    command,
  })
}

/** Reads a golden or a baseline. One with a conflict counts as missing in a run that would approve a missing one. */
export function unlessConflicted<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    if (isConflict(error) && approves(currentSettings(), 'missing')) return undefined
    throw withMergeCommand(currentScope(), error)
  }
}
