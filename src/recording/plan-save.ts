import { hasAnswer, hasStalled, isError, lacksAnswer } from '../cassette/reply.ts'
import type { Handling } from '../config/config.ts'
import { endpointOf } from '../providers/request-identity.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import type { Interaction } from '../wire/interaction.ts'

type MadeCall = Pick<LoggedCall, 'source' | 'stored' | 'seen' | 'running'>

/** All that decides what becomes of a cassette. */
export interface SaveFacts {
  handling: Handling
  passed: boolean
  /** The calls that the test made, from the cassette, from its pending recording or live. */
  made: readonly MadeCall[]
  /** What the cassette held when the test began. */
  old: readonly Interaction[]
  /** Those of the old calls that the test has not made may go. */
  dropsCalls: boolean
  /** The file does not hold `old`: it has a merge conflict, or was written when the test first ended. */
  isStale: boolean
  /** A reason, found elsewhere, why the calls must not replace the cassette unseen. */
  doubt?: string
  /** The pending recording. It is asked for only where it matters, since that reads a file. */
  pending(): {
    calls: readonly Interaction[]
    unused: readonly Interaction[]
    /** The cassette with the whole pending recording worked in. */
    merged: readonly Interaction[]
  }
}

export type SavePlan =
  | { action: 'keep' | 'report-unused' | 'remove' }
  | { action: 'write'; calls: Interaction[] }
  /** Without `calls`, the pending recording of an earlier run is the better one, and stays. */
  | { action: 'hold-back'; reason: string; calls?: Interaction[] }

/** Gateways word their failures in any way, so a reply is also judged by what its endpoint gave before. */
function lostAnswers(old: readonly Interaction[], calls: Interaction[]): boolean {
  const blank = calls.filter(lacksAnswer)
  return [...new Set(blank.map(({ request }) => endpointOf(request.url)))].some((endpoint) => {
    const isThere = ({ request }: Interaction): boolean => endpointOf(request.url) === endpoint
    const before = old.filter(isThere)
    return blank.filter(isThere).length > before.filter(lacksAnswer).length && before.some(hasAnswer)
  })
}

/** Why a passing test's calls must not replace the old ones unseen. */
function doubtAbout({ made, old }: SaveFacts, calls: Interaction[]): string | undefined {
  if (old.every((call) => isError(call) || call.metadata.late)) return undefined
  const errors = calls.filter(isError).length + made.filter(({ seen, running }) => !seen && !running).length
  if (errors > old.filter(isError).length || (errors > 0 && calls.every(isError)))
    return 'it got errors where its cassette has good replies'
  if (made.some(({ source }) => source !== 'cassette') && lostAnswers(old, calls))
    return 'it got a reply with no answer where its cassette has good replies'
  if (calls.filter(hasStalled).length > old.filter(({ metadata }) => metadata.cutShort).length)
    return 'a reply stalled where its cassette has whole ones'
  if (made.some(({ running }) => running !== undefined))
    return 'a call had not ended by the time that the test did'
  return calls.length === 0 ? 'it made none of the calls in its cassette' : undefined
}

function planFailed(facts: SaveFacts, calls: Interaction[]): SavePlan {
  const live = facts.made.flatMap(({ source, stored }) => (source === 'live' && stored) || [])
  // What was paid for earlier outlives a run that got nothing new, or nothing but errors.
  if (live.length === 0 || (live.every(isError) && facts.pending().calls.length > 0))
    return { action: 'keep' }
  const earlier = facts.handling.replays && facts.handling.stores ? facts.pending().unused : []
  return { action: 'hold-back', reason: 'the test failed', calls: [...new Set([...calls, ...earlier])] }
}

function callsToStore(facts: SaveFacts): Interaction[] {
  const own = facts.made.flatMap(({ stored }) => stored ?? [])
  if (facts.dropsCalls) return own
  // Other tests may quote the pending answers, so the old ones must not come before them.
  const usedPending = facts.made.some(({ source }) => source === 'pending')
  return [...new Set([...(usedPending ? facts.pending().merged : facts.old), ...own])]
}

/** What becomes of the cassette of a test that has ended. It touches no file. */
export function planSave(facts: SaveFacts): SavePlan {
  const { handling, passed, made, old, isStale } = facts
  const isNew = made.some(({ source }) => source !== 'cassette')
  if (!handling.goesLive && !isNew) return { action: passed ? 'report-unused' : 'keep' }
  const calls = callsToStore(facts)
  if (!passed) return planFailed(facts, calls)
  const reason = doubtAbout(facts, calls)
  if (reason !== undefined) {
    const earlierIsBetter = calls.every(isError) && facts.pending().calls.length > 0
    return { action: 'hold-back', reason, ...(!earlierIsBetter && { calls }) }
  }
  if (calls.length === 0) return { action: 'remove' }
  // A call may have been replayed from those of another test file.
  const isSame = !isNew && calls.length === old.length && new Set([...old, ...calls]).size === old.length
  if (isSame && !isStale) return { action: 'keep' }
  return facts.doubt === undefined
    ? { action: 'write', calls }
    : { action: 'hold-back', reason: facts.doubt, calls }
}
