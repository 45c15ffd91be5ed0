import { omitPath } from '../../base/json/json-path.ts'
import {
  canonicalJsonWith,
  isJsonObject,
  type Json,
  type JsonObject,
  mapStrings,
} from '../../base/json/json.ts'
import { rememberLast } from '../../base/memo.ts'
import { sha256 } from '../../base/sha256.ts'
import type { MatchRules } from '../../config/config.ts'
import { endpointOf } from '../../providers/request-identity.ts'
import { type FormPart, isToolUrl, type RecordedRequest } from '../../wire/message.ts'
import { isArgumentKey } from '../tool-traffic.ts'
import { withoutAgentNotes } from './agent-notes.ts'

function fingerprint(bytes: Uint8Array): string {
  return `<${bytes.length} bytes, sha256 ${sha256(bytes)}>`
}

function byName(members: Iterable<[string, Json]>): JsonObject {
  const groups = new Map<string, Json[]>()
  for (const [name, value] of members) if (!groups.get(name)?.push(value)) groups.set(name, [value])
  return Object.fromEntries(
    [...groups].map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? null)]),
  )
}

function formValue({ filename, type, text = '', bytes }: FormPart): Json {
  const content = bytes === undefined ? text : fingerprint(bytes)
  return filename === undefined ? content : { filename, type: type ?? null, content }
}

/** The AI SDK repeats its headers in the body that it sends to a gateway, its own version among them. */
function withoutSdkVersion(json: Json): Json {
  if (!isJsonObject(json) || !isJsonObject(json.headers)) return json
  const { headers, ...rest } = json
  const others = Object.entries(headers).filter(([name]) => name.toLowerCase() !== 'user-agent')
  return others.length === 0 ? rest : { ...rest, headers: Object.fromEntries(others) }
}

function bodyOf(request: RecordedRequest): JsonObject {
  const { json, text, bytes, form } = request
  if (json !== undefined) return { body: withoutAgentNotes(withoutSdkVersion(json)) }
  if (form !== undefined) return { body: byName(form.map((part) => [part.name, formValue(part)])) }
  if (bytes !== undefined) return { bytes: fingerprint(bytes) }
  return text === undefined ? {} : { text }
}

const omitPaths = (body: Json, paths: string[][]): Json => paths.reduce(omitPath, body)

/** A path begins at any of a function's arguments. A first argument that is left alone needs no key. */
function omitInArguments(body: Json, paths: string[][]): Json {
  const keys = isJsonObject(body) ? Object.keys(body).filter(isArgumentKey) : []
  const rest = omitPaths(body, [...paths, ...keys.flatMap((key) => paths.map((steps) => [key, ...steps]))])
  const isAlone = isJsonObject(rest) && Object.keys(rest).join() === '$argument1'
  return isAlone ? (rest.$argument1 as Json) : rest
}

export const targetOf = rememberLast((href) => {
  const url = new URL(href)
  const { host, hostname, pathname: path } = url
  return {
    host,
    hostname,
    path,
    endpoint: isToolUrl(href) ? path : endpointOf(url),
    query: byName(url.searchParams),
  }
})

/** All of a request that decides its answer, less what the user chose to ignore. */
export function identityOf(request: RecordedRequest, rules: MatchRules): JsonObject {
  const { host, path, endpoint, query } = targetOf(request.url)
  const identity: JsonObject = {
    method: request.method,
    endpoint,
    ...(isToolUrl(request.url) && { tool: host }),
    ...(request.within !== undefined && { within: request.within }),
    ...(rules.matchUrl?.includes('host') && { host }),
    ...(rules.matchUrl?.includes('prefix') && { path }),
    query,
    headers: request.headers ?? {},
    ...bodyOf(request),
  }
  if (identity.body !== undefined) {
    const omit = request.method === 'CALL' ? omitInArguments : omitPaths
    identity.body = omit(identity.body, rules.ignoreFields)
  }
  if (rules.ignorePatterns.length === 0) return identity
  return mapStrings(identity, (text) =>
    rules.ignorePatterns.reduce((rest, pattern) => rest.replace(pattern, '<ignored>'), text),
  ) as JsonObject
}

const LARGE_TEXT = 24_000

const isBase64 = rememberLast((text) => !/[^A-Za-z\d+/=]/.test(text.replace(/^data:[\w/+.-]+;base64,/, '')))

/** An image or a sound, which each turn of a conversation sends again. It holds no date, id or path. */
export function isMedia(text: string): boolean {
  return text.length >= LARGE_TEXT && isBase64(text)
}

const digestOf = rememberLast(sha256)

/** One text for values that are equal but for key order. */
function textOf(value: Json): string {
  return canonicalJsonWith(value, (text) => (isMedia(text) ? `<${digestOf(text)}>` : JSON.stringify(text)))
}

// V8 hashes a text of over 16,383 characters by its length alone, and a key may be kept for long.
const LONGEST_KEY = 1000

/** The same, but never long. */
export function shortTextOf(value: Json): string {
  const text = textOf(value)
  return text.length > LONGEST_KEY ? sha256(text) : text
}

/** A short text that is equal for a request and its repeat. It is never stored, so the rules can change under a cassette. */
export function keyOf(request: RecordedRequest, rules: MatchRules): string {
  return shortTextOf(identityOf(request, rules))
}
