// What the message of a miss and that of a diverged run have in common.
import { displayPath } from '../base/files/paths.ts'
import { stringifyJson } from '../base/json/json.ts'
import { sha256 } from '../base/sha256.ts'
import { printable } from '../base/terminal/printable.ts'
import { truncate } from '../base/terminal/text.ts'
import { toolAskedIn, toolNameOf, toolRunOf } from '../cassette/tool-traffic.ts'
import type { MissNote } from '../scope/test-notes.ts'
import type { Interaction, ToolKind } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import type { Recordings } from './recordings.ts'

/** For a miss that no edit explains. */
export function plainMissNote(summary: string, more?: Pick<MissNote, 'advice' | 'command'>): MissNote {
  return { reasons: [{ id: sha256(summary).slice(0, 12), summary }], ...more }
}

export function factTable(rows: Record<string, string>): string {
  return Object.entries(rows)
    .map(([label, value]) => `  ${label.padEnd(9)} ${printable(value)}`)
    .join('\n')
}

export const describeCassette = ({ path, exists }: Recordings): string =>
  displayPath(path) + (exists ? '' : ' (not found)')

const LONGEST_INPUT = 300

/** A call to a tool on one line: `find_order {"id":7}`. */
export function describeToolRequest(request: RecordedRequest, tool: ToolKind): string {
  const { name, input } = toolAskedIn(request, tool)
  const { pathname, search } = new URL(request.url)
  const body = tool === 'http' ? (input as { body?: unknown }).body : input
  const text = body === undefined ? '' : stringifyJson(body)
  return [
    name,
    tool === 'http' ? `${request.method} ${pathname}${search}` : '',
    truncate(text, LONGEST_INPUT),
  ]
    .filter(Boolean)
    .join(' ')
}

/** The recorded calls to the same tool. Those of another say nothing about this one. */
export function callsToSameTool(
  request: RecordedRequest,
  tool: ToolKind,
  calls: readonly Interaction[],
): Interaction[] {
  const [server, { name }] = [toolNameOf(request), toolAskedIn(request, tool)]
  return calls.filter(
    (call) =>
      call.metadata.tool === tool && toolNameOf(call.request) === server && toolRunOf(call)?.name === name,
  )
}
