import { isObject, tryParseJson } from '../../base/json/json.ts'
import { cutFrames, decodeFrame, encodeFrame } from './aws-frame.ts'
import type { Codec } from './codec.ts'

function headersOf(event: string): Record<string, string> {
  const spelledOut = event.startsWith('{') ? tryParseJson(event) : undefined
  if (isObject(spelledOut)) {
    return Object.fromEntries(Object.entries(spelledOut).map(([name, value]) => [name, textOf(value)]))
  }
  const kind = event.endsWith('Exception') ? 'exception' : 'event'
  return { [`:${kind}-type`]: event, ':content-type': 'application/json', ':message-type': kind }
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

/** The type of the frame that `event` stands for. A frame without one reports an error. */
export function awsEventType(event = ''): string {
  const headers = headersOf(event)
  return headers[':event-type'] ?? headers[':exception-type'] ?? 'unknownException'
}

// InvokeModel wraps the model's JSON in base64. It is stored unwrapped, for reviewers and for redaction.
const WRAPPED = /^(\{\s*(?:"p":\s*"\w*",\s*)?"bytes":\s*)"([\w+/=]+)"((?:,\s*"p":\s*"\w*")?\s*\})$/
const UNWRAPPED = /^(\{\s*(?:"p":\s*"\w*",\s*)?"bytes":\s*)(\{.*\})((?:,\s*"p":\s*"\w*")?\s*\})$/s

function wrap(data: string): string {
  const [, before, json, after] = UNWRAPPED.exec(data) ?? []
  return json === undefined ? data : `${before}"${Buffer.from(json).toString('base64')}"${after}`
}

function unwrap(payload: string): string {
  const [, before, base64, after] = WRAPPED.exec(payload) ?? []
  if (base64 === undefined) return payload
  const data = `${before}${Buffer.from(base64, 'base64').toString()}${after}`
  return wrap(data) === payload ? data : payload
}

/** Bedrock's binary frames. `event` is the frame's type, or all its headers as JSON where they are unusual. */
export const awsEventStream: Codec = {
  raw: 'base64',
  cut: cutFrames,
  decode(piece) {
    const frame = decodeFrame(piece)
    if (frame === undefined) return undefined
    const headers = JSON.stringify(frame.headers)
    const type = awsEventType(headers)
    const event = JSON.stringify(headersOf(type)) === headers ? type : headers
    return { event, data: unwrap(frame.payload.toString()) }
  },
  encode: (data, event = 'chunk') =>
    encodeFrame({ headers: headersOf(event), payload: Buffer.from(wrap(data)) }),
}
