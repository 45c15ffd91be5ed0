import type { Readable, Transform } from 'node:stream'
import type { ZlibOptions } from 'node:zlib'
import { codeOf } from '../base/errors.ts'
import { MOST_BODY_BYTES } from '../base/limits.ts'
import { hasNoBody } from '../wire/message.ts'

type Zlib = typeof import('node:zlib') & {
  createZstdDecompress?: () => Transform
  zstdDecompressSync?: (bytes: Uint8Array, options: ZlibOptions) => Buffer
}

interface Decoder {
  stream(first: Uint8Array): Transform
  whole(bytes: Uint8Array, options: ZlibOptions): Uint8Array
}

// "deflate" should have a zlib header, but some servers leave it out.
const hasZlibHeader = (bytes: Uint8Array): boolean => ((bytes[0] ?? 0) & 0x0f) === 8

function decoderFor(coding: string): Decoder | undefined {
  const zlib: Zlib = process.getBuiltinModule('node:zlib')
  const { createZstdDecompress, zstdDecompressSync } = zlib
  if (coding === 'gzip' || coding === 'x-gzip')
    return { stream: () => zlib.createGunzip(), whole: zlib.gunzipSync }
  if (coding === 'br')
    return { stream: () => zlib.createBrotliDecompress(), whole: zlib.brotliDecompressSync }
  if (coding === 'zstd' && createZstdDecompress && zstdDecompressSync) {
    return { stream: () => createZstdDecompress(), whole: zstdDecompressSync }
  }
  if (coding !== 'deflate') return undefined
  return {
    stream: (first) => (hasZlibHeader(first) ? zlib.createInflate() : zlib.createInflateRaw()),
    whole: (bytes, options) =>
      (hasZlibHeader(bytes) ? zlib.inflateSync : zlib.inflateRawSync)(bytes, options),
  }
}

/** The decoders for a message, in the order to apply them. None if any one coding is unknown. */
function decodersFor(headers: Headers): Decoder[] {
  const codings =
    headers
      .get('content-encoding')
      ?.toLowerCase()
      .match(/[\w-]+/g) ?? []
  const decoders = codings.toReversed().map(decoderFor)
  return decoders.every((decoder) => decoder !== undefined) ? decoders : []
}

export function withoutEncoding(headers: Headers): Headers {
  const plain = new Headers(headers)
  plain.delete('content-encoding')
  plain.delete('content-length')
  return plain
}

/** A request's body as it was before compression. One that cannot be decoded stays as it is. */
export function decodeRequest(headers: Headers, body: Uint8Array): { headers: Headers; body: Uint8Array } {
  const decoders = decodersFor(headers)
  if (decoders.length === 0) return { headers, body }
  try {
    const plain = decoders.reduce(
      (bytes, decoder) => decoder.whole(bytes, { maxOutputLength: MOST_BODY_BYTES }),
      body,
    )
    return { headers: withoutEncoding(headers), body: plain }
  } catch (error) {
    // Only its size matters from here on: if it is an LLM call, it is refused for that.
    return {
      headers,
      body: codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new Uint8Array(MOST_BODY_BYTES + 1) : body,
    }
  }
}

async function* decode(source: AsyncIterable<Uint8Array>, decoder: Decoder): AsyncGenerator<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]()
  const first = await chunks.next()
  if (first.done) return
  const all = async function* (): AsyncGenerator<Uint8Array> {
    yield first.value
    yield* { [Symbol.asyncIterator]: () => chunks }
  }
  // A failure on either side destroys the decoder, and so reaches whoever reads from it.
  yield* process.getBuiltinModule('node:stream').pipeline(all, decoder.stream(first.value), () => {})
}

/** A reply from one of Node's clients as a `Response` whose body is decompressed as it arrives. */
export function decodeReply(head: { status: number; headers: Headers }, body: Readable): Response {
  const { status } = head
  // Errors reach the reader through the iterator, but may come before the first read.
  body.on('error', () => {})
  if (hasNoBody(status)) {
    body.resume()
    return new Response(null, { status, headers: head.headers })
  }
  const decoders = decodersFor(head.headers)
  const chunks = decoders.reduce<AsyncIterable<Uint8Array>>(decode, body)[Symbol.asyncIterator]()
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
    cancel: () => void body.destroy(),
  })
  return new Response(stream, {
    status,
    headers: decoders.length > 0 ? withoutEncoding(head.headers) : head.headers,
  })
}
