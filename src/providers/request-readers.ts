import { isObject } from '../base/json/json.ts'
import type { RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { at, type Fields, fields, type Located, objects, string } from './fields.ts'
import { holdsNoAnswer } from './no-output.ts'
import type { InputMessage } from './output.ts'
import { REQUEST_READERS } from './protocols.ts'
import { registeredProviderOf } from './registry.ts'
import { toolCallOf } from './reply-reader.ts'
import { endpointOf } from './request-identity.ts'
import {
  type OfferedTool,
  type Part,
  type RequestReader,
  type RequestReading,
  type Turn,
  turnAt,
} from './request-reader.ts'
import { payloadsOf } from './stream-payloads.ts'

const QUESTION_KEYS = ['prompt', 'input', 'question', 'query', 'message', 'text']

/** For a registered API in no known format: a text under one of the usual names is the question. */
function plainReader(provider: string, body: Fields): RequestReader {
  const key = QUESTION_KEYS.find((each) => typeof body[each] === 'string')
  return {
    provider,
    promptFields: key === undefined ? [] : [key],
    read: (located) => ({ turns: key === undefined ? [] : turnAt(at(located, key), 'user') }),
  }
}

/** Assistants, stored prompts and caches have conversations in their bodies, and ask for no answer. */
const STORES = /^\/(?:threads|assistants|conversations|cachedContents|evals|fine_tuning)\b/

/** The path decides where it can. Clouds and gateways serve any maker's format under one path. */
function readerOf(request: RecordedRequest, body: Fields): RequestReader | undefined {
  const url = new URL(request.url)
  const own = registeredProviderOf(url)
  const path = url.pathname.replace(/\/$/, '').replace(/%3A/gi, ':')
  const byPath = REQUEST_READERS.find((reader) => reader.path?.test(path))
  const byShape = (): RequestReader | undefined => REQUEST_READERS.find((reader) => reader.fits?.(body, path))
  const endpoint = endpointOf(url)
  if (byPath === undefined && (holdsNoAnswer(endpoint) || STORES.test(endpoint))) return undefined
  if (own === undefined) return byPath ?? byShape()
  // A registered API may have a familiar path and a format of its own.
  const isKnown = byPath?.read({ value: body, path: [] }).turns.length
  return (isKnown ? byPath : byShape()) ?? plainReader(own.name, body)
}

/** The fields of a JSON object or of a form. A form's file stands as an object with its name. */
function bodyOf({ json, form }: RecordedRequest): Fields | undefined {
  if (form === undefined) return isObject(json) ? json : undefined
  return Object.fromEntries(
    form.map(({ name, filename, text }) => [name, filename === undefined ? text : { filename }]),
  )
}

export interface ReadRequest extends RequestReading {
  reader: RequestReader
  body: Fields
}

/** A request in its protocol's own divisions. Nothing where it puts no question to a model. */
export function readRequest(request: RecordedRequest): ReadRequest | undefined {
  const body = bodyOf(request)
  const reader = body && readerOf(request, body)
  return reader && { reader, body, ...reader.read({ value: body, path: [] }) }
}

/** A message with the pieces of the request that it was made from. */
export interface SourcedMessage {
  role: InputMessage['role']
  sources: Located[]
  parts: Part[]
  /** What a tool's result answers. Either may be empty. */
  call?: { id: string; name: string }
}

const textsIn = (parts: Part[]): string[] =>
  parts.flatMap((part) => (part.kind === 'text' && part.text) || [])

/** Each result becomes a message of its own, and what is left of its turn follows or precedes it. */
function splitTurn(source: Located, role: 'user' | 'assistant', parts: Part[]): SourcedMessage[] {
  const own: SourcedMessage = { role, sources: [source], parts: [] }
  const messages: SourcedMessage[] = []
  for (const part of parts) {
    if (part.kind === 'result') {
      messages.push({ role: 'tool', sources: [part.source], parts: part.parts, call: part })
    } else if (part.kind !== 'other' && own.parts.push(part) === 1) messages.push(own)
  }
  // A turn of results alone goes by the name of its first.
  if (own.parts.length === 0) messages[0]?.sources.push(source)
  return messages.length === 0 ? [own] : messages
}

/** The turns of any protocol, divided into messages in one way. */
export function messagesIn(turns: Turn[]): SourcedMessage[] {
  const messages: SourcedMessage[] = []
  for (const { source, role, parts, continues } of turns) {
    if (role === 'system' || role === 'other') continue
    const last = messages.at(-1)
    if (continues && last?.role === 'assistant') {
      last.sources.push(source)
      last.parts.push(...parts)
    } else messages.push(...splitTurn(source, role, parts))
  }
  return messages
}

export function systemIn(turns: Turn[]): string {
  return turns.flatMap(({ role, parts }) => (role === 'system' ? textsIn(parts) : [])).join('\n\n')
}

/** Leaves out what the message does not have, so that equal messages are deeply equal. */
export function inputMessageOf({ role, parts, call }: SourcedMessage): InputMessage {
  const toolCalls = parts.flatMap((part) => (part.kind === 'call' ? toolCallOf(part) : []))
  const media = parts.flatMap((part) => (part.kind === 'media' ? { type: part.type } : []))
  return {
    role,
    // A model's blocks run on, as in `Output.text`: citations cut its sentences into several.
    text: textsIn(parts).join(role === 'assistant' ? '' : '\n'),
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(call?.id && { toolCallId: call.id }),
    ...(media.length > 0 && { media }),
  }
}

// A provider may hold a conversation. A request then names the reply that it continues, and sends only what is new.

export interface Exchange {
  request: RecordedRequest
  response: RecordedResponse
}

// Each call of a thread asks about all the earlier ones.
const replyIds = new WeakMap<RecordedResponse, string | undefined>()

export function replyIdOf({ request, response }: Exchange): string | undefined {
  if (replyIds.has(response)) return replyIds.get(response)
  const events = objects(payloadsOf(request, response)?.values)
  const replies = [response.json, ...events.map((each) => each.response ?? each.interaction ?? each.message)]
  const id = replies.map((reply) => string(fields(reply).id)).find(Boolean)
  replyIds.set(response, id)
  return id
}

/** The requests of a thread from its first to `read`, as far as they are among the `earlier` calls. */
function threadOf(read: ReadRequest, earlier: () => Exchange[]): ReadRequest[] {
  const thread = [read]
  for (const exchange of read.inherits ? earlier().toReversed() : []) {
    const { inherits, previousReply } = thread[0]!
    if (!inherits) break
    const previous = replyIdOf(exchange) === previousReply ? readRequest(exchange.request) : undefined
    if (previous !== undefined) thread.unshift(previous)
  }
  return thread
}

/** The turns that may be system messages and the tools on offer, with those that the request's thread holds. */
export function headOf(
  read: ReadRequest,
  earlier: () => Exchange[],
): { turns: Turn[]; tools: OfferedTool[] } {
  const thread = threadOf(read, earlier)
  let tools = thread.findLast((each) => each.tools?.length)?.tools ?? []
  const withdrawn = new Set<string>()
  for (const { name, isOffered, tool } of thread.flatMap(({ toolChanges = [] }) => toolChanges)) {
    if (tool !== undefined) tools = [...tools.filter((each) => each.name !== name), tool]
    if (isOffered) withdrawn.delete(name)
    else withdrawn.add(name)
  }
  return {
    turns: thread.flatMap(({ turns }) => turns),
    tools: tools.filter(({ name }) => !withdrawn.has(name)),
  }
}
