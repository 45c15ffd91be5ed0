import { isUtf8 } from 'node:buffer'
import { fields, string } from '../../providers/fields.ts'
import { bytesOf, decodeChunks, type Format, headersOf } from './exchange.ts'

/** nock writes a request that is not UTF-8 as hex, and does not say so. */
function requestBodyOf(body: unknown): Buffer {
  const bytes = typeof body === 'string' && /^[\da-f]+$/.test(body) ? Buffer.from(body, 'hex') : undefined
  return bytes !== undefined && !isUtf8(bytes) ? bytes : bytesOf(body)
}

export const nockBack: Format = {
  name: 'nock.back',
  // It leaves an empty list for a test that made no call.
  entriesOf: (file) =>
    Array.isArray(file) && (file.length === 0 || file.some((entry) => 'scope' in fields(entry)))
      ? file
      : undefined,
  read({ scope, method = 'GET', path, body, reqheaders, status = 200, response, ...entry }) {
    const responseHeaders = headersOf(entry.rawHeaders ?? entry.headers)
    const isChunks =
      responseHeaders.has('content-encoding') &&
      Array.isArray(response) &&
      response.every((chunk) => typeof chunk === 'string')
    const isHex = isChunks || entry.responseIsBinary === true
    return {
      method,
      url: string(scope) + string(path),
      requestHeaders: headersOf(reqheaders),
      requestBody: requestBodyOf(body),
      status,
      responseHeaders,
      responseBody: isHex ? decodeChunks([response].flat(), 'hex') : bytesOf(response),
    }
  },
}
