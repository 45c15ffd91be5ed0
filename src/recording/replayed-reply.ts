import { elapsed, sleep } from '../base/clock.ts'
import { isRetryable } from '../cassette/reply.ts'
import { encodeBody } from '../wire/body.ts'
import type { Interaction } from '../wire/interaction.ts'
import { hasNoBody, isRedirect, reasonFor, type RecordedResponse } from '../wire/message.ts'
import { encodeEvent } from '../wire/stream-events.ts'

export interface Playback {
  pace: number
  signal?: AbortSignal | undefined
  /** The SDK is polling, and waits for as long as each reply says. */
  isPolling?: boolean
  /** The client still waits where the recorded one gave up. Gives the error for it. */
  onOverrun: () => Error
  /** Each is awaited before the client is given a reply's head, and a stream's end. */
  beforeHead?: () => Promise<void>
  beforeEnd?: () => Promise<void>
  /** The client has all of the reply, or wants no more. */
  onEnd?: () => void
  /** Fires when the test's own code is through. */
  testEnd?: AbortSignal
  /** The `set-cookie` headers. */
  cookies?: string[]
}

// How much longer than in the recording a client may take to give up.
const GRACE_MS = 2000
// A turn through the stream's machinery costs more than an event does.
const EVENTS_AT_ONCE = 256

/** A cassette keeps no reason phrase, and some SDKs put it in their errors. */
function headOf({ status, headers }: RecordedResponse, cookies?: string[]): ResponseInit {
  const all = cookies && [...Object.entries(headers ?? {}), ...cookies.map((each) => ['set-cookie', each])]
  return { status, statusText: reasonFor(status), headers: all ?? headers }
}

/** A reply that is there at once. As with `fetch`, an abort takes away a body that has not been read. */
export function plainReply(response: RecordedResponse, signal?: AbortSignal, cookies?: string[]): Response {
  if (hasNoBody(response.status)) return new Response(null, headOf(response, cookies))
  function pull(controller: ReadableStreamDefaultController<Uint8Array>): void {
    signal?.throwIfAborted()
    const bytes = encodeBody(response)
    if (bytes.length > 0) controller.enqueue(new Uint8Array(bytes))
    controller.close()
  }
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), headOf(response, cookies))
}

function withoutWait(call: Interaction, { isPolling }: Playback): RecordedResponse {
  const { status, headers = {} } = call.response
  if (isPolling && !isRetryable(call))
    return { ...call.response, headers: { ...headers, 'openai-poll-after-ms': '1' } }
  // A long-running operation says when to ask again in the same way as an error does.
  const isRunning = (status === 202 || call.request.method === 'GET') && 'retry-after' in headers
  if (!isRetryable(call) && !isRunning) return call.response
  // Not 0: Anthropic's SDK takes that for no advice, and backs off.
  const advice = { 'retry-after-ms': '1', ...('retry-after' in headers && { 'retry-after': '0' }) }
  return { ...call.response, headers: { ...headers, ...advice } }
}

async function awaitGivingUp(
  { metadata }: Interaction,
  signal: AbortSignal | undefined,
  playback: Playback,
): Promise<void> {
  await sleep(metadata.durationMs + GRACE_MS, signal)
  if (!signal?.aborted) throw playback.onOverrun()
}

function eventByEvent(call: Interaction, playback: Playback, startedAt: number): ReadableStream<Uint8Array> {
  const { response, metadata } = call
  const { events, framing = 'sse' } = response
  const { pace, signal } = playback
  const count = events?.length ?? 1
  const cancelled = new AbortController()
  const stopped = (): AbortSignal => (signal ? AbortSignal.any([signal, cancelled.signal]) : cancelled.signal)
  let next = 0
  let onAbort = (): void => {}
  // A client may abort a stream that it is not reading.
  if (playback.onEnd !== undefined) signal?.addEventListener('abort', playback.onEnd, { once: true })
  const { leftAt } = metadata
  // The last event that such a client was given may have come after it had stopped listening.
  const pauses =
    leftAt === undefined ? [] : leftAt.unasked ? [leftAt.events - 1, leftAt.events] : [leftAt.events]
  /** Where the recorded client stopped reading, this one must get no more, unless it plainly goes on waiting. */
  function pause(): Promise<void> {
    const until =
      next === leftAt?.events ? metadata.durationMs + GRACE_MS : (metadata.eventsAtMs?.[next] ?? 0)
    return sleep(startedAt + until - elapsed(), AbortSignal.any([stopped(), playback.testEnd ?? []].flat()))
  }
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    signal?.removeEventListener('abort', onAbort)
    if (pace > 0)
      await sleep(
        startedAt + (metadata.eventsAtMs?.[next] ?? metadata.durationMs) * pace - elapsed(),
        stopped(),
      )
    if (pauses.includes(next)) await pause()
    if (next === count && metadata.cutShort === 'cancelled') await awaitGivingUp(call, stopped(), playback)
    if (cancelled.signal.aborted) return
    signal?.throwIfAborted()
    if (next < count) {
      // Each event is still a chunk of its own, and an abort takes away those that were not read.
      signal?.addEventListener('abort', (onAbort = () => controller.error(signal.reason)))
      const end = Math.min(count, next + (pace > 0 ? 1 : EVENTS_AT_ONCE), ...pauses.filter((at) => at > next))
      for (; next < end; next++) {
        const event = events?.[next]
        controller.enqueue(event === undefined ? encodeBody(response) : encodeEvent(framing, event))
      }
      return
    }
    await playback.beforeEnd?.()
    if (cancelled.signal.aborted) return
    playback.onEnd?.()
    if (metadata.cutShort === 'reset')
      throw new TypeError('terminated', { cause: new Error('other side closed') })
    controller.close()
  }
  function cancel(): void {
    signal?.removeEventListener('abort', onAbort)
    cancelled.abort()
    playback.onEnd?.()
  }
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 })
}

/** What Node's `fetch` rejects with. SDKs tell a timeout from a broken connection by the code and the words. */
function connectionError(code: string, url: string): TypeError {
  const syscall = /^(?:ENOTFOUND|EAI_)/.test(code) ? 'getaddrinfo' : 'connect'
  const detail = /TIME(?:D)?OUT/.test(code) ? 'timed out' : new URL(url).host
  return new TypeError('fetch failed', {
    cause: Object.assign(new Error(`${syscall} ${code} ${detail}`), { code, syscall }),
  })
}

/** A recorded reply as its client first met it, down to where it was cut short. */
export async function replayedReply(call: Interaction, playback: Playback): Promise<Response> {
  const { pace, signal, cookies } = playback
  const { eventsAtMs, durationMs, cutShort, networkError } = call.metadata
  const startedAt = elapsed()
  let isStream = false
  try {
    if (call.response.status === 0 && networkError === undefined) await awaitGivingUp(call, signal, playback)
    else if (pace > 0 && networkError === undefined)
      await sleep((eventsAtMs?.[0] ?? durationMs) * pace, signal)
    if (playback.beforeHead !== undefined && !signal?.aborted) await playback.beforeHead()
    if (networkError !== undefined) throw connectionError(networkError, call.request.url)
    signal?.throwIfAborted()
    const response = withoutWait(call, playback)
    // A client that follows a redirect may have hung up on its body.
    const isWhole = cutShort === undefined || isRedirect(response)
    if ((response.events === undefined && isWhole) || hasNoBody(response.status))
      return plainReply(response, signal, cookies)
    isStream = true
    return new Response(eventByEvent(call, playback, startedAt), headOf(response, cookies))
  } finally {
    if (!isStream) playback.onEnd?.()
  }
}
