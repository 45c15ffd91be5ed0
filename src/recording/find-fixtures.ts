import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { runStartedAt } from '../base/clock.ts'
import { MEGABYTE } from '../base/limits.ts'
import type { Settings } from '../config/settings.ts'

const SOURCE = /\.(?:[cm]?[jt]sx?|py|jsonl?|ya?ml|toml|[ct]sv|sql|txt|md)$/i
const MOST_FILES = 3000
const MOST_BYTES = 20 * MEGABYTE

/** The project's source and data from before this run, nearest the root first, as far as is quick to read. */
function* sourceTexts({ root, cassettesDir, goldenDir }: Settings): Generator<string> {
  const folders = [root]
  let [files, bytes] = [0, 0]
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name)
      if (++files > MOST_FILES) return
      if (/^\.|^node_modules$/.test(entry.name) || path === cassettesDir || path === goldenDir) continue
      if (entry.isDirectory()) folders.push(path)
      if (!entry.isFile() || !SOURCE.test(entry.name)) continue
      const { size, mtimeMs } = statSync(path)
      if (mtimeMs > runStartedAt || bytes + size > MOST_BYTES) continue
      bytes += size
      yield readFileSync(path, 'utf8')
    }
  }
}

const MOST_VALUES = 100

/** Those of these values that stand in a file of the project. However random they look, a person chose them. */
export function findFixtures(settings: Settings, values: string[]): Set<string> {
  const sought = [...new Set(values)].slice(0, MOST_VALUES)
  const fixtures = new Set<string>()
  try {
    for (const text of sourceTexts(settings))
      for (const value of sought) if (text.includes(value)) fixtures.add(value)
  } catch {
    // A file that cannot be read must not take the place of the miss.
  }
  return fixtures
}
