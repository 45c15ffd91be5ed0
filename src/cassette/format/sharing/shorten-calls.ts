import type { Interaction } from '../../../wire/interaction.ts'
import { Changes, MARK_SIZE } from './changes.ts'
import { EarlierRequests } from './earlier-requests.ts'
import { withEchoes } from './echoes.ts'
import { preambleOf } from './preamble.ts'
import { SharedValues, Verbatim } from './shared-values.ts'
import { ValuePool, type Entry } from './value-pool.ts'

export interface Shortened {
  shared?: object
  calls: Record<string, object>[]
  /** How many list items a reader will have to repeat. */
  repeated: number
}

interface Continuation {
  earlier: number
  stored: object
  size: number
  repeated: number
}

/** Of the calls that `request` may continue, the one that leaves the least to write. A near tie goes to the first. */
function bestOf(
  request: Entry,
  candidates: number[],
  requests: Entry[],
  known: Set<Entry>,
): Continuation | undefined {
  let best: Continuation | undefined
  for (const earlier of candidates) {
    const changes = new Changes((entry) => known.has(entry))
    const { stored, size } = changes.ofMapping(request, requests[earlier] as Entry)
    if (size + MARK_SIZE < (best?.size ?? Infinity))
      best = { earlier, stored, size, repeated: changes.repeated }
  }
  return best
}

/** Calls as a file holds them: a request says only what it adds to the one that it continues. */
export function shortenCalls(calls: Interaction[]): Shortened {
  const pool = new ValuePool({ remembers: true })
  const shared = new SharedValues()
  const index = new EarlierRequests()
  const preambles = new Set<Entry>()
  const requests = calls.map(({ request }) => pool.entryOf(request))
  const continuations = requests.map((request, at) => {
    const body = request.member('json') ?? request.member('text')
    const preamble = preambleOf(body)
    const isPreamble = (entry: Entry): boolean => preamble.some(([, each]) => each === entry)
    const continuation = body && bestOf(request, index.add(at, body, isPreamble), requests, preambles)
    for (const [name, entry] of preamble) if (shared.allow(name, entry)) preambles.add(entry)
    return continuation
  })
  const continued = new Set(continuations.map((each) => each?.earlier))
  const drafts = calls.map(({ response, metadata }, at) => {
    const { earlier, stored } = continuations[at] ?? {}
    const { keys = [], parts } = requests[at] as Entry
    return {
      request: {
        ...(continued.has(at) && { id: at + 1 }),
        ...(earlier !== undefined && { continues: earlier + 1 }),
        ...(stored ?? Object.fromEntries(keys.map((key, place) => [key, parts[place]]))),
      },
      response: withEchoes(response, pool, shared),
      metadata: new Verbatim(metadata),
    }
  })
  shared.count(drafts)
  const written = shared.write(drafts) as Shortened['calls']
  return {
    ...(Object.keys(shared.section).length > 0 && { shared: shared.section }),
    calls: written,
    repeated: continuations.reduce((sum, each) => sum + (each?.repeated ?? 0), 0),
  }
}
