import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { displayPath } from '../base/files/paths.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import type { Settings } from '../config/settings.ts'
import { keysReadBy, placeholderAdvice } from '../network/placeholders/missing-keys.ts'
import { offersPlaceholders } from '../network/traffic.ts'
import { warn } from '../scope/failures.ts'
import { fileFolder, TOP_LEVEL } from '../scope/scope-name.ts'
import { GLOBAL_SETUP_ADVICE, hasBareGlobalSetup } from './global-setup.ts'

export interface DeclaredTest {
  /** Of its files, within the test file's folder. */
  name: string
  title: string
  hasRun: boolean
}

const MOST_NAMED = 10

/**
 * Warns where tests were skipped, or have cassettes and were never declared, in a file that reads a key which
 * is not set. Such a suite is green on a machine without keys, and checks nothing. Only for a run with no filter.
 */
export function warnOfVanished(settings: Settings, file: string, tests: DeclaredTest[]): void {
  if (!offersPlaceholders(settings)) return
  const folder = join(settings.cassettesDir, fileFolder(settings.root, file))
  const entries = existsSync(folder) ? readdirSync(folder) : []
  const stored = entries.flatMap((entry) => /^(.+)\.yaml$/.exec(entry.normalize('NFC'))?.[1] ?? [])
  const skipped = tests.filter(({ hasRun }) => !hasRun)
  const declared = new Set([TOP_LEVEL, ...tests.map(({ name }) => name.normalize('NFC'))])
  const undeclared = stored.filter((name) => !declared.has(name) && !name.endsWith('_hooks'))
  if (skipped.length + undeclared.length === 0) return
  const wasRecorded = undeclared.length > 0 || skipped.some(({ name }) => stored.includes(name))
  // Tokens and secrets are mostly those of other services, unless the test has recorded calls.
  const keys = keysReadBy(file).filter((key) => wasRecorded || key.endsWith('_API_KEY'))
  const isBySetup =
    keys.length === 0 &&
    skipped.some(({ name }) => stored.includes(name)) &&
    hasBareGlobalSetup(settings.root)
  if (keys.length === 0 && !isBySetup) return
  const names = [...skipped.map(({ title }) => title), ...undeclared.map((name) => `${name}.yaml`)]
  const lines = names.slice(0, MOST_NAMED).map((name) => `\n  ${printable(name)}`)
  if (names.length > MOST_NAMED) lines.push(`\n  and ${names.length - MOST_NAMED} more`)
  warn(
    `${counted(names.length, 'test')} of ${printable(displayPath(file))} did not run, perhaps for want of ${isBySetup ? 'a key that the global set-up looks for' : keys.join(' or ')}:` +
      `${lines.join('')}\n${isBySetup ? `A replay needs no real key. ${GLOBAL_SETUP_ADVICE}` : placeholderAdvice(settings, keys)}` +
      (undeclared.length > 0
        ? '\nIf you deleted or renamed a test, run "npx llmh prune" or "npx llmh mv" instead.'
        : ''),
  )
}
