// A provider may hold the earlier turns of a conversation. Another provider has to be sent them.
import type { Json } from '../../base/json/json.ts'
import { type Fields, fields, type Located, objects, ofType, string } from '../../providers/fields.ts'
import { readOutput } from '../../providers/read-reply.ts'
import { callPart, textPart, type Turn } from '../../providers/request-reader.ts'
import { type Exchange, type ReadRequest, readRequest, replyIdOf } from '../../providers/request-readers.ts'
import { payloadsOf } from '../../providers/stream-payloads.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { NotCarried } from './not-carried.ts'

const NOWHERE: Located = { value: undefined, path: [] }
const CONVERSATION = /\/conversations(?:\/([^/]+)\/items)?\/?$/

/** Whether a request makes one of OpenAI's conversations, or adds to one. */
export function fillsConversation({ method, url }: RecordedRequest): boolean {
  return method === 'POST' && CONVERSATION.test(new URL(url).pathname)
}

function outputItemsOf({ request, response }: Exchange): Fields[] {
  const events = objects(payloadsOf(request, response)?.values)
  const done = ofType(events, 'response.output_item.done').map(({ item }) => item)
  return objects(fields(response.json).output ?? done)
}

/** The request with the items that it only names by their ids. */
export function withItems(request: RecordedRequest, earlier: readonly Exchange[]): RecordedRequest {
  const body = fields(request.json)
  const isReference = ({ type, id, role }: Fields): boolean =>
    type === 'item_reference' || (type === undefined && role === undefined && id !== undefined)
  if (!objects(body.input).some(isReference)) return request
  const items = new Map(earlier.flatMap(outputItemsOf).map((item) => [item.id, item]))
  const input = objects(body.input).map((item) => {
    if (!isReference(item)) return item
    if (items.has(item.id)) return items.get(item.id)
    throw new NotCarried(`the item ${string(item.id)}, which only its provider holds`)
  })
  return { ...request, json: { ...body, input } as Json }
}

/** What an exchange has left with the provider. `instructions` and the like hold for one request, but in a thread. */
function turnsLeftBy(exchange: Exchange, read: ReadRequest, inherits = false): Turn[] {
  const { text, toolCalls } = readOutput(exchange.request, exchange.response)
  const calls = toolCalls.flatMap((call) => callPart(NOWHERE, call.id, call.name, call.arguments))
  return [
    ...read.turns.filter(({ role, source }) => role !== 'system' || inherits || source.path[0] === 'input'),
    { source: NOWHERE, role: 'assistant', parts: [...textPart(text), ...calls] },
  ]
}

function turnsOfConversation(id: string, earlier: readonly Exchange[]): Turn[] {
  if (!earlier.some((each) => fillsConversation(each.request) && replyIdOf(each) === id))
    throw new NotCarried(`the conversation ${id}, whose beginning only its provider holds`)
  return earlier.flatMap((exchange) => {
    const { request, response } = exchange
    if (response.status >= 300) return []
    if (fillsConversation(request)) {
      const [, own = replyIdOf(exchange)] = CONVERSATION.exec(new URL(request.url).pathname)!
      const json = { input: (fields(request.json).items ?? []) as Json }
      return own === id
        ? readRequest({ ...request, url: new URL('/responses', request.url).href, json })!.turns
        : []
    }
    const read = readRequest(withItems(request, earlier))
    return read?.conversation === id ? turnsLeftBy(exchange, read) : []
  })
}

/** The turns before those of `read`, from the `earlier` calls. */
export function heldTurns(read: ReadRequest, earlier: readonly Exchange[]): Turn[] {
  if (read.conversation) return turnsOfConversation(read.conversation, earlier)
  if (!read.previousReply) return []
  const place = earlier.findLastIndex((each) => replyIdOf(each) === read.previousReply)
  const before = earlier.slice(0, place)
  const previous = place < 0 ? undefined : readRequest(withItems(earlier[place]!.request, before))
  if (previous === undefined)
    throw new NotCarried(`the turns up to ${read.previousReply}, which only its provider holds`)
  return [...heldTurns(previous, before), ...turnsLeftBy(earlier[place]!, previous, read.inherits)]
}
