import { elapsed } from '../base/clock.ts'
import { codeOf } from '../base/errors.ts'
import { bodyTooLarge, MOST_BODY_BYTES } from '../base/limits.ts'
import type { Call } from '../scope/call.ts'
import { decodeWhole } from '../wire/body.ts'
import type { Metadata } from '../wire/interaction.ts'
import { type Body, hasNoBody, isRedirect } from '../wire/message.ts'
import { splitStream } from '../wire/stream-events.ts'

/** All that came from the provider, not yet scrubbed. */
export interface UpstreamReply extends Pick<
  Metadata,
  'durationMs' | 'eventsAtMs' | 'cutShort' | 'networkError'
> {
  status: number
  headers: Headers
  body: Body
}

interface Chunk {
  bytes: Uint8Array
  atMs: number
}

function bodyOf(chunks: Chunk[], contentType: string, url: URL): Pick<UpstreamReply, 'body' | 'eventsAtMs'> {
  const bytes = Buffer.concat(chunks.map((chunk) => chunk.bytes))
  const stream = splitStream(bytes, contentType, url)
  if (stream === undefined) return { body: decodeWhole(bytes, contentType) }
  let [index, received] = [-1, 0]
  const eventsAtMs = stream.ends.map((end) => {
    while (received < end && index + 1 < chunks.length) received += chunks[++index]?.bytes.length ?? 0
    return chunks[index]?.atMs ?? 0
  })
  return { body: { framing: stream.framing, events: stream.events }, eventsAtMs }
}

/** The client is told of a stream's head and of a reply's end once these have resolved. */
export interface Listener {
  /** `soFar` tells how much the client has been given, unless that is all. */
  onStream(soFar: () => Metadata['leftAt']): Promise<void> | undefined
  /** It runs once, and gets nothing where the client refused to send the call, and the error for a reply that is too large. */
  onEnd(reply: UpstreamReply | Error | undefined): Promise<void> | undefined
}

/** Makes the call and hands each chunk on as it arrives. */
export async function liveReply(call: Call, listener: Listener): Promise<Response> {
  let turn: Promise<void> | undefined
  const onEnd = (reply: UpstreamReply | Error | undefined): void => void (turn = listener.onEnd(reply))
  const startedAt = elapsed()
  const sinceStart = (): number => Math.round(elapsed() - startedAt)
  let upstream: Response
  try {
    upstream = await call.send()
  } catch (error) {
    const none: UpstreamReply = { status: 0, headers: new Headers(), body: {}, durationMs: sinceStart() }
    const networkError = codeOf(error) ?? codeOf((error as Error | undefined)?.cause)
    if (call.signal?.aborted) onEnd({ ...none, cutShort: 'cancelled' })
    else onEnd(networkError === undefined ? undefined : { ...none, networkError })
    await turn
    throw error
  }
  const { status, headers } = upstream
  const chunks: Chunk[] = []
  let ended = false
  let size = 0
  function end(cut?: UpstreamReply['cutShort']): void {
    if (ended) return
    ended = true
    // A client may hang up before the end is read here, once it has a redirect's head or each promised byte.
    const hasAll = isRedirect(upstream) || String(size) === headers.get('content-length')
    const cutShort = cut === 'cancelled' && hasAll ? undefined : cut
    const body = bodyOf(chunks, headers.get('content-type') ?? '', call.url)
    onEnd({ status, headers, ...body, durationMs: sinceStart(), ...(cutShort && { cutShort }) })
  }
  if (upstream.body === null || hasNoBody(status)) {
    end()
    await turn
    return upstream
  }
  const reader = (upstream.body as ReadableStream<Uint8Array>).getReader()
  function refuse(): Error {
    const error = bodyTooLarge('reply', call.url)
    if (!ended) onEnd(error)
    ended = true
    reader.cancel().catch(() => {})
    return error
  }
  let handed = 0
  let isAsked = false
  const type = headers.get('content-type') ?? ''
  const isStream = /event-?stream|ndjson/.test(type) || /streamGenerateContent/.test(call.url.pathname)
  const head =
    isStream &&
    listener.onStream(() => {
      if (ended && handed === chunks.length) return undefined
      const events =
        handed === 0 ? 0 : (bodyOf(chunks.slice(0, handed), type, call.url).body.events?.length ?? 0)
      return { events, ...(!isAsked && events > 0 && { unasked: true }) }
    })
  // Reading runs ahead of the client, so that the times are the provider's and an unread reply is stored too.
  let failure: { error: unknown } | undefined
  let wake: (() => void) | undefined
  void (async () => {
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        if ((size += read.value.length) > MOST_BODY_BYTES) throw refuse()
        chunks.push({ bytes: read.value, atMs: sinceStart() })
        wake?.()
      }
      end()
    } catch (error) {
      failure = { error }
      end(call.signal?.aborted ? 'cancelled' : 'reset')
    }
    wake?.()
  })()
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        isAsked = true
        if (handed === chunks.length && !ended) await new Promise<void>((resolve) => (wake = resolve))
        isAsked = false
        if (turn && (handed === chunks.length || !isStream)) await turn
        call.signal?.throwIfAborted()
        const chunk = chunks[handed]
        if (chunk === undefined && failure !== undefined) throw failure.error
        if (chunk === undefined) return controller.close()
        handed++
        controller.enqueue(chunk.bytes)
      },
      cancel(reason) {
        end('cancelled')
        handed = chunks.length
        // Not awaited: where another mock has cloned the body, cancelling never settles.
        reader.cancel(reason).catch(() => {})
      },
    },
    { highWaterMark: 0 },
  )
  if (head) await head
  return new Response(body, upstream)
}
