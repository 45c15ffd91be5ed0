import { tryParseJson } from '../../base/json/json.ts'
import { type Fields, fields, string } from '../../providers/fields.ts'
import { bytesOf, decodeChunks, type Format, headersOf } from './exchange.ts'

/** Polly writes binary content as base64, in older versions as hex, and often as a JSON list of chunks. */
function bodyOf({ text, encoding, _isBinary }: Fields): Buffer {
  if (encoding !== 'base64' && !_isBinary) return bytesOf(text)
  const chunks = string(text).startsWith('[') ? tryParseJson(string(text)) : undefined
  return decodeChunks(Array.isArray(chunks) ? chunks : [text ?? ''], encoding === 'base64' ? 'base64' : 'hex')
}

function headersWithType(stored: unknown, { mimeType }: Fields): Headers {
  const headers = headersOf(stored)
  if (!headers.has('content-type') && string(mimeType) !== '') headers.set('content-type', string(mimeType))
  return headers
}

const startOf = (entry: unknown): number => Date.parse(string(fields(entry).startedDateTime))

export const pollyHar: Format = {
  name: 'Polly (HAR)',
  entriesOf(file) {
    const { entries } = fields(fields(file).log)
    // Polly sorts its entries by a hash, and equal requests must keep the order of their answers.
    return Array.isArray(entries) ? entries.toSorted((a, b) => startOf(a) - startOf(b) || 0) : undefined
  },
  read(entry) {
    const [request, response] = [fields(entry.request), fields(entry.response)]
    const [sent, received] = [fields(request.postData), fields(response.content)]
    return {
      method: request.method,
      url: request.url,
      requestHeaders: headersWithType(request.headers, sent),
      requestBody: bodyOf(sent),
      status: response.status,
      responseHeaders: headersWithType(response.headers, received),
      responseBody: bodyOf(received),
      recordedAt: entry.startedDateTime,
      durationMs: entry.time,
    }
  },
}
