import { isLlmhError, LlmhError } from '../base/errors.ts'
import type { FileChanges } from '../base/files/change-together.ts'
import { displayPath } from '../base/files/paths.ts'
import { commandLine } from '../base/terminal/command.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { readMerging } from '../cassette/format/read-cassette.ts'
import { prepareCassette } from '../cassette/format/write-cassette.ts'
import { hideBeforeWriting, hideKnown } from '../cassette/hidden/before-writing.ts'
import { isAskedFor } from '../cassette/legacy/editions.ts'
import { Matcher } from '../cassette/matching/matcher.ts'
import { Tolerance } from '../cassette/matching/tolerance.ts'
import { cassettePathOf } from '../config/settings.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import { withoutScope } from '../scope/current-scope.ts'
import {
  type CassettePlan,
  type HoldBack,
  planProposal,
  type Saving,
  targetOfProposal,
} from '../scope/proposals.ts'
import type { Outcome, Scope } from '../scope/scope.ts'
import type { Interaction } from '../wire/interaction.ts'
import { rewriteInteraction } from '../wire/rewrite.ts'
import { planSave, type SaveFacts } from './plan-save.ts'
import type { Recordings } from './recordings.ts'
import { recordAnew } from './refusals.ts'
import { findDeadId, redated } from './same-recording.ts'

const LARGE_CASSETTE_BYTES = 5_000_000

/** A new call takes the UUIDs of the replayed ones, so that the file agrees with itself. */
function withRecordedIds(call: LoggedCall, { tolerance }: Recordings): SaveFacts['made'][number] {
  const { source, stored, seen, running } = call
  if (stored === undefined || source !== 'live' || !tolerance.hasPairs) return call
  const uuids = stored.metadata.uuids?.map(tolerance.toRecorded)
  const metadata = { ...stored.metadata, ...(uuids && { uuids }) }
  return { source, seen, running, stored: { ...rewriteInteraction(stored, tolerance.toRecorded), metadata } }
}

/** For a later use of a named cassette: the first use of the next run must leave these calls alone. */
function markAsShared(made: LoggedCall[]): void {
  for (const { source, stored } of made) if (source !== 'cassette' && stored) stored.metadata.shared = true
}

/** Several workers may add to the cassette of their hooks at once. These are the calls that others have saved meanwhile. */
function savedByOthers(
  scope: Scope,
  { path, own }: Recordings,
  changes: FileChanges,
  calls: readonly Interaction[],
): Interaction[] {
  if (!scope.isShared || !scope.policy.isPartial || !changes.exists(path)) return []
  const known = new Matcher([...own, ...calls], scope.settings, new Tolerance(scope.settings.tolerate))
  return (withoutScope(() => readMerging(path))?.calls ?? []).filter(
    ({ request }) => known.matching(request).length === 0,
  )
}

/** The text of a cassette or a pending recording with these calls of the test's. */
function textFor(
  scope: Scope,
  recordings: Recordings,
  changes: FileChanges,
  path: string,
  calls: readonly Interaction[],
): string {
  const format = (all: Interaction[]): string => prepareCassette(path, { test: scope.title, calls: all })
  const own = hideBeforeWriting(calls, scope.settings.secrets)
  return (
    recordings.shared?.merge(changes, path, own, format) ??
    format([...savedByOthers(scope, recordings, changes, own), ...own])
  )
}

function warnOfSize(path: string, text: string): string[] {
  const size = Buffer.byteLength(text)
  if (size < LARGE_CASSETTE_BYTES) return []
  return [
    `${displayPath(path)} is ${Math.round(size / 1e6)} MB, which is slow to load and hard to review. Split the test.`,
  ]
}

function reportUnused(scope: Scope, recordings: Recordings): CassettePlan {
  const { cassette, path } = recordings
  const numbers = recordings.unusedNumbers()
  if (numbers.length === 0 || scope.policy.isPartial) return { warnings: [] }
  const list = `${numbers.slice(0, 10).join(', ')}${numbers.length > 10 ? ', …' : ''}`
  const message =
    `The test did not make ${counted(numbers.length, 'call')} of the ${cassette.calls.length} in ${displayPath(path)} (number ${list}). ` +
    `If that is meant, drop what is unused:\n  ${commandLine(scope.command('hybrid'))}`
  return scope.settings.config.failOnUnused
    ? { warnings: [], failure: new LlmhError('LLMH_UNUSED_RECORDING', message) }
    : { warnings: [message] }
}

function warnOfErrors(scope: Scope, made: LoggedCall[]): string[] {
  // An MCP server begins a login by refusing a request, which the client then makes again.
  const ledToLogin = ({ metadata, request }: Interaction, at: number): boolean =>
    metadata.tool === 'mcp' &&
    made.slice(at).some(({ seen }) => seen?.request.url === request.url && seen.response.status === 200)
  const denied = made.find(
    ({ source, seen }, at) =>
      source === 'live' && seen && [401, 403].includes(seen.response.status) && !ledToLogin(seen, at),
  )
  const unreached = made.find(({ source, seen }) => source === 'live' && seen?.metadata.networkError)
  return [
    ...(unreached
      ? [
          `${displayPath(cassettePathOf(scope))} now holds a call that could not reach its ${unreached.isTool ? 'service' : 'provider'} (${unreached.seen?.metadata.networkError}). Unless the test is about that, check the connection and record again.`,
        ]
      : []),
    ...(denied
      ? [
          `${displayPath(cassettePathOf(scope))} now holds a ${denied.seen?.response.status} reply. Unless the test is about that, check the key and record again.`,
        ]
      : []),
    ...(made.some(({ seen, running }) => !seen && !running)
      ? ['A call could not be sent. It was not recorded, and will miss on replay.']
      : []),
  ]
}

/** The calls that the test began with, as far as they may stay. */
function oldCalls(
  { policy, settings }: Scope,
  recordings: Recordings,
  made: LoggedCall[],
): readonly Interaction[] {
  if (policy.onlyReplays) return recordings.own
  const old = recordings.own.filter(isAskedFor)
  if (!policy.isPartial || settings.mode !== 'record') return old
  // A call may have gone live while its file loaded, before an `only` showed that the old one could answer.
  const unused = new Matcher(recordings.unused(), settings, new Tolerance([]))
  const replaced = new Set(
    made.map(({ source, stored }) => source === 'live' && stored && unused.take(stored.request)),
  )
  return old.filter((call) => !replaced.has(call))
}

function factsOf(scope: Scope, recordings: Recordings, made: LoggedCall[], outcome: Outcome): SaveFacts {
  return {
    handling: scope.policy.models,
    passed: outcome === 'passed',
    made: made.map((call) => withRecordedIds(call, recordings)),
    old: oldCalls(scope, recordings, made),
    dropsCalls: scope.policy.dropsCalls,
    isStale: scope.ended || Boolean(recordings.coverage.isMerging),
    pending: () => ({
      calls: recordings.pending.calls,
      unused: recordings.pending.unused(),
      merged: recordings.withPending(),
    }),
  }
}

/** What the test would leave pending if it failed now. */
export function callsIfFailed(
  scope: Scope,
  recordings: Recordings,
  made: LoggedCall[],
): Interaction[] | undefined {
  const facts = factsOf(scope, recordings, made, 'failed')
  try {
    // It is read once, and must be the earlier run's.
    recordings.readPending()
  } catch (error) {
    // A damaged one has stopped any run that would replay it. This run replaces it.
    if (!isLlmhError(error)) throw error
  }
  const plan = planSave(facts)
  return plan.action === 'hold-back' ? plan.calls : undefined
}

/** Calls as they are added to the end of a pending recording. */
export function asPending(scope: Scope, recordings: Recordings, made: LoggedCall[]): Interaction[] {
  const calls = made.flatMap((call) => withRecordedIds(call, recordings).stored ?? [])
  return hideKnown(calls, scope.settings.secrets)
}

function holdBack(scope: Scope, made: LoggedCall[], heldBack: HoldBack, warnings: string[]): CassettePlan {
  const id = findDeadId(made)
  if (id === undefined) return { heldBack, warnings }
  const advice = `The provider refused a call that names ${printable(id)}. That id comes from a replayed reply, and what it named is gone. ${recordAnew(scope, 'the whole test')}`
  return {
    heldBack: { reason: 'it sent the provider an id from an old recording' },
    warnings: [...warnings, advice],
  }
}

/** Plans to bring the cassette in line with a test that has ended. It can run again, after a late call. */
export function saveRecording(
  scope: Scope,
  recordings: Recordings,
  made: LoggedCall[],
  { outcome, changes, doubt }: Saving,
): CassettePlan {
  const { path, own, shared } = recordings
  function put(approved: boolean, calls: readonly Interaction[]): string[] {
    const target = targetOfProposal({ path, approved })
    const content = textFor(scope, recordings, changes, target, calls)
    planProposal(changes, { path, content, approved })
    return warnOfSize(target, content)
  }
  if (scope.policy.isPartial && !scope.isShared && recordings.unused().length > 0) markAsShared(made)
  const plan = planSave({ ...factsOf(scope, recordings, made, outcome), doubt })
  if (plan.action === 'hold-back') {
    const warnings = plan.calls ? put(false, plan.calls) : []
    return {
      ...holdBack(scope, made, { reason: plan.reason, isReusable: outcome !== 'passed' }, warnings),
      givesWay: plan.calls === undefined,
    }
  }
  if (outcome !== 'passed')
    return { warnings: [], givesWay: made.some(({ source, stored }) => source === 'live' && stored) }
  const saved =
    plan.action === 'report-unused'
      ? reportUnused(scope, recordings)
      : { warnings: warnOfErrors(scope, made) }
  if (plan.action === 'report-unused' && !scope.settings.update) return saved

  const isNew = made.some(({ source }) => source !== 'cassette')
  let calls = plan.action === 'remove' ? [] : own
  if (plan.action === 'write') {
    calls =
      (isNew && !recordings.coverage.isMerging ? redated(own, plan.calls, scope.settings) : undefined) ??
      plan.calls
    saved.warnings.push(...put(true, calls))
  } else if (plan.action === 'remove' && !shared?.hasOthers(changes))
    planProposal(changes, { path, content: undefined, approved: true })
  else if (plan.action === 'remove' && own.length > 0) put(true, [])
  const keepsPending =
    scope.policy.isPartial &&
    plan.action !== 'report-unused' &&
    made.every(({ source }) => source !== 'pending')
  if (!shared?.waitsForOthers(changes)) return { ...saved, keepsPending }
  // Accepting another test file's pending calls must not take this one's away again.
  const added = calls.filter((call) => !own.includes(call))
  put(false, keepsPending ? [...recordings.withPending(), ...added] : calls)
  return { ...saved, keepsPending: true }
}
