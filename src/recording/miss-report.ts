import { existsSync } from 'node:fs'
import type { Interaction } from '../wire/interaction.ts'
import { lineOfCall } from '../cassette/format/read-cassette.ts'
import { describeDifferences, findNearest, suggestIgnoring } from '../cassette/matching/request-changes.ts'
import { identityOf, keyOf } from '../cassette/matching/request-key.ts'
import { displayPath } from '../base/files/display-path.ts'
import { LlmhError } from '../base/errors.ts'
import { isJsonObject } from '../base/json/json.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { printable } from '../base/terminal/printable.ts'
import { shellQuote } from '../base/terminal/shell-quote.ts'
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

function pendingReport(scope: Scope, recordings: Recordings, key: string): Report | undefined {
  const path = pendingPath(recordings.path)
  if (!existsSync(path) || (recordings.exists && recordings.pending.matching(key).length === 0))
    return undefined
  return {
    headline: 'The recording for this test is pending: the run that made it did not pass.',
    rows: { Pending: displayPath(path) },
    fix: `Accept it with "npx llmh review", or reuse its good replies and keep them if the test passes:\n  ${scope.command('hybrid')}`,
  }
}

function absentReport(scope: Scope, key: string): Report {
  const renamed = findRenamed(scope, key)
  if (renamed === undefined) {
    return {
      headline: 'There is no cassette for this test yet.',
      fix: `Record it:\n  ${scope.command('record')}`,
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
  request: RecordedRequest,
  unused: Interaction[],
): Report {
  const { cassette, tolerance, path } = recordings
  const among = unused.length > 0 ? unused : cassette.calls
  const nearest = findNearest(identityOf(request, scope.settings), among, scope.settings, tolerance)
  const fix = `If the change is meant, record this test again:\n  ${recordAgain(scope, recordings)}`
  if (nearest === undefined) return { headline: 'The cassette for this test holds no calls.', fix }
  const index = cassette.calls.indexOf(nearest.call)
  const place = `call ${index + 1} of ${cassette.calls.length}, line ${lineOfCall(path, index)}`
  const ignoring = suggestIgnoring(nearest.differences)
  return {
    headline:
      unused.length > 0
        ? 'The request has changed since it was recorded.'
        : 'The test makes more calls than were recorded.',
    rows: { Nearest: `${place}, recorded ${nearest.call.metadata.recordedAt.slice(0, 10)}` },
    details: [`What differs, as [-recorded-]{+sent now+}:\n${describeDifferences(nearest.differences)}`],
    fix:
      ignoring === undefined
        ? fix
        : `If it differs on every run, put this in llmh.config.js:\n  ${ignoring}\n${fix}`,
  }
}

function reportOf(scope: Scope, recordings: Recordings, facts: MissFacts): Report {
  const request = recordings.asStored(facts.request)
  const key = keyOf(request, scope.settings)
  const pending = pendingReport(scope, recordings, key)
  if (pending !== undefined) return pending
  if (!recordings.exists) return absentReport(scope, key)
  const recorded = recordings.cassette.matching(key).length
  if (recorded === 0) return changedReport(scope, recordings, request, facts.unused)
  return {
    headline: `This request was recorded ${times(recorded)}, and the test has now made it ${times(recorded + 1)}. Its recordings are used up.`,
    fix: `If the extra call is meant, record this test again:\n  ${recordAgain(scope, recordings)}`,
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
