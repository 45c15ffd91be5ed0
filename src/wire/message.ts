import type { Json } from '../base/json/json.ts'

/** How a stream is cut into events. */
export type Framing = 'sse' | 'sse-crlf' | 'ndjson' | 'json-array' | 'aws-event-stream'

/** One event of a stream: `data`, perhaps with a name, or else `raw`. Its bytes can be rebuilt exactly. */
export interface StreamEvent {
  event?: string
  data?: string
  /** The whole event with its delimiter, where `event` and `data` would not give the same bytes. */
  raw?: string
}

/** One part of a multipart form. */
export interface FormPart {
  name: string
  filename?: string
  type?: string
  text?: string
  bytes?: Uint8Array
}

/** A body in its most readable lossless form. It has one of these, or none where it is empty. */
export interface Body {
  json?: Json
  text?: string
  bytes?: Uint8Array
  form?: FormPart[]
  /** Comes with `framing`. */
  events?: StreamEvent[]
  framing?: Framing
}

/** A request as its client sent it. The body is whole and decompressed. */
export interface WireRequest {
  method: string
  url: URL
  headers: Headers
  body: Uint8Array
}

/** Header names are in lower case. */
export interface RecordedRequest extends Body {
  method: string
  url: string
  headers?: Record<string, string>
}

export interface RecordedResponse extends Body {
  status: number
  headers?: Record<string, string>
}

export function hasNoBody(status: number): boolean {
  return status === 204 || status === 205 || status === 304
}

export function reasonFor(status: number): string {
  return status === 200 ? 'OK' : (process.getBuiltinModule('node:http').STATUS_CODES[status] ?? '')
}
