import { chargeOf, type Charge } from '../cassette/charge.ts'
import type { LoggedCall } from '../scope/logged-call.ts'
import type { Recordings } from './recordings.ts'

/** What a test's calls to models took. */
export interface Tally {
  /** A plain replay reads no reply for this. It notes which calls it left, and the report reads the cassette. */
  fromCassette?: { calls: number; unused: number[] }
  replayed: Charge[]
  live: Charge[]
}

export function tallyCalls(made: LoggedCall[], recordings: Recordings | undefined, isReplay: boolean): Tally {
  const ofModels = made.filter(({ seen }) => seen !== undefined && seen.metadata.tool === undefined)
  if (recordings !== undefined && isReplay && made.every(({ source }) => source === 'cassette')) {
    const left = new Set(recordings.cassette.remaining())
    const unused = recordings.cassette.calls.flatMap((call, index) => (left.has(call) ? index + 1 : []))
    return { fromCassette: { calls: ofModels.length, unused }, replayed: [], live: [] }
  }
  const chargesOf = (isLive: boolean): Charge[] =>
    ofModels.filter(({ source }) => (source === 'live') === isLive).map(({ seen }) => chargeOf(seen!))
  return { replayed: chargesOf(false), live: chargesOf(true) }
}
