import type { Interaction } from '../wire/interaction.ts'
import { hasStalled, isError } from '../cassette/reply.ts'
import { rewriteInteraction } from '../wire/rewrite.ts'
import { writeCassette } from '../cassette/format/write-cassette.ts'
import { removeFile } from '../base/files/atomic-write.ts'
import { displayPath } from '../base/files/display-path.ts'
import { LlmhError } from '../base/errors.ts'
import { counted } from '../base/terminal/printable.ts'
import { whileLocked } from '../base/files/while-locked.ts'
import { pendingPath } from '../scope/pending.ts'
import type { Made } from './recorder.ts'
import type { Recordings } from './recordings.ts'
import { redated } from './same-recording.ts'
import type { Outcome, Scope } from '../scope/scope.ts'

export interface Saved {
  /** Why a new recording was left pending, if one was. */
  heldBack?: string
  /** The pending recording may be that of calls which this run did not see. */
  keepsPending?: boolean
  warnings: string[]
  failure?: LlmhError
}

const LARGE_CASSETTE_BYTES = 5_000_000

/** The calls that the test made. New ones take the UUIDs of replayed ones, so that the file agrees with itself. */
function callsOf(made: Made[], { tolerance }: Recordings): Interaction[] {
  return made.flatMap(({ source, stored }) => {
    if (stored === undefined || source !== 'live' || !tolerance.hasPairs) return stored ?? []
    const uuids = stored.metadata.uuids?.map(tolerance.toRecorded)
    return {
      ...rewriteInteraction(stored, tolerance.toRecorded),
      metadata: { ...stored.metadata, ...(uuids && { uuids }) },
    }
  })
}

/** For a later use of a named cassette: the first use of the next run must leave these calls alone. */
function markAsShared(made: Made[]): void {
  for (const { source, stored } of made) if (source !== 'cassette' && stored) stored.metadata.shared = true
}

function write(scope: Scope, path: string, calls: Interaction[]): string[] {
  const size = writeCassette(path, { test: scope.title, calls })
  if (size < LARGE_CASSETTE_BYTES) return []
  return [
    `${displayPath(path)} is ${Math.round(size / 1e6)} MB, which is slow to load and hard to review. Split the test.`,
  ]
}

/** Several copies of one script may be recording at once. */
function writeBesideOthers(scope: Scope, recordings: Recordings, calls: Interaction[]): string[] {
  const { path } = recordings
  return whileLocked(path, () => {
    const all = [...calls, ...recordings.addedMeanwhile(calls)]
    return all.length === 0 ? [] : write(scope, path, all)
  })
}

function reportUnused(scope: Scope, recordings: Recordings): Saved {
  const { cassette, path } = recordings
  const numbers = recordings.unusedNumbers()
  if (numbers.length === 0 || scope.onlyAdds) return { warnings: [] }
  const list = `${numbers.slice(0, 10).join(', ')}${numbers.length > 10 ? ', …' : ''}`
  const message =
    `The test did not make ${counted(numbers.length, 'call')} of the ${cassette.calls.length} in ${displayPath(path)} (number ${list}). ` +
    `If that is meant, drop what is unused:\n  ${scope.command('hybrid')}`
  return scope.settings.config.failOnUnused
    ? { warnings: [], failure: new LlmhError('LLMH_UNUSED_RECORDING', message) }
    : { warnings: [message] }
}

function isRunning({ source, seen, unanswered }: Made): boolean {
  return source === 'live' && seen === undefined && !unanswered
}

/** Why a passing test's calls must not replace the old ones unseen. */
function doubtAbout(made: Made[], calls: Interaction[], old: readonly Interaction[]): string | undefined {
  if (old.every((call) => isError(call) || call.metadata.late)) return undefined
  const errors = calls.filter(isError).length + made.filter(({ unanswered }) => unanswered).length
  if (errors > old.filter(isError).length || (errors > 0 && calls.every(isError)))
    return 'it got errors where its cassette has good replies'
  if (calls.filter(hasStalled).length > old.filter(({ metadata }) => metadata.cutShort).length)
    return 'a reply stalled where its cassette has whole ones'
  if (made.some(isRunning)) return 'a call had not ended by the time that the test did'
  return calls.length === 0 ? 'it made none of the calls in its cassette' : undefined
}

function warnOfErrors(scope: Scope, made: Made[]): string[] {
  const denied = made.find(
    ({ source, seen }) => source === 'live' && [401, 403].includes(seen?.response.status ?? 0),
  )
  return [
    ...(denied
      ? [
          `${displayPath(scope.cassettePath)} now holds a ${denied.seen?.response.status} reply. Unless the test is about that, check the key and record again.`,
        ]
      : []),
    ...(made.some(({ unanswered }) => unanswered)
      ? ['A call could not reach its provider. It was not recorded, and will miss on replay.']
      : []),
  ]
}

function holdBack(scope: Scope, recordings: Recordings, calls: Interaction[], reason: string): Saved {
  return { heldBack: reason, warnings: write(scope, pendingPath(recordings.path), calls) }
}

function saveFailed(scope: Scope, recordings: Recordings, made: Made[], calls: Interaction[]): Saved {
  const live = made.flatMap(({ source, stored }) => (source === 'live' && stored) || [])
  // What was paid for earlier outlives a run that got nothing new, or nothing but errors.
  if (live.length === 0 || (live.every(isError) && recordings.pending.calls.length > 0))
    return { warnings: [] }
  const earlier = scope.mode === 'hybrid' ? recordings.pending.unused() : []
  return holdBack(scope, recordings, [...new Set([...calls, ...earlier])], 'the test failed')
}

/** Brings the cassette in line with a test that has ended. It can run again, after a late call. */
export function saveRecording(scope: Scope, recordings: Recordings, made: Made[], outcome: Outcome): Saved {
  const { mode, settings } = scope
  const old = recordings.cassette.calls
  const isNew = made.some(({ source }) => source !== 'cassette')
  if (mode === 'replay' && !isNew)
    return outcome === 'passed' ? reportUnused(scope, recordings) : { warnings: [] }
  const keepsOld =
    scope.onlyAdds || settings.config.noOverwrite || (recordings.hasSeveralUses && mode !== 'record')
  if (scope.onlyAdds && !scope.isShared && recordings.cassette.unused().length > 0) markAsShared(made)
  const own = callsOf(made, recordings)
  // Other tests may quote the pending answers, so the old ones must not come before them.
  const usedPending = made.some(({ source }) => source === 'pending')
  const calls = keepsOld ? [...new Set([...(usedPending ? recordings.withPending() : old), ...own])] : own
  if (outcome !== 'passed') return saveFailed(scope, recordings, made, calls)
  const doubt = doubtAbout(made, calls, old)
  if (doubt !== undefined) {
    const earlierIsBetter = calls.every(isError) && recordings.pending.calls.length > 0
    return earlierIsBetter ? { heldBack: doubt, warnings: [] } : holdBack(scope, recordings, calls, doubt)
  }
  const warnings = warnOfErrors(scope, made)
  if (scope.isChild) warnings.push(...(isNew ? writeBesideOthers(scope, recordings, calls) : []))
  else if (calls.length === 0) removeFile(recordings.path)
  else if (isNew || calls.length !== old.length || scope.ended) {
    warnings.push(...write(scope, recordings.path, (isNew && redated(old, calls, settings)) || calls))
  }
  return { warnings, keepsPending: scope.onlyAdds && !usedPending }
}
