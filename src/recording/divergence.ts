import { LlmhError } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import { lineOfCall } from '../cassette/format/read-cassette.ts'
import { forReport } from '../cassette/hidden/for-report.ts'
import { describeDifferences, findNearest } from '../cassette/matching/request-changes.ts'
import { toolAskedIn } from '../cassette/tool-traffic.ts'
import type { Scope } from '../scope/scope.ts'
import { withMissNote } from '../scope/test-notes.ts'
import type { ToolKind } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { adviceForStops, frozenStopAt } from './frozen-tools.ts'
import {
  callsToSameTool,
  describeCassette,
  describeToolRequest,
  factTable,
  plainMissNote,
} from './miss-parts.ts'
import type { Recordings } from './recordings.ts'

function findings(
  scope: Scope,
  { cassette, path }: Recordings,
  sent: RecordedRequest,
  tool: ToolKind,
): { cause: string; rows?: Record<string, string>; details?: string } {
  const found = findNearest(sent, callsToSameTool(sent, tool, cassette.calls), cassette.comparer)
  if (found === undefined) return { cause: 'this test has no recording of it' }
  if (cassette.matching(sent).length > 0) return { cause: 'the recordings of this call are used up' }
  const { request, call } = forReport(sent, found.call, scope.settings)
  const differences = findNearest(request, [call], cassette.comparer)?.differences ?? []
  const line = lineOfCall(path, cassette.calls.indexOf(found.call))
  return {
    cause: 'it was never recorded with these arguments',
    rows: { Nearest: `${describeToolRequest(call.request, tool)}, line ${line}` },
    details: `What differs, as [-recorded-]{+sent now+}:\n${describeDifferences(differences)}`,
  }
}

/** For a run with a live model and frozen tools that has left its recording. The request is already scrubbed. */
export function explainDivergence(
  scope: Scope,
  recordings: Recordings,
  sent: RecordedRequest,
  tool: ToolKind,
): LlmhError {
  const request = recordings.asStored(sent)
  const { cause, rows, details } = findings(scope, recordings, request, tool)
  const table = factTable({
    Called: describeToolRequest(request, tool),
    ...rows,
    Cassette: describeCassette(recordings),
  })
  const summary = `The run diverged from its recording at the tool ${printable(toolAskedIn(request, tool).name)}`
  const frozen = frozenStopAt(request, tool, callsToSameTool(request, tool, recordings.cassette.calls))
  const advice = [
    ...adviceForStops([frozen], scope.settings.config).map(
      ({ lead, line }) => `${lead}\n  ${printable(line)}`,
    ),
    ...(scope.settings.trial
      ? []
      : ['To let every real tool answer such calls once, run again with LLMH_TOOLS=hybrid.']),
  ].join('\n')
  const parts = [`${summary}: ${cause}. The tool was not run.`, table, details, advice]
  const error = new LlmhError('LLMH_DIVERGED', parts.filter(Boolean).join('\n\n'))
  return withMissNote(error, { ...plainMissNote(summary, { advice }), frozen })
}
