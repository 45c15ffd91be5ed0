// vcrpy and Ruby's VCR, in YAML or JSON. The one is a port of the other, and their entries are much alike.
import { isObject } from '../../base/json/json.ts'
import { type Fields, fields } from '../../providers/fields.ts'
import { bytesOf, decodeChunks, type Exchange, type Format, headersOf } from './exchange.ts'

/** `parsed_body` comes from pydantic-ai's serialiser, and `content` from vcrpy's older support for httpx. */
function bodyOf({ body, parsed_body, content }: Fields): Buffer {
  if (!isObject(body) || Buffer.isBuffer(body)) return bytesOf(parsed_body ?? body ?? content)
  return 'base64_string' in body ? decodeChunks([body.base64_string], 'base64') : bytesOf(body.string)
}

function read(entry: Fields): Exchange {
  const [request, response] = [fields(entry.request), fields(entry.response)]
  return {
    method: request.method,
    url: request.uri,
    requestHeaders: headersOf(request.headers),
    requestBody: bodyOf(request),
    status: fields(response.status).code ?? response.status_code,
    responseHeaders: headersOf(response.headers),
    responseBody: bodyOf(response),
    recordedAt: entry.recorded_at,
  }
}

function listUnder(key: string): Format['entriesOf'] {
  return (file) => {
    const entries = fields(file)[key]
    return Array.isArray(entries) ? entries : undefined
  }
}

export const vcrpy: Format = { name: 'vcrpy', entriesOf: listUnder('interactions'), read }
export const rubyVcr: Format = { name: 'Ruby VCR', entriesOf: listUnder('http_interactions'), read }
