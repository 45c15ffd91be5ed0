import { isObject, tryParseJson } from '../../base/json/json.ts'
import type { Framing } from '../message.ts'

function sseFraming(bytes: Buffer): Framing {
  return bytes[bytes.indexOf('\n') - 1] === 0x0d ? 'sse-crlf' : 'sse'
}

function isJsonLines(bytes: Buffer): boolean {
  const end = bytes.indexOf('\n')
  const another = end > 0 && bytes[end + 1] === 0x7b
  return another && isObject(tryParseJson(bytes.toString('utf8', 0, end)))
}

/** The framing of a body, or nothing where it is no stream. */
export function detectFraming(bytes: Buffer, contentType: string, url: string): Framing | undefined {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? ''
  if (type === 'application/vnd.amazon.eventstream') return 'aws-event-stream'
  if (type === 'text/event-stream') return sseFraming(bytes)
  if (/^application\/(?:x-)?(?:ndjson|jsonl|jsonlines|stream\+json)$/.test(type)) return 'ndjson'
  if (!['', 'application/json', 'text/plain'].includes(type)) return undefined

  // Servers and proxies often send a stream under a general type, or none.
  const start = bytes.toString('latin1', 0, 64)
  if (/^(?:data: ?[{[]|event: ?[\w.-]+\r?\ndata:)/.test(start)) return sseFraming(bytes)
  if (/(?::|%3A)streamGenerateContent/i.test(url) && /^\s*\[/.test(start)) return 'json-array'
  return isJsonLines(bytes) ? 'ndjson' : undefined
}
