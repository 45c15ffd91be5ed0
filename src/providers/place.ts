import type { Path } from '../base/json/json-path.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { messagesIn, type SourcedMessage } from './conversation.ts'
import type { Located } from './located.ts'
import type { OfferedTool } from './request-reader.ts'
import { type ReadRequest, readRequest } from './request-readers.ts'

type Place = [source: Located | undefined, name: string]

/** Counts how often it has been given each name. */
function counter(): (name: string) => number {
  const counts = new Map<string, number>()
  return (name) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name) ?? 0
}

function messagePlaces(messages: SourcedMessage[]): Place[] {
  const [countRole, countCall] = [counter(), counter()]
  const places: Place[] = []
  /** The calls that have no result yet. */
  let open: { id: string; name: string; label: string }[] = []
  for (const { role, sources, parts, call } of messages) {
    let name = `${role} message ${countRole(role)}`
    if (call !== undefined) {
      // Without ids a result goes by its tool's name, and without that by its order.
      const answered = open.find((each) =>
        call.id && each.id ? each.id === call.id : !call.name || each.name === call.name,
      )
      open = open.filter((each) => each !== answered)
      const tool = answered?.label ?? call.name
      if (tool) name = `the result of ${tool}`
    }
    for (const part of parts) {
      if (part.kind !== 'call') continue
      const count = countCall(part.name)
      const label = count === 1 ? part.name : `${part.name} (call ${count})`
      open.push({ ...part, label })
      places.push([part.source, `the call to ${label}`])
    }
    places.push(...sources.map((source): Place => [source, name]))
  }
  return places
}

function toolPlaces({ source, name, description, parameters }: OfferedTool): Place[] {
  return [
    [source, `the tool ${name}`],
    [description, `the description of the tool ${name}`],
    [parameters, `the parameters of the tool ${name}`],
  ]
}

function placesIn({ turns, tools = [], responseSchema }: ReadRequest): Place[] {
  return [
    ...messagePlaces(messagesIn(turns)),
    ...turns.flatMap(({ source, role }, index): Place[] => {
      if (role === 'system') return [[source, 'the system prompt']]
      return role === 'other' ? [[source, `item ${index + 1} of the conversation`]] : []
    }),
    ...tools.flatMap(toolPlaces),
    [responseSchema, 'the response schema'],
  ]
}

const startsWith = (path: Path, start: Path): boolean =>
  start.length <= path.length && start.every((step, index) => String(step) === String(path[index]))

/**
 * Names a path into the JSON body by its place in the conversation: "the system prompt", "user message 2",
 * "the result of find_order". Gives nothing for a setting, and for a message or a tool that this request lacks.
 */
export function placeOf(request: RecordedRequest, path: Path): string | undefined {
  const read = readRequest(request)
  if (read === undefined || path.length === 0) return undefined
  let [nearest, depth]: [string | undefined, number] = [undefined, 0]
  for (const [source, name] of placesIn(read)) {
    if (source && source.path.length > depth && startsWith(path, source.path))
      [nearest, depth] = [name, source.path.length]
  }
  const holds = ({ source }: { source: Located }): boolean => startsWith(source.path, path)
  if (nearest !== undefined) return nearest
  if (read.tools?.some(holds)) return 'the list of tools'
  return read.turns.some(holds) ? 'the conversation' : undefined
}
