import type { MatchRules } from '../../config/rules.ts'
import { omitPath } from '../../base/json/json-path.ts'
import { canonicalJsonWith, mapStrings, type Json, type JsonObject } from '../../base/json/json.ts'
import type { FormPart, RecordedRequest } from '../../wire/message.ts'
import { rememberLast } from '../../base/remember-last.ts'
import { sha256 } from '../../base/sha256.ts'
import { endpointOf } from '../../providers/request-identity.ts'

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

function bodyOf({ json, text, bytes, form }: RecordedRequest): JsonObject {
  if (json !== undefined) return { body: json }
  if (form !== undefined) return { body: byName(form.map((part) => [part.name, formValue(part)])) }
  if (bytes !== undefined) return { bytes: fingerprint(bytes) }
  return text === undefined ? {} : { text }
}

const targetOf = rememberLast((href) => {
  const url = new URL(href)
  return { endpoint: endpointOf(url), query: byName(url.searchParams) }
})

/** All of a request that decides its answer, less what the user chose to ignore. */
export function identityOf(request: RecordedRequest, rules: MatchRules): JsonObject {
  const { endpoint, query } = targetOf(request.url)
  const identity: JsonObject = {
    method: request.method,
    endpoint,
    query,
    headers: request.headers ?? {},
    ...bodyOf(request),
  }
  for (const steps of rules.ignoreFields) {
    if (identity.body !== undefined) identity.body = omitPath(identity.body, steps)
  }
  if (rules.ignorePatterns.length === 0) return identity
  return mapStrings(identity, (text) =>
    rules.ignorePatterns.reduce((rest, pattern) => rest.replace(pattern, '<ignored>'), text),
  ) as JsonObject
}

const LARGE_TEXT = 24_000

// Each turn of a conversation sends its image again. It holds no date or id, so its digest says as much.
const quoteLarge = rememberLast((text) =>
  /[^A-Za-z\d+/=]/.test(text.replace(/^data:[\w/+.-]+;base64,/, ''))
    ? JSON.stringify(text)
    : `<${sha256(text)}>`,
)

function quote(text: string): string {
  return text.length < LARGE_TEXT ? JSON.stringify(text) : quoteLarge(text)
}

/** Equal for requests that match exactly. It is never stored, so the rules can change under a cassette. */
export function keyOf(request: RecordedRequest, rules: MatchRules): string {
  return canonicalJsonWith(identityOf(request, rules), quote)
}
