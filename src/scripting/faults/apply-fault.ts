import { STATUS_CODES } from 'node:http'
import { sleep } from '../../base/clock.ts'
import type { LlmhError } from '../../base/errors.ts'
import { stringifyJson } from '../../base/json/json.ts'
import { counted } from '../../base/terminal/printable.ts'
import { captureRequest } from '../../cassette/capture.ts'
import { keyOf } from '../../cassette/matching/request-key.ts'
import { errorReply } from '../../providers/error-reply.ts'
import { modelOf } from '../../providers/model.ts'
import { readOutput } from '../../providers/read-reply.ts'
import { endpointOf } from '../../providers/request-identity.ts'
import { wholeOf } from '../../providers/whole-reply.ts'
import { writeReply } from '../../providers/write-reply.ts'
import { type MadeUpAnswer, argumentsText } from '../../providers/writer.ts'
import { refuse } from '../../recording/refusals.ts'
import { plainReply, replayedReply } from '../../recording/replayed-reply.ts'
import type { Call, Next } from '../../scope/call.ts'
import { logUnstored } from '../../scope/log-call.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { scopeState } from '../../scope/scope.ts'
import { decodeBody } from '../../wire/body.ts'
import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'
import { decodeEvent } from '../../wire/stream-events.ts'
import { badFault, describeFault, type Fault } from './fault.ts'
import { connectionReset, timedOut } from './network-errors.ts'

function unfit(fault: Fault, request: RecordedRequest, why: string): LlmhError {
  return badFault(`${describeFault(fault)} does not fit ${request.method} ${endpointOf(request.url)}: ${why}`)
}

/** The start of a text, in whole characters: half of it, unless `length` is given. */
function startOf(text: string, length?: number): string {
  const characters = Array.from(text)
  return characters.slice(0, length ?? Math.floor(characters.length / 2)).join('')
}

export function statusReply(fault: Fault, request: RecordedRequest): RecordedResponse {
  const { status = 500, retryAfter, message } = fault
  const name = status === 529 ? 'Overloaded' : (STATUS_CODES[status] ?? 'Error')
  const reply = errorReply(request, status, message ?? `${name} (injected by llmh)`)
  const seconds = retryAfter ?? 0
  // Not 0 ms: Anthropic's SDK takes that for no advice, and backs off.
  const advice = {
    'retry-after-ms': String(Math.max(1, Math.round(seconds * 1000))),
    ...((status === 429 || retryAfter !== undefined) && { 'retry-after': String(Math.ceil(seconds)) }),
  }
  return { ...reply, headers: { ...reply.headers, ...advice } }
}

function answering(
  fault: Fault,
  request: RecordedRequest,
  said: Partial<MadeUpAnswer> & Pick<MadeUpAnswer, 'text' | 'finishReason'>,
): RecordedResponse {
  const reply = writeReply(request, {
    id: 'llmh_fault',
    created: 0,
    toolCalls: [],
    ...said,
    model: said.model ?? modelOf(request) ?? '',
    usage: said.usage ?? { inputTokens: 0, outputTokens: 0 },
  })
  if (reply === undefined) throw unfit(fault, request, 'llmh cannot write answers in that protocol')
  return reply
}

export function refusalReply(fault: Fault, request: RecordedRequest): RecordedResponse {
  const text = typeof fault.refusal === 'string' ? fault.refusal : "I'm sorry, but I can't help with that."
  return answering(fault, request, { text, finishReason: 'refusal' })
}

function truncated(fault: Fault, request: RecordedRequest, real: RecordedResponse): RecordedResponse {
  const output = readOutput(request, real)
  const [{ model, usage }, { text, toolCalls }] = [output, wholeOf(output)]
  const length = typeof fault.truncate === 'number' ? fault.truncate : undefined
  // Text comes first, so the limit falls inside a tool call only where there is no text.
  const [call] = text === '' ? toolCalls : []
  const whole = call === undefined ? text : argumentsText(call)
  const start = startOf(whole, length)
  if (start === whole)
    throw unfit(fault, request, `its answer has only ${counted(Array.from(whole).length, 'character')}`)
  const said = call === undefined ? { text: start } : { text, toolCalls: [{ ...call, arguments: start }] }
  return answering(fault, request, { ...said, model, usage, finishReason: 'length' })
}

function broken(fault: Fault, request: RecordedRequest, real: RecordedResponse): RecordedResponse {
  const { json, events = [], framing = 'sse', ...head } = real
  if (json !== undefined) return { ...head, text: startOf(stringifyJson(json)) }
  const decoded = events.map((event) => decodeEvent(framing, event))
  // SDKs skip a ping without parsing it.
  const places = decoded.flatMap((each, at) =>
    each?.data?.startsWith('{') && each.event !== 'ping' ? at : [],
  )
  const at = places[Math.floor(places.length / 2)]
  if (at === undefined) throw unfit(fault, request, 'its reply is not JSON')
  return { ...real, events: events.with(at, { ...decoded[at], data: startOf(decoded[at]?.data ?? '') }) }
}

function cut(fault: Fault, request: RecordedRequest, real: RecordedResponse): RecordedResponse {
  const { events, framing = 'sse' } = real
  if (events === undefined) throw unfit(fault, request, 'its reply is not a stream')
  // Comments that keep a connection alive are no events to the application.
  const ends = events.flatMap((event, at) => (decodeEvent(framing, event) ? at + 1 : []))
  const count = fault.cutAfterEvents ?? 0
  if (count >= ends.length)
    throw unfit(fault, request, `its stream has only ${counted(ends.length, 'event')}`)
  return { ...real, events: events.slice(0, ends[count - 1] ?? 0) }
}

/** The real reply, after a fault that needs one. */
export function spoiledReply(
  fault: Fault,
  request: RecordedRequest,
  real: RecordedResponse,
): RecordedResponse {
  if (fault.brokenJson) return broken(fault, request, real)
  return (fault.truncate === undefined ? cut : truncated)(fault, request, real)
}

/** A fault that spoils a real reply replays or records that reply whole. It waits here for the next equal request. */
const keptReplies = scopeState('kept-replies', () => new Map<string, Promise<RecordedResponse>>())

function send(
  call: Call,
  request: RecordedRequest,
  response: RecordedResponse,
  isCut = false,
): Response | Promise<Response> {
  logUnstored(call, 'fault', { request, response })
  if (!isCut) return plainReply(response, call.signal)
  const metadata = { recordedAt: '', durationMs: 0, cutShort: 'reset' } as const
  return replayedReply(
    { request, response, metadata },
    { pace: 0, signal: call.signal, onOverrun: connectionReset },
  )
}

async function realReply(call: Call, next: Next): Promise<RecordedResponse> {
  const { response, logged } = (await next(call))!
  const reply = await response
  const bytes = new Uint8Array(await reply.arrayBuffer())
  if (logged !== undefined) {
    logged.replacedBy = 'fault'
    parentLinkOf(call.scope)?.server?.show(logged)
  }
  const headers = [...reply.headers].filter(([name]) => !/^content-(?:length|encoding)$/.test(name))
  const body = decodeBody(bytes, reply.headers.get('content-type') ?? '', call.url)
  return { status: reply.status, headers: Object.fromEntries(headers), ...body }
}

async function breakConnection({ reset, timeout }: Fault, signal: AbortSignal | undefined): Promise<void> {
  if (reset) throw connectionReset()
  if (timeout === undefined) return
  if (timeout !== true) await sleep(timeout, signal)
  signal?.throwIfAborted()
  throw timedOut()
}

/** The reply to a call with a fault, or to the retry of one. `undefined` where it is neither. */
export async function applyFault(
  call: Call,
  fault: Fault | undefined,
  next: Next,
): Promise<Response | undefined> {
  const { scope } = call
  const kept = keptReplies.of(scope)
  if (fault === undefined && kept.size === 0) return undefined
  call.signal?.throwIfAborted()
  if (fault !== undefined) await breakConnection(fault, call.signal)
  const request = captureRequest(call, scope.settings)
  if (fault?.status !== undefined) return send(call, request, statusReply(fault, request))
  const key = keyOf(request, scope.settings)
  let real = kept.get(key)
  if (fault === undefined) {
    kept.delete(key)
    return real && send(call, request, await real)
  }
  if (fault.refusal === undefined && real === undefined) {
    kept.set(key, (real = realReply(call, next)))
    real.catch(() => kept.delete(key))
  }
  const whole = fault.refusal === undefined ? await real : undefined
  // An error, or a miss, has nothing to spoil and must be seen as it is.
  if (whole !== undefined && whole.status >= 300) {
    kept.delete(key)
    return send(call, request, whole)
  }
  try {
    const reply = whole === undefined ? refusalReply(fault, request) : spoiledReply(fault, request, whole)
    return send(call, request, reply, fault.cutAfterEvents !== undefined)
  } catch (error) {
    return refuse(scope, request, error)
  }
}
