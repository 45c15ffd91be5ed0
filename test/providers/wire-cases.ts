// Real provider traffic from the reference data.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { decodeBody, decodeWhole } from '../../src/wire/body.ts'
import { referenceData } from '../support/reference-data.ts'

export const bytesOf = ({ body, bodyBase64 }) =>
  bodyBase64 === undefined ? Buffer.from(body) : Buffer.from(bodyBase64, 'base64')

export function wireCases() {
  const folder = join(referenceData, 'wire')
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.json'))
    .map((file) => ({
      name: file.slice(0, -5).replaceAll('\\', '/'),
      exchanges: JSON.parse(readFileSync(join(folder, file), 'utf8')).exchanges,
    }))
}

/** An exchange in the form that a cassette holds. */
export function asRecorded({ request, response }) {
  const { status, headers } = response
  return {
    request: {
      method: request.method,
      url: request.url,
      ...decodeWhole(bytesOf(request), 'application/json'),
    },
    response: {
      status,
      headers,
      ...decodeBody(bytesOf(response), headers['content-type'] ?? '', new URL(request.url)),
    },
  }
}
