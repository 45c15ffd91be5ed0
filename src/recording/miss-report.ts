import { existsSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { LlmhError } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { isJsonObject } from '../base/json/json.ts'
import { type Command, commandLine, llmhCommand, shellQuote } from '../base/terminal/command.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { findPatch } from '../cassette/changes/amendment.ts'
import { OldTerms, requestDifferences } from '../cassette/changes/request-differences.ts'
import { placeOfDifference, editsOf } from '../cassette/changes/request-edit.ts'
import { lineOfCall } from '../cassette/format/read-cassette.ts'
import { forReport } from '../cassette/hidden/for-report.ts'
import { describeRequest } from '../cassette/matching/describe-request.ts'
import { describeDifferences, findNearest, type Nearest } from '../cassette/matching/request-changes.ts'
import { isToolTraffic } from '../cassette/tool-traffic.ts'
import type { MatchRules } from '../config/config.ts'
import { cassettePathOf } from '../config/settings.ts'
import { isInConversation, placeName } from '../providers/place.ts'
import { pendingPath } from '../scope/pending.ts'
import { TOP_LEVEL } from '../scope/scope-name.ts'
import type { Scope } from '../scope/scope.ts'
import { type MissNote, withMissNote } from '../scope/test-notes.ts'
import { scriptsIn } from '../scripting/replies/scripts.ts'
import type { Interaction, ToolKind } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { clockAdvice, differsByClock, hasExpired } from './clock-advice.ts'
import { explainDivergence } from './divergence.ts'
import { findInOtherTests, findRenamed } from './find-in-other-tests.ts'
import { findAtOtherServer, findImported } from './imported-calls.ts'
import { holdsLogin } from './logins.ts'
import { argumentAdvice, ignoringAdvice, toleranceAdvice, toolAdvice } from './miss-advice.ts'
import {
  callsToSameTool,
  describeCassette,
  describeToolRequest,
  factTable,
  plainMissNote,
} from './miss-parts.ts'
import type { Recordings } from './recordings.ts'

/** For a request that differs from call `number`. Its causes have the ids that `llmh diff` will give them. */
function changedMissNote(
  request: RecordedRequest,
  { call, differences }: Nearest,
  number: number,
  rules: MatchRules,
): MissNote {
  const sent = { request, metadata: { recordedAt: '', durationMs: 0, ...describeRequest(request, rules) } }
  const own = requestDifferences(call, sent, rules, new OldTerms(rules))
  // Matching is stricter about ids and the clock, and one of those may be all that differs.
  const placed = (own.length > 0 ? own : differences).map(
    (each) => [each, placeOfDifference(each, call.request, request)] as const,
  )
  const reasons = editsOf(placed)
  // A verdict on one answer must not be kept for another.
  const isJudgingOther = call.metadata.metric && placed.some(([, place]) => isInConversation(place))
  const patch = own.length > 0 && !isJudgingOther ? findPatch(call, sent, rules) : undefined
  if (reasons.length === 0) return plainMissNote('The request has changed')
  return { reasons, ...(patch && { amendment: { call: number, patch } }) }
}

export interface MissFacts {
  request: RecordedRequest
  tool?: ToolKind
  /** The model is live, and the tools only replay. */
  isFrozen?: boolean
  /** Its place among the test's calls, from 1. */
  number: number
  unused: Interaction[]
}

interface Report {
  headline: string
  rows?: Record<string, string>
  details?: string[]
  fix: string
  /** The same for `llmh report`, which groups the misses of all tests. */
  note: MissNote
}

const MORE_CALLS = 'The test makes more calls than were recorded'

const times = (count: number): string => ['once', 'twice'][count - 1] ?? `${count} times`

/** Hybrid pays only for what is missing. But a new call to a tool cannot use a login that is replayed, and on the real clock it may have expired. */
function cheapestCommand(scope: Scope, { cassette }: Recordings, tool: ToolKind | undefined): Command {
  const needsLogin = (tool !== undefined && holdsLogin(cassette.calls)) || hasExpired(cassette.used())
  return scope.command(needsLogin ? 'record' : 'hybrid')
}

/** Advice for a miss that comes of the time that has passed since the recording. */
function timeAdvice(scope: Scope, { cassette }: Recordings, nearest?: Nearest): string | undefined {
  if (nearest !== undefined && differsByClock(scope.settings, nearest.call, nearest.differences))
    return clockAdvice(scope, 'What differs seems to move with the clock.')
  return scope.clockShift === 0 && hasExpired(cassette.used())
    ? clockAdvice(scope, 'A replayed login has expired since it was recorded.')
    : undefined
}

function pendingReport(scope: Scope, recordings: Recordings, request: RecordedRequest): Report | undefined {
  const path = pendingPath(recordings.path)
  if (!existsSync(path) || (recordings.exists && recordings.pending.matching(request).length === 0))
    return undefined
  return {
    headline: 'The recording for this test is pending: the run that made it did not pass.',
    rows: { Pending: displayPath(path) },
    note: plainMissNote('The recording is pending', { command: llmhCommand('review') }),
    fix: `Accept it with "npx llmh review", or reuse its good replies and keep them if the test passes:\n  ${commandLine(scope.command('hybrid'))}`,
  }
}

/** For a request that another test of the file recorded. */
function cachedAdvice(scope: Scope): string {
  return (
    'If the application caches the answer, only the test that ran first made the call. Clear that cache before each test, ' +
    `or give the call a cassette of its own:\n  withCassette('cached-call', () => theCall())\nThen record what is missing:\n  ${commandLine(scope.command('hybrid'))}`
  )
}

function absentReport(scope: Scope, request: RecordedRequest): Report {
  const renamed = findRenamed(scope, request)
  if (renamed === undefined) {
    const other = findInOtherTests(cassettePathOf(scope), request, scope.settings)
    const fix = `Record it:\n  ${commandLine(scope.command('hybrid'))}`
    return {
      headline: 'There is no cassette for this test yet.',
      note: plainMissNote('There is no cassette yet'),
      ...(other && { rows: { 'Found in': displayPath(other) } }),
      fix: other === undefined ? fix : `${fix}\n${cachedAdvice(scope)}`,
    }
  }
  // The tests of a moved file cannot run until its top level does, so all of them move with it.
  const isOfFile = basename(renamed) === `${TOP_LEVEL}.yaml`
  const paths = [renamed, cassettePathOf(scope)].map((path) => displayPath(isOfFile ? dirname(path) : path))
  const command = llmhCommand('mv', ...paths)
  return {
    headline: 'This test seems to have been renamed: its request is in a cassette that no test uses.',
    rows: { 'Found in': displayPath(renamed) },
    note: plainMissNote('The test seems to have been renamed', { command }),
    fix: `Move ${isOfFile ? "that file's cassettes, and its goldens with them" : 'that cassette, and its goldens with it'}:\n  ${commandLine(command)}\nOr record this test anew:\n  ${commandLine(scope.command('hybrid'))}\nIf its title varies from run to run, steady it with "testName" in llmh's config first.`,
  }
}

function changedReport(
  scope: Scope,
  recordings: Recordings,
  sent: RecordedRequest,
  { tool, ...facts }: MissFacts,
): Report {
  const { cassette, path } = recordings
  const { settings } = scope
  const alike = (calls: readonly Interaction[]): Interaction[] =>
    tool === undefined ? calls.filter((call) => !isToolTraffic(call)) : callsToSameTool(sent, tool, calls)
  const unused = alike(facts.unused)
  const found = findNearest(sent, unused.length > 0 ? unused : alike(cassette.calls), cassette.comparer)
  const command = cheapestCommand(scope, recordings, tool)
  const fix = `If the change is meant, record what is missing:\n  ${commandLine(command)}`
  const own = command.variables?.LLMH_MODE === 'record' ? { command } : {}
  const absent = tool ? 'such call to this tool' : cassette.calls.length > 0 ? 'LLM calls' : 'calls'
  if (found === undefined)
    return {
      headline: `The cassette for this test holds no ${absent}.`,
      fix: [timeAdvice(scope, recordings) ?? [], fix].flat().join('\n'),
      note: plainMissNote(MORE_CALLS, { ...own, advice: timeAdvice(scope, recordings) }),
    }
  const { request, call } = forReport(sent, found.call, settings)
  const differences = findNearest(request, [call], cassette.comparer)?.differences ?? []
  const index = cassette.calls.indexOf(found.call)
  const place = `call ${index + 1} of ${cassette.calls.length}, line ${lineOfCall(path, index)}`
  const nearest = { call: found.call, differences }
  const aboutTime = timeAdvice(scope, recordings, nearest)
  // A wider tolerance is the smaller step, and ignoring a time would let another window pass.
  const advice =
    toleranceAdvice(settings, request, cassette.calls, found.call) ??
    aboutTime ??
    ignoringAdvice(settings, differences)
  const aboutTools = tool || aboutTime ? undefined : toolAdvice(scope, request, cassette.calls, differences)
  const shown = describeDifferences(differences, false, (steps) => placeName(request, steps))
  return {
    headline:
      unused.length > 0
        ? `The ${tool ? 'call to a tool' : 'request'} has changed since it was recorded.`
        : `${MORE_CALLS}.`,
    note:
      unused.length > 0
        ? {
            ...changedMissNote(request, { call, differences }, index + 1, settings),
            advice: aboutTools ?? advice,
            ...own,
          }
        : plainMissNote(MORE_CALLS, { ...own, advice: aboutTime }),
    rows: { Nearest: `${place}, recorded ${call.metadata.recordedAt.slice(0, 10)}` },
    details: [`What differs, as [-recorded-]{+sent now+}:\n${shown}`],
    fix: [
      aboutTools,
      advice,
      argumentAdvice(request, differences),
      aboutTools ? fix.replace('If the change', 'Then, or if the change') : fix,
    ]
      .filter(Boolean)
      .join('\n'),
  }
}

function importedReport(scope: Scope, facts: MissFacts): Report | undefined {
  const { request } = facts
  const found = findImported(scope, request)
  if (found === undefined) return undefined
  const { cassette: imported, holdsRequest } = found
  const rows = { Imported: displayPath(imported.path) }
  if (holdsRequest) {
    const advice =
      'Run your tests once with LLMH_UPDATE=1. Each such test then gets its own cassette, and no provider is called.'
    return {
      note: plainMissNote('The test has only an imported cassette', { advice }),
      headline: 'This test has no cassette of its own yet, but an imported cassette holds its request.',
      rows,
      fix: advice,
    }
  }
  const changed = changedReport(scope, imported, imported.asStored(request), {
    ...facts,
    unused: imported.cassette.unused(),
  })
  const headline =
    'This test has no cassette of its own yet, and its imported cassette has no answer to this request.'
  // `llmh amend` edits a test's own cassette, and this one has none.
  const note = { ...changed.note, amendment: undefined }
  return { ...changed, headline, note, rows: { ...rows, ...changed.rows } }
}

function otherServerAdvice(scope: Scope, request: RecordedRequest): string[] {
  const call = findAtOtherServer(scope, request)
  if (call === undefined) return []
  const [was, is] = [call.request, request].map(({ url }) => printable(new URL(url).host))
  return [
    `An imported call asked ${was} the same, and this one goes to ${is}. If that stands in for it, run with LLMH_UPDATE=1 ` +
      `and its address in the SDK's variable, such as OPENAI_BASE_URL, or import the file as this test's own:\n` +
      `  npx llmh import FILE --name ${shellQuote(scope.name)}`,
  ]
}

function reportOf(scope: Scope, recordings: Recordings, facts: MissFacts): Report {
  const request = recordings.asStored(facts.request)
  const pending = pendingReport(scope, recordings, request)
  if (pending !== undefined) return pending
  if (!recordings.exists) {
    const report = importedReport(scope, facts) ?? absentReport(scope, request)
    return { ...report, details: [...(report.details ?? []), ...otherServerAdvice(scope, facts.request)] }
  }
  const equal = recordings.cassette.matching(request)
  const recorded = equal.length
  // An equal call that is left was refused for a credential, which the differences show.
  if (recorded > 0 && !facts.unused.some((call) => equal.includes(call))) {
    const [advice, command] = [timeAdvice(scope, recordings), cheapestCommand(scope, recordings, facts.tool)]
    return {
      headline: `This request was recorded ${times(recorded)}, and the test has now made it ${times(recorded + 1)}. Its recordings are used up.`,
      note: plainMissNote(MORE_CALLS, {
        advice,
        ...(command.variables?.LLMH_MODE === 'record' && { command }),
      }),
      fix: `${advice === undefined ? '' : `${advice}\n`}If the extra call is meant, record what is missing:\n  ${commandLine(command)}`,
    }
  }
  const changed = changedReport(scope, recordings, request, facts)
  const other = findInOtherTests(recordings.path, request, scope.settings)
  if (other === undefined) return changed
  return {
    headline: "This request is not in this test's cassette, but it is in another test's cassette.",
    rows: { 'Found in': displayPath(other), ...changed.rows },
    details: changed.details,
    note: changed.note,
    fix: `${cachedAdvice(scope)}\n${changed.fix}`,
  }
}

function scriptAdvice(scope: Scope): string[] {
  if (scriptsIn(scope).length === 0) return []
  const given = scope.log.entries().filter(({ source }) => source === 'script').length
  return [
    `The script of mockLLM answered ${counted(given, 'call')} and has no reply for this one, so it went on to the cassette. If it should be scripted too, add a reply, or check "when" and "times".`,
  ]
}

/** Says why a request has no answer, and what to do. The request is already scrubbed. */
export function explainMiss(scope: Scope, recordings: Recordings, facts: MissFacts): LlmhError {
  const { request, tool } = facts
  if (tool && facts.isFrozen) return explainDivergence(scope, recordings, request, tool)
  const { method, url, json } = request
  const model = isJsonObject(json) && typeof json.model === 'string' ? `, ${json.model}` : ''
  const { headline, rows, details = [], fix, note } = reportOf(scope, recordings, facts)
  const table = factTable({
    Request: `call ${facts.number}: ${tool ? describeToolRequest(request, tool) : `${method} ${new URL(url).pathname}${model}`}`,
    Cassette: describeCassette(recordings),
    ...rows,
  })
  return withMissNote(
    new LlmhError(
      'LLMH_MISS',
      [headline, table, ...details, ...(tool ? [] : scriptAdvice(scope)), fix].join('\n\n'),
    ),
    note,
  )
}
