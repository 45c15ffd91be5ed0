import { describeCassetteChanges } from '../cassette/cassette-changes.ts'
import { readCassette } from '../cassette/read-cassette.ts'
import { readText } from '../core/read-text.ts'
import { wordDiff } from '../core/word-diff.ts'
import { describePendingBaseline } from '../eval/baseline/describe.ts'
import { isBaseline } from '../eval/baseline/file.ts'
import { isPendingCassette, targetOf } from './review.ts'
import type { Settings } from './settings.ts'

/** What accepting a pending file would change, for a reader. It throws where the file is damaged. */
export function describePending(file: string, settings: Settings, colour: boolean): string {
  if (isPendingCassette(file)) {
    const [old, fresh] = [targetOf(file), file].map((path) => readCassette(path)?.calls ?? [])
    return describeCassetteChanges(old ?? [], fresh ?? [], settings, colour)
  }
  if (isBaseline(file)) return describePendingBaseline(targetOf(file), file)
  return wordDiff(readText(targetOf(file)) ?? '', readText(file) ?? '', {
    colour,
    context: 200,
    longest: 2000,
    most: 200,
  })
}
