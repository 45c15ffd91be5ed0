import { existsSync } from 'node:fs'
import type { Interaction } from '../wire/interaction.ts'
import { lineOfCall } from '../cassette/format/read-cassette.ts'
import { describeDifferences, findNearest } from '../cassette/matching/request-changes.ts'
import { forReport } from '../cassette/hidden/for-report.ts'
import { placeOf } from '../providers/place.ts'
import { displayPath } from '../base/files/display-path.ts'
import { LlmhError } from '../base/errors.ts'
import { isJsonObject } from '../base/json/json.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { printable } from '../base/terminal/printable.ts'
import { shellQuote } from '../base/terminal/shell-quote.ts'
import { configAdvice } from './config-advice.ts'
import { findInOtherTests } from './find-in-other-tests.ts'
import { findRenamed } from './find-renamed.ts'
import { pendingPath } from '../scope/pending.ts'
import type { Recordings } from './recordings.ts'
import type { Scope } from '../scope/scope.ts'

export interface MissFacts {
  request: RecordedRequest
  /** Its place among the test's calls, from 1. */
  number: number
  unused: Interaction[]
}

interface Report {
  headline: string
  rows?: Record<string, string>
  details?: string[]
  fix: string
}

const times = (count: number): string => ['once', 'twice'][count - 1] ?? `${count} times`

/** `record` would drop the calls of a cassette's other uses. */
function recordAgain(scope: Scope, recordings: Recordings): string {
  return scope.command(recordings.hasSeveralUses ? 'hybrid' : 'record')
}

function pendingReport(scope: Scope, recordings: Recordings, request: RecordedRequest): Report | undefined {
  const path = pendingPath(recordings.path)
  if (!existsSync(path) || (recordings.exists && recordings.pending.matching(request).length === 0))
    return undefined
  return {
    headline: 'The recording for this test is pending: the run that made it did not pass.',
    rows: { Pending: displayPath(path) },
    fix: `Accept it with "npx llmh review", or reuse its good replies and keep them if the test passes:\n  ${scope.command('hybrid')}`,
  }
}

/** For a request that another test of the file recorded. */
function cachedAdvice(scope: Scope): string {
  return (
    'If the application caches the answer, only the test that ran first made the call. Clear that cache before each test, ' +
    `or give the call a cassette of its own:\n  withCassette('cached-call', () => theCall())\nThen record what is missing:\n  ${scope.command('hybrid')}`
  )
}

function absentReport(scope: Scope, request: RecordedRequest): Report {
  const renamed = findRenamed(scope, request)
  if (renamed === undefined) {
    const other = findInOtherTests(scope.cassettePath, request, scope.settings)
    const fix = `Record it:\n  ${scope.command('record')}`
    return {
      headline: 'There is no cassette for this test yet.',
      ...(other && { rows: { 'Found in': displayPath(other) } }),
      fix: other === undefined ? fix : `${fix}\n${cachedAdvice(scope)}`,
    }
  }
  const [from, to] = [renamed, scope.cassettePath].map((path) => shellQuote(displayPath(path)))
  return {
    headline: 'This test seems to have been renamed: its request is in a cassette that no test uses.',
    rows: { 'Found in': displayPath(renamed) },
    fix: `Move that cassette, and its goldens with it:\n  npx llmh mv ${from} ${to}\nOr record this test anew:\n  ${scope.command('record')}`,
  }
}

function changedReport(
  scope: Scope,
  recordings: Recordings,
  sent: RecordedRequest,
  unused: Interaction[],
): Report {
  const { cassette, path } = recordings
  const { settings } = scope
  const found = findNearest(sent, unused.length > 0 ? unused : cassette.calls, cassette.comparer)
  const fix = `If the change is meant, record this test again:\n  ${recordAgain(scope, recordings)}`
  if (found === undefined) return { headline: 'The cassette for this test holds no calls.', fix }
  const { request, call } = forReport(sent, found.call, settings)
  const differences = findNearest(request, [call], cassette.comparer)?.differences ?? []
  const index = cassette.calls.indexOf(found.call)
  const place = `call ${index + 1} of ${cassette.calls.length}, line ${lineOfCall(path, index)}`
  const advice = configAdvice(settings, request, cassette.calls, { call: found.call, differences })
  const shown = describeDifferences(differences, false, (steps) => placeOf(request, steps))
  return {
    headline:
      unused.length > 0
        ? 'The request has changed since it was recorded.'
        : 'The test makes more calls than were recorded.',
    rows: { Nearest: `${place}, recorded ${call.metadata.recordedAt.slice(0, 10)}` },
    details: [`What differs, as [-recorded-]{+sent now+}:\n${shown}`],
    fix: advice === undefined ? fix : `${advice}\n${fix}`,
  }
}

function reportOf(scope: Scope, recordings: Recordings, facts: MissFacts): Report {
  const request = recordings.asStored(facts.request)
  const pending = pendingReport(scope, recordings, request)
  if (pending !== undefined) return pending
  if (!recordings.exists) return absentReport(scope, request)
  const recorded = recordings.cassette.matching(request).length
  if (recorded > 0) {
    return {
      headline: `This request was recorded ${times(recorded)}, and the test has now made it ${times(recorded + 1)}. Its recordings are used up.`,
      fix: `If the extra call is meant, record this test again:\n  ${recordAgain(scope, recordings)}`,
    }
  }
  const changed = changedReport(scope, recordings, request, facts.unused)
  const other = findInOtherTests(recordings.path, request, scope.settings)
  if (other === undefined) return changed
  return {
    headline: "This request is not in this test's cassette, but it is in another test's cassette.",
    rows: { 'Found in': displayPath(other), ...changed.rows },
    details: changed.details,
    fix: `${cachedAdvice(scope)}\n${changed.fix}`,
  }
}

/** Says why a request has no answer, and what to do. The request is already scrubbed. */
export function explainMiss(scope: Scope, recordings: Recordings, facts: MissFacts): LlmhError {
  const { method, url, json } = facts.request
  const model = isJsonObject(json) && typeof json.model === 'string' ? `, ${json.model}` : ''
  const { headline, rows, details = [], fix } = reportOf(scope, recordings, facts)
  const table = Object.entries({
    Request: `call ${facts.number}: ${method} ${new URL(url).pathname}${model}`,
    Cassette: displayPath(recordings.path) + (recordings.exists ? '' : ' (not found)'),
    ...rows,
  }).map(([label, value]) => `  ${label.padEnd(9)} ${printable(value)}`)
  return new LlmhError('LLMH_MISS', [headline, table.join('\n'), ...details, fix].join('\n\n'))
}
