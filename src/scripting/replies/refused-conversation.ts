// A script answers any conversation, and a provider does not. These are the rules that the providers' own documentation states.
import { formatPath } from '../../base/json/json-path.ts'
import { fields, type Located } from '../../providers/fields.ts'
import type { Part, RequestReading } from '../../providers/request-reader.ts'
import { type ReadRequest, readRequest } from '../../providers/request-readers.ts'
import type { RecordedRequest } from '../../wire/message.ts'

/** Local servers take almost anything. */
const STRICT = /^(?:openai|anthropic|gemini|bedrock)/

type CallPart = Extract<Part, { kind: 'call' }>

const placeIn = ({ path }: Located): string => formatPath(path)

/** A call that has no result straight after it, or a result that has no call straight before it. */
function unpaired({ turns, previousReply, conversation }: RequestReading): string | undefined {
  let open: CallPart[] = []
  // The provider holds the turn before the first, which may have made any call.
  let isKnown = !previousReply && !conversation
  const unanswered = (): string | undefined =>
    open[0] && `the call to ${open[0].name} at ${placeIn(open[0].source)} is not followed by its result`
  for (const [at, { role, parts }] of turns.entries()) {
    for (const part of parts) {
      if (part.kind !== 'result') continue
      const call = open.find(({ id, name }) => (id && part.id ? id === part.id : name === part.name))
      if (call === undefined && isKnown)
        return `the result at ${placeIn(part.source)} answers no call of the message before it`
      open = open.filter((each) => each !== call)
    }
    const isReply =
      role === 'assistant' && turns[at - 1]?.role !== 'assistant' && turns[at - 1]?.role !== 'other'
    const isQuestion = role === 'user' && !parts.some(({ kind }) => kind === 'result')
    if ((isReply || isQuestion) && open.length > 0) return unanswered()
    open.push(...parts.filter((part) => part.kind === 'call'))
    isKnown ||= role === 'assistant'
  }
  return unanswered()
}

/** While thinking is on, Anthropic wants the thinking of the turn that called a tool back with the tool's result. */
function droppedThinking({ body, turns }: ReadRequest, thoughtful: ReadonlySet<string>): string | undefined {
  if (!['enabled', 'adaptive'].includes(fields(body.thinking).type as string)) return undefined
  const question = turns.findLastIndex(
    ({ role, parts }) => role === 'user' && !parts.some(({ kind }) => kind === 'result'),
  )
  const turn = turns.slice(question + 1).find(({ role }) => role === 'assistant')
  if (!turn?.parts.some((part) => part.kind === 'call' && thoughtful.has(part.id))) return undefined
  const [first] = [fields(turn.source.value).content].flat()
  return String(fields(first).type).endsWith('thinking')
    ? undefined
    : `${placeIn(turn.source)} has lost the thinking block that came with its call`
}

/** Why the provider would refuse this request, if it would. `thoughtful` has the ids of the calls that came with thinking. */
export function refusalOf(request: RecordedRequest, thoughtful: ReadonlySet<string>): string | undefined {
  const read = readRequest(request)
  if (read === undefined || !STRICT.test(read.reader.provider)) return undefined
  return unpaired(read) ?? droppedThinking(read, thoughtful)
}
