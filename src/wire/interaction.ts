import type { Json } from '../base/json/json.ts'
import type { Body, RecordedRequest, RecordedResponse } from './message.ts'

/** Why a reply is not whole: the client stopped it, the connection broke, or the stream just ended early. */
export const CUTS = ['cancelled', 'reset', 'unfinished'] as const

/** What a path in a request was on its machine: the project, the temp folder, or a name from `mkdtemp`. */
export const PATH_ROLES = ['root', 'temp', 'mkdtemp'] as const
export type PathRole = (typeof PATH_ROLES)[number]

/** What kind of tool a call went to: one of `recordTool`, one of `services`, or an MCP server. */
export const TOOL_KINDS = ['function', 'http', 'mcp'] as const
export type ToolKind = (typeof TOOL_KINDS)[number]

export interface Metadata {
  /** The call went to a tool, and its URL is `tool://NAME/…`. Absent in an LLM call. */
  tool?: ToolKind
  /** ISO 8601. */
  recordedAt: string
  durationMs: number
  /** When each event of a stream arrived, from the start of the call. */
  eventsAtMs?: number[]
  cutShort?: (typeof CUTS)[number]
  /** Only in a test whose calls overlapped: the place of the reply's end among all, after that of its head if it streams. */
  order?: number[]
  /** The test ended when the client had been given so many events. It had not asked for the next if `unasked` is set. */
  leftAt?: { events: number; unasked?: boolean }
  /** By mark: the shape of a credential that this reply brought, or the header and the claims of a JSON Web Token. */
  standIns?: Record<string, string | { header: Json; claims: Json; signature: string }>
  /** A service's `set-cookie` headers, each with a mark or a shape for its value. */
  cookies?: string[]
  /** The system's code for why no connection came about, such as `ECONNREFUSED`. */
  networkError?: string
  /** How often the SDK tried before it gave the application this error. */
  attempts?: number
  /** The call began after its test had ended. */
  late?: boolean
  /** A later `withCassette` of the same name made the call, so no one use makes all the calls of this file. */
  shared?: boolean
  /** In a named cassette, the test that made the call: `a.test.js.d/greets`. Each test file keeps its own calls. */
  usedBy?: string
  /** What "now" was, in the local offset: from the start of the run to the call. Only where the request holds it. */
  now?: [from: string, to: string]
  /** The UUIDs in the request that the run made up. */
  uuids?: string[]
  /** The paths in the request that belong to the machine or the run. */
  paths?: Record<string, PathRole>
  /** The address at which the equal calls before this one were recorded, where the server has moved since. */
  server?: string
  /** The edition of the matching rules that the call was stored for. Absent in the first, which kept fewer headers. */
  rules?: number
  /** For an import, which has no `rules`: the edition by which its credentials were hidden. */
  hiding?: number
  /** How many of the request's marks stand for a credential that may vary, and not for what a scrubber replaced. */
  credentials?: number
  /** How many stand for a credential that an earlier reply brought, and that is never absent. */
  returned?: number
  /** The mark of the token with which a service's request logged in, where an earlier reply had brought it. */
  login?: string
  /** A metric made the call, as a judge does. Absent in what llmh 0.1.0 recorded. */
  metric?: boolean
  /** `llmh amend` changed the request, so the reply was given to another. */
  amended?: boolean
  /** In a data set, the case and repeat that made the call: `peru #2`. */
  run?: string
}

/** One request and its reply. Status 0 means that no reply began: the client gave up, or the network failed. */
export interface Interaction {
  request: RecordedRequest
  response: RecordedResponse
  metadata: Metadata
}

// A call as JSON, for a journal.

type Part = Partial<Pick<Body, 'bytes' | 'form'>>

/** Bytes are the one part of a request or a reply that JSON cannot hold. */
function mapBytes<Given extends Part>(part: Given, change: (bytes: never) => unknown): Given {
  if (part.bytes !== undefined) return { ...part, bytes: change(part.bytes as never) }
  return part.form === undefined ? part : { ...part, form: part.form.map((each) => mapBytes(each, change)) }
}

export const packBody = <Given extends Part>(part: Given): Given =>
  mapBytes(part, (bytes: Uint8Array) => Buffer.from(bytes).toString('base64'))

export const unpackBody = <Given extends Part>(part: Given): Given =>
  mapBytes(part, (text: string) => Buffer.from(text, 'base64'))

export function packCall({ request, response, metadata }: Interaction): Interaction {
  return { request: packBody(request), response: packBody(response), metadata }
}

export function unpackCall({ request, response, metadata }: Interaction): Interaction {
  return { request: unpackBody(request), response: unpackBody(response), metadata }
}
