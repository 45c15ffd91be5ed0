// The options that the drift commands share.
import { InvalidArgumentError, Option } from 'commander'

function toNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('It must be a number.')
  return Number(text)
}

export function numberOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser(toNumber)
}

export const dbOption = (): Option =>
  new Option('--db <file>', 'the database of runs (default: .llmh/results.db)')
export const concurrencyOption = (): Option =>
  numberOption('--concurrency <n>', 'calls in flight at a time (default: 4)')
export const timeoutOption = (): Option =>
  numberOption('--timeout <seconds>', 'how long one call may take (default: 120)')
export const thresholdOption = (): Option =>
  numberOption(
    '--threshold <distance>',
    'texts further apart than this differ (default: 0.08 for embeddings, 0.3 lexical)',
  )
export const distanceOption = (): Option =>
  new Option(
    '--distance <kind>',
    'how texts are compared (default: embedding where its package is installed)',
  ).choices(['embedding', 'lexical'])

/** The database that `--db` names, or else the project's. */
export async function databaseFor(options: { db?: string }): Promise<string> {
  if (options.db !== undefined) return options.db
  const { settingsFor } = await import('../config/settings.ts')
  const { defaultDatabase } = await import('../drift/store/database.ts')
  return defaultDatabase(settingsFor().root)
}
