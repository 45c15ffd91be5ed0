import { sharedState } from '../base/shared-state.ts'
import { variables } from '../base/variables.ts'

export const REDACTED = '[REDACTED]'

// Not inside a word or base64 data. `\n` may be an escape in JSON that a string holds.
const START = String.raw`(?:(?<![\w+-])|(?<=\\[nrt]))`
const KEY_SHAPES = new RegExp(
  `${START}(?:${[
    String.raw`sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|(?=[\w-]*\d)[\w-]{20,}|[A-Za-z\d]{20,}[\w-]*)`,
    // A provider's error quotes a wrong key with only its middle masked.
    String.raw`sk-[\w-]{0,20}\*{3,}[\w-]*`,
    String.raw`(?:gsk_|xai-|pplx-|hf_|vck_|gh[opsu]_)[A-Za-z\d]{30,}`,
    String.raw`(?<!/)(?:AIza[\w-]{35}|A[KS]IA[A-Z\d]{16})(?![\w+])`,
    String.raw`ek_[a-f\d]{30,}`,
    String.raw`ya29\.[\w.-]{20,}`,
  ].join('|')})`,
  'g',
)
const BEARER = /\bbearer\s{1,8}[\w.~+/-]{20,}=*/gi

const SECRET_HEADER =
  /auth(?:orization)?$|key$|token$|secret|password|^cookie$|^openai-(?:organization|project)$/
const SECRET_PARAMETER =
  /^(?:(?:api[-_]?|subscription-)?key|(?:access[-_]?|auth[-_]?)?token|sig|signature|client_secret|x-(?:amz|goog)-.+)$/i
const SECRET_NAME = String.raw`(?:x-)?api[-_]?key(?:_?string)?|encoded_api_key|authorization(?:_token)?|access_token|client_secret|connection_string`
const SECRET_FIELD = new RegExp(
  // Azure's data sources call theirs just "key".
  String.raw`"(?:${SECRET_NAME}|authentication"\s*:\s*\{[^{}]{0,200}"key)"\s*:\s*"([^"\\]+)"`,
  'gi',
)
const SECRET_VARIABLE = /(?:API_?KEY|ADMIN_KEY|ACCESS_KEY|_TOKEN|_SECRET|BEARER_TOKEN_\w+)$/

const SHORTEST = 8

// Grouped by how they begin: AWS signs each request anew, and a text is searched once for all such signatures.
const known = sharedState('secrets', () => ({
  seen: new Set<string>(),
  byStart: new Map<string, Set<string>>(),
}))

function noteSecret(value: string): void {
  if (known.seen.has(value)) return
  known.seen.add(value)
  const secret = value.replace(/^(?:bearer|basic|token|key)\s+/i, '').trim()
  // Local servers take any word as a key, and "ollama" or "anything" must stay readable in a prompt.
  if (secret.length < SHORTEST || /^(?:[a-z]{1,15}|\d{1,11})$/.test(secret) || REDACTED.includes(secret))
    return
  const spellings = [
    secret,
    encodeURIComponent(Buffer.from(secret).toString()),
    JSON.stringify(secret).slice(1, -1),
  ]
  for (const spelling of spellings) {
    const start = spelling.slice(0, SHORTEST)
    known.byStart.set(start, (known.byStart.get(start) ?? new Set<string>()).add(spelling))
  }
}

/** A tool's result may have `authorization: "refused by the bank"`, and hiding that would hide a change to it. */
function isSentence(value: string): boolean {
  return !value.includes('=') && value.trim().split(/\s+/).length > 2
}

/** A reply may quote just one cookie, or the password of a basic login. Short cookies are settings. */
function partsOf(header: string, value: string): string[] {
  if (header === 'cookie') return value.split(';').flatMap((pair) => /="?([^"]{16,})/.exec(pair)?.[1] ?? [])
  if (!/^basic /i.test(value)) return []
  const [user = '', ...password] = Buffer.from(value.slice(6), 'base64').toString().split(':')
  // Some APIs take the key as the user's name, with no password.
  return [password.join(':') || user]
}

export function isSecretParameter(name: string): boolean {
  return SECRET_PARAMETER.test(name)
}

/** Remembers the credentials of a request, so that they are hidden wherever they turn up. */
export function noteRequestSecrets(url: URL, headers: Headers, body: string): void {
  for (const [name, value] of headers) {
    if (!SECRET_HEADER.test(name) || name === 'idempotency-key' || known.seen.has(value)) continue
    for (const secret of [value, ...partsOf(name, value)]) noteSecret(secret)
  }
  if (url.password !== '') noteSecret(url.password)
  if (url.search !== '') {
    for (const [name, value] of url.searchParams) if (isSecretParameter(name)) noteSecret(value)
  }
  for (const [, value = ''] of body.matchAll(SECRET_FIELD)) if (!isSentence(value)) noteSecret(value)
}

export function noteEnvironmentSecrets(): void {
  for (const name of Object.keys(variables())) {
    if (SECRET_VARIABLE.test(name)) noteSecret(variables()[name] ?? '')
  }
}

/** Replaces what has the shape of an API key or a bearer token. */
export function hideKeyShapes(text: string, replacement = REDACTED): string {
  return text.replace(KEY_SHAPES, replacement).replace(BEARER, `Bearer ${replacement}`)
}

/** Replaces the credentials that this process has seen, and anything shaped like one. */
export function hideSecrets(text: string): string {
  if (text.length < SHORTEST) return text
  let suspects: string[] = []
  for (const start of known.byStart.keys())
    if (text.includes(start)) suspects = [...suspects, ...(known.byStart.get(start) ?? [])]
  let hidden = text
  // Longest first, so that a secret which holds another is replaced whole.
  for (const secret of suspects.sort((a, b) => b.length - a.length))
    hidden = hidden.replaceAll(secret, REDACTED)
  return hideKeyShapes(hidden)
}
