import type { Json } from '../base/json/json.ts'
import { variables } from '../base/variables.ts'
import { couldBeCredential, isCredential, REDACTED, SHORTEST, withoutScheme } from './credential.ts'
import { decoded, findInJson, findInText, type Visit } from './find.ts'
import { certaintyOf } from './names.ts'
import { hideKeyShapes, hidePasswordsInUrls, hideSigning, passwordsIn } from './shapes.ts'

const MAY_HOLD_URL = /UR[IL]|DSN|PROXY|CONN|DATABASE|DB|ENDPOINT|HOST|WEBHOOK/i
/** A shorter credential can be part of an ordinary word, and is hidden only where it stands alone. */
const DISTINCT_LENGTH = 12

/** A reply may quote just one cookie, or the password of a basic login. Short cookies are settings. */
function partsOf(name: string, value: string): string[] {
  if (/cookie$/i.test(name)) return value.split(';').flatMap((pair) => /="?([^"]{16,})/.exec(pair)?.[1] ?? [])
  if (!/^basic /i.test(value)) return []
  const [user = '', ...password] = Buffer.from(value.slice(6), 'base64').toString().split(':')
  // Some APIs take the key as the user's name, with no password.
  return [password.join(':') || user]
}

function spellingsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1)
  const encoded = encodeURIComponent(Buffer.from(secret).toString())
  return [secret, encoded, escaped, JSON.stringify(escaped).slice(1, -1), escaped.replaceAll('/', '\\/')]
}

function replaceSecret(text: string, secret: string): string {
  if (secret.length >= DISTINCT_LENGTH) return text.replaceAll(secret, REDACTED)
  return text.replaceAll(secret, (_, at: number) => {
    const isJoined =
      /(?<!\\|%.)[A-Za-z\d]$/.test(text.slice(Math.max(0, at - 3), at)) ||
      /[A-Za-z\d]/.test(text.charAt(at + secret.length))
    return isJoined ? secret : REDACTED
  })
}

/** The credentials that one test has met. Once noted, each is hidden wherever it turns up in that test. */
export class Secrets {
  #outer: Secrets | undefined
  #size = 0
  readonly #seen = new Set<string>()
  // Grouped by how they begin: AWS signs each request anew, and a text is searched once for all such signatures.
  readonly #byStart = new Map<string, Set<string>>()
  readonly #variables = new Map<string, string>()

  /** Grows with each credential that another call could hold, as the signature of one request to AWS cannot. */
  get size(): number {
    return this.#size
  }

  /** Notes a value that is known to be a credential. */
  add(secret: string): void {
    if (this.#seen.has(secret) || REDACTED.includes(secret)) return
    this.#seen.add(secret)
    if (!secret.startsWith('AWS4-')) this.#size++
    for (const spelling of spellingsOf(secret)) {
      const start = spelling.slice(0, SHORTEST)
      this.#byStart.set(start, (this.#byStart.get(start) ?? new Set<string>()).add(spelling))
    }
  }

  readonly note: Visit = (name, value, place) => {
    if (certaintyOf(name, place) === undefined || !isCredential(name, value, place)) return
    const secret = withoutScheme(value)
    if (this.#seen.has(secret)) return
    this.add(secret)
    for (const part of partsOf(name, value)) if (couldBeCredential(part)) this.add(part)
  }

  noteJson(value: Json): void {
    findInJson(value, this.note)
  }

  noteText(text: string): void {
    findInText(text, this.note)
  }

  noteAddress(url: URL, headers: Iterable<[string, string]>): void {
    for (const [name, value] of headers) {
      this.note(name, value, 'header')
      // A gateway's config is JSON in a header.
      if (value.startsWith('{')) this.noteText(value)
    }
    if (url.password !== '') this.note('password', decoded(url.password), 'url')
    if (url.search === '') return
    for (const [name, value] of url.searchParams) {
      this.note(name, value, 'url')
      this.noteText(value)
    }
  }

  /** A test may set a variable at any time, so this is called before each use. */
  noteEnvironment(): this {
    const all = variables()
    for (const name of Object.keys(all)) {
      const isNamed = certaintyOf(name, 'variable') !== undefined
      const value = isNamed || MAY_HOLD_URL.test(name) ? all[name] : undefined
      if (value === undefined || this.#variables.get(name) === value) continue
      this.#variables.set(name, value)
      this.note(name, value, 'variable')
      this.#noteUrl(name, value)
    }
    return this
  }

  /** Whether a variable that is meant for a credential holds this value, which may be a mere word. */
  isInEnvironment(value: string): boolean {
    for (const [name, held] of this.#variables)
      if (held === value && certaintyOf(name, 'variable') !== undefined) return true
    return this.#outer?.isInEnvironment(value) ?? false
  }

  /** Replaces the credentials that have been noted, and anything shaped like one. */
  readonly hideCredentials = (text: string): string => {
    if (text.length < SHORTEST) return text
    // Longest first, so that a secret which holds another is replaced whole.
    const suspects = this.#suspectsIn(text).sort((a, b) => b.length - a.length)
    return hidePasswordsInUrls(hideKeyShapes(suspects.reduce(replaceSecret, text)))
  }

  /** For text that is compared, where what changes with a credential must go too. A reply is never compared. */
  readonly hide = (text: string): string => hideSigning(this.hideCredentials(text))

  /** One that also hides what this one knows, and adds nothing to it. */
  branch(): Secrets {
    const branch = new Secrets()
    branch.#outer = this
    return branch
  }

  /** `hide` for a text that stands alone, such as a message. What it names is hidden in it, and not kept. */
  hideAlone(text: string): string {
    const own = this.branch()
    own.noteText(text)
    return own.hide(text)
  }

  /** A URL with a credential is hidden whole, since another machine has another host, or no such variable. */
  #noteUrl(name: string, value: string): void {
    if (!value.includes('://')) return
    const parts = passwordsIn(value).map(decoded)
    findInText(value, (parameter, part, place) => isCredential(parameter, part, place) && parts.push(part))
    if (parts.length > 0 || /WEBHOOK/i.test(name)) this.add(value.trim())
    for (const part of parts) if (couldBeCredential(part)) this.add(part)
  }

  #suspectsIn(text: string): string[] {
    let suspects = this.#outer === undefined ? [] : this.#outer.#suspectsIn(text)
    for (const [start, secrets] of this.#byStart)
      if (text.includes(start)) suspects = [...suspects, ...secrets]
    return suspects
  }
}

// For commands and for messages about files, which belong to no test.
const outsideTests = new Secrets()

/** Remembers the credentials of a request that llmh itself sends, since an error may echo them. */
export function noteRequestSecrets(url: URL, headers: Headers): void {
  outsideTests.noteAddress(url, headers)
}

/** Hides the credentials in a text that belongs to no test. */
export function hideSecrets(text: string): string {
  return outsideTests.noteEnvironment().hideAlone(text)
}
