import { isUtf8 } from 'node:buffer'
import * as zlib from 'node:zlib'
import { codeOf } from '../../base/errors.ts'
import { LIMITS, MOST_BODY_BYTES } from '../../base/limits.ts'

type Decompress = (bytes: Buffer, options: zlib.ZlibOptions) => Buffer

const DECOMPRESSORS = new Map<string, Decompress | undefined>([
  ['gzip', zlib.gunzipSync],
  ['x-gzip', zlib.gunzipSync],
  [
    'deflate',
    (bytes, options) => (bytes[0] === 0x78 ? zlib.inflateSync : zlib.inflateRawSync)(bytes, options),
  ],
  ['br', zlib.brotliDecompressSync],
  ['zstd', (zlib as { zstdDecompressSync?: Decompress }).zstdDecompressSync],
])

/** Recorders often store the decoded body and leave `content-encoding` in place, so the bytes decide. */
export function decompressed(body: Buffer, headers: Headers): Buffer {
  const isGzip = body[0] === 0x1f && body[1] === 0x8b && !/gzip|octet/.test(headers.get('content-type') ?? '')
  const encoding = isGzip ? 'gzip' : (headers.get('content-encoding') ?? '').trim().toLowerCase()
  if (!DECOMPRESSORS.has(encoding) || isUtf8(body)) return body
  const decompress = DECOMPRESSORS.get(encoding)
  if (decompress === undefined)
    throw new Error('its body is compressed with zstd, which needs Node 22.15 or later')
  try {
    return decompress(body, { maxOutputLength: MOST_BODY_BYTES })
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE')
      throw new Error(`its body is larger than ${LIMITS.bodyMegabytes} MB`)
    if (/^(?:audio|image|video)\//.test(headers.get('content-type') ?? '')) return body
    throw new Error(`its body is not valid ${encoding}`)
  }
}
