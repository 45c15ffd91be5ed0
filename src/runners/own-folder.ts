import { statSync } from 'node:fs'
import { dirname, resolve, sep } from 'node:path'
import { settingsFor } from '../harness/settings.ts'

/**
 * Whether `node --test` started this process on a folder of llmh's. From Node 22 its patterns match
 * folders too, and `cassettes/a.test.js/` is named like a test file. Importing it would fail the run.
 */
export function isRunningOwnFolder(): boolean {
  const [, entry] = process.argv
  if (process.env.NODE_TEST_CONTEXT === undefined || entry === undefined) return false
  if (!statSync(entry, { throwIfNoEntry: false })?.isDirectory()) return false
  const path = resolve(entry)
  // The folders may lie outside the root whose config names them.
  return [settingsFor(dirname(path)), settingsFor()].some(({ cassettesDir, goldenDir }) =>
    [cassettesDir, goldenDir].some((folder) => path.startsWith(folder + sep)),
  )
}
