import { describeCassetteChanges } from '../../cassette/cassette-changes.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { describePendingBaseline } from '../../eval/baseline/describe.ts'
import { isBaseline } from '../../eval/baseline/file.ts'
import { describeGoldenChanges } from '../../golden/golden-changes.ts'
import { readGolden } from '../../golden/golden-file.ts'
import { isPendingCassette, targetOf } from './review.ts'
import type { Settings } from '../../config/settings.ts'

/** What accepting a pending file would change, for a reader. It throws where the file is damaged. */
export function describePending(file: string, settings: Settings, colour: boolean): string {
  if (isPendingCassette(file)) {
    const [old, fresh] = [targetOf(file), file].map((path) => readCassette(path)?.calls ?? [])
    return describeCassetteChanges(old ?? [], fresh ?? [], settings, colour)
  }
  if (isBaseline(file)) return describePendingBaseline(targetOf(file), file)
  const golden = readGolden(file)
  return golden === undefined ? '' : describeGoldenChanges(readGolden(targetOf(file)), golden, colour)
}
