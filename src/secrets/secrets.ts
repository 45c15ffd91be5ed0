import type { Json } from '../base/json/json.ts'
import type { TextChange } from '../base/json/rewrite-json.ts'
import { rememberTexts } from '../base/memo.ts'
import { variables } from '../base/variables.ts'
import { judge, looksGenerated, SHORTEST, withoutScheme } from './credential.ts'
import { encodedIn, rewriteEncoded } from './encodings.ts'
import { decoded } from './find-in-text.ts'
import { findInJson, findInText, type Visit } from './find.ts'
import { KnownValues, type Occurrence, replaceOccurrences } from './known-values.ts'
import { hasMark, isNumberedMark, MARK, markFor, numberedMark, REDACTED } from './marks.ts'
import { kindOfName, LOGIN_HEADERS, type NamePlace } from './names.ts'
import { isFreed, type NotSecret } from './not-secret.ts'
import { hideSigner, hideSigning, isProviderKey, keysIn } from './shapes.ts'

/** What is known of a value that is hidden. */
export interface Secret {
  /** What takes its place. */
  mark: string
  /** Another machine may lack it. A doubtful value that the test itself holds is always there. */
  mayVary: boolean
  /** It is a credential that a reply brought, so a replay gives the application its mark. */
  isReturned?: boolean
  isDoubtful?: boolean
  /** The name under which it was found, and that of the object around it. A vendor's key needs none. */
  name?: string
  owner?: string
  place?: NamePlace
}

export interface HideOptions {
  /** For text that is never compared, where the dates of a signed URL can stay. */
  isReply?: boolean
  /** For a message, in which a value may be cut short. */
  isMessage?: boolean
  /** Told of each value that is replaced. */
  onHide?: (secret: Secret, spelling: string) => void
  /** Chooses values to leave. */
  spares?: (secret: Secret) => boolean
}

const BY_SHAPE: Secret = { mark: REDACTED, mayVary: true }
const MAY_HOLD_URL = /UR[IL]|DSN|PROXY|CONN|DATABASE|DB|ENDPOINT|HOST|WEBHOOK/i
const ENCODED_MARK = /%5BREDACTED(?:%3A[\da-f]{1,6})?%5D/g

const holdsEncoded = rememberTexts((text) => encodedIn(text).length > 0)

/** A reply may quote just one cookie, or the password of a basic login. Short cookies are settings. */
function partsOf(name: string, value: string): string[] {
  if (/cookie$/i.test(name)) return value.split(';').flatMap((pair) => /="?([^"]{16,})/.exec(pair)?.[1] ?? [])
  if (!/^basic /i.test(value)) return []
  const [user = '', ...password] = Buffer.from(value.slice(6), 'base64').toString().split(':')
  // Some APIs take the key as the user's name, with no password.
  return [password.join(':') || user]
}

/** The credentials that one test has met. Once noted, each is hidden wherever it turns up in that test. */
export class Secrets {
  readonly notSecret: readonly NotSecret[]
  readonly #outer: Secrets | undefined
  #ofTest: Secrets = this
  /** How many credentials replies have brought, with those of the hooks. */
  #returned: number
  readonly #known = new KnownValues<Secret>()
  /** The doubtful values, by their marks. */
  readonly #doubts = new Map<string, string>()
  /** Values under a name in `notSecret`, which a mere guess must not hide. */
  readonly #freed = new Set<string>()
  /** The last value of each, which need not be judged again. */
  readonly #variables = new Map<string, string>()
  readonly #headers = new Map<string, string>()

  constructor(notSecret: readonly NotSecret[] = [], outer?: Secrets) {
    this.notSecret = notSecret
    this.#outer = outer
    this.#returned = outer === undefined ? 0 : outer.#returned
  }

  /** Grows with each value that is noted. */
  get size(): number {
    return this.#known.size + (this.#outer?.size ?? 0)
  }

  get hasDoubts(): boolean {
    return this.#doubts.size > 0 || (this.#outer?.hasDoubts ?? false)
  }

  readonly note: Visit = (name, value, place, owner) => this.#note(name, value, place, owner)

  /** For what a model said. It knows no password but those that it was told, and makes up many. */
  readonly noteSaid: Visit = (name, value, place, owner) => this.#note(name, value, place, owner, 'model')

  readonly noteResult: Visit = (name, value, place, owner) => this.#note(name, value, place, owner, 'tool')

  /** A replay has given the application `value` in place of the credential with this mark. */
  noteStandIn(value: string, mark: string): void {
    this.#known.set(value, { mark, mayVary: false, isReturned: true })
    this.#returned = Math.max(this.#returned, Number(/\d+/.exec(mark)?.[0] ?? 1))
  }

  noteJson(value: Json): void {
    findInJson(value, this.note)
  }

  noteText(text: string): void {
    findInText(text, this.note)
  }

  noteAddress(url: URL, headers: Iterable<[string, string]>): void {
    for (const [name, value] of headers) {
      if (this.#headers.get(name) === value) continue
      this.#headers.set(name, value)
      // AWS signs each request anew, and its key's id has a shape.
      if (!value.startsWith('AWS4-'))
        this.note(name, value, LOGIN_HEADERS.includes(name) ? 'login header' : 'header')
      // A gateway's config is JSON in a header.
      if (value.startsWith('{')) this.noteText(value)
    }
    if (url.password !== '') this.note('password', decoded(url.password), 'login')
    if (url.search === '') return
    for (const [name, value] of url.searchParams) {
      this.note(name, value, 'url')
      this.noteText(value)
    }
  }

  /** A test may set a variable at any time, so this is called before each use. */
  noteEnvironment(): this {
    const all = variables()
    // `Object.keys` would ask the system about each name once more.
    for (const name of Object.getOwnPropertyNames(all)) {
      const isNamed = kindOfName(name, 'variable') !== undefined
      const value = isNamed || MAY_HOLD_URL.test(name) ? all[name] : undefined
      if (value === undefined || this.#variables.get(name) === value) continue
      this.#variables.set(name, value)
      this.#noteVariable(name, value.trim())
    }
    return this
  }

  /** Whether this is what a variable for a credential or a URL holds on this machine, or the mark of that. */
  isInEnvironment(value: string, fits: (held: string) => boolean = () => true): boolean {
    for (const [name, held] of this.#variables) {
      const isMeant = held.includes('://') || kindOfName(name, 'variable') !== undefined
      if (isMeant && fits(held) && (held === value || (hasMark(value) && markFor(held) === value)))
        return true
    }
    return this.#outer?.isInEnvironment(value, fits) ?? false
  }

  /** Replaces the values that have been noted, and the keys that have a vendor's shape. */
  readonly hide: TextChange = (text) => this.#hide(text, {})

  hider(options: HideOptions): TextChange {
    return (text) => this.#hide(text, options)
  }

  /** Gives a replayed reply back the doubtful values that this test knows, in case they are data. */
  readonly restore: TextChange = (text) =>
    hasMark(text)
      ? text.replace(MARK, (mark) => this.#doubts.get(mark) ?? this.#outer?.restore(mark) ?? mark)
      : text

  /** The mark of the credential that a reply brought and that these headers log in with, as a replay has it too. */
  loginIn(headers: Headers): string | undefined {
    for (const [name, sent] of headers) {
      if (kindOfName(name, 'header') === undefined) continue
      const value = withoutScheme(sent)
      const known = this.#factsOf(value)
      if (known?.isReturned || value === REDACTED || isNumberedMark(value)) return known?.mark ?? value
    }
    return undefined
  }

  /** For a doubtful value that the recording hid, and that nothing in this test names. */
  keepToRestore(value: string): void {
    this.#ofTest.#doubts.set(markFor(value), value)
  }

  /** One that also hides what this one knows, and adds nothing to it. */
  branch(): Secrets {
    const branch = new Secrets(this.notSecret, this)
    branch.#ofTest = this.#ofTest
    return branch
  }

  /**
   * One for a test with these settings, which also hides what the hooks or the test `above` it have met.
   * A part of a test shares the test's own, if it frees the same.
   */
  forTest(above?: Secrets, isPart = false): Secrets {
    if (above === undefined) return new Secrets(this.notSecret)
    const shares = isPart && String(above.notSecret) === String(this.notSecret)
    return shares ? above : above.below(this.notSecret)
  }

  /** A runner may load llmh twice, and only the copy that made this one can read its private fields. */
  below(notSecret: readonly NotSecret[]): Secrets {
    return new Secrets(notSecret, this)
  }

  /** `hide` for a text that stands alone, such as a message. What it names is hidden in it, and not kept. */
  hideAlone(text: string): string {
    const own = this.branch()
    own.noteText(text)
    return own.#hide(text, { isMessage: true })
  }

  #note(name: string, written: string, place: NamePlace, owner?: string, from?: 'model' | 'tool'): void {
    if (
      this.notSecret.length > 0 &&
      place !== 'login header' &&
      isFreed(this.notSecret, withoutScheme(written), name, owner)
    ) {
      this.#freed.add(withoutScheme(written))
      return
    }
    if (place !== 'login' && kindOfName(name, place) === undefined) return
    const value = withoutScheme(written)
    // The application may have put a replayed mark into a URL, which may also spell a value in a way of its own.
    if (value.includes('%5BRED')) return
    const twin = value.includes('%') ? this.#factsOf(decoded(value)) : undefined
    if (twin !== undefined) return this.#known.set(value, twin)
    const known = this.#factsOf(value)
    if (known !== undefined && !known.isDoubtful) return
    for (const part of partsOf(name, written))
      this.#note(/cookie$/i.test(name) ? 'token' : 'password', part, place, name, from)
    const isLogin = place === 'data' && value !== written && /authorization$/i.test(name)
    const isKey = keysIn(value)[0]?.key === value
    const verdict = isKey ? 'credential' : judge(name, value, isLogin ? 'header' : place)
    if (verdict === 'credential' && from !== undefined) {
      this.#known.set(value, {
        mark: numberedMark(++this.#returned),
        mayVary: false,
        isReturned: true,
        name,
        owner,
        place,
      })
    } else if (verdict === 'credential')
      this.#known.set(value, { mark: REDACTED, mayVary: true, name, owner, place })
    // An earlier call of this test may have hidden it as doubtful.
    if (verdict === 'credential' && known !== undefined)
      this.#known.set(markFor(value), this.#known.get(value)!)
    if (verdict !== 'doubtful' || from === 'model' || this.#freed.has(value)) return
    const mark = markFor(value)
    const mayVary = place === 'variable' || place === 'header'
    // The first name is the one to report.
    if (known !== undefined && (known.mayVary || !mayVary)) return
    const secret = { mark, mayVary, isDoubtful: true, name, owner, place }
    // A reply may hold JSON in a string, which a quote would break.
    if (!/["\\]/.test(value)) this.#doubts.set(mark, value)
    // A plain word is a password only where it stands in a URL.
    if (place !== 'login' || !/^[a-z_-]+$/i.test(value)) this.#known.set(value, secret)
    else this.#known.set(`:${value}@`, { ...secret, mark: `:${mark}@` })
  }

  /** A URL with a credential is hidden whole, since another machine has another host, or no such variable. */
  #noteVariable(name: string, value: string): void {
    this.note(name, value, 'variable')
    if (isFreed(this.notSecret, value, name)) return
    let isLogin = /WEBHOOK/i.test(name) && value.split('/').some(looksGenerated)
    findInText(value, (...found) => {
      this.note(...found)
      isLogin ||= judge(found[0], found[1], found[2]) !== undefined
    })
    if (isLogin && !value.startsWith('{'))
      this.#known.set(value, { mark: REDACTED, mayVary: true, name, place: 'variable' })
  }

  #factsOf(value: string): Secret | undefined {
    return this.#known.get(value) ?? (this.#outer && this.#outer.#factsOf(value))
  }

  #isFreed(key: string): boolean {
    if (this.notSecret.length === 0 || isProviderKey(key)) return false
    // A name frees a JSON Web Token, which may be a fixture, but no vendor's key.
    return (
      (key.startsWith('eyJ') && this.#freed.has(key)) ||
      isFreed(this.notSecret, key) ||
      (this.#outer !== undefined && this.#outer.#isFreed(key))
    )
  }

  #knownIn(text: string, isMessage = false): Occurrence<Secret>[] {
    const own = this.#known.findIn(text)
    if (isMessage) own.push(...this.#known.findCutIn(text))
    return this.#outer === undefined ? own : [...own, ...this.#outer.#knownIn(text, isMessage)]
  }

  #hide(text: string, options: HideOptions): string {
    if (text.length < SHORTEST) return text
    const { isReply, isMessage, onHide, spares } = options
    let found = this.#knownIn(text, isMessage)
    for (const { at, key } of keysIn(text))
      if (!this.#isFreed(key)) found.push({ at, spelling: key, facts: BY_SHAPE })
    if (spares !== undefined) found = found.filter(({ facts }) => !spares(facts))
    const markOf = (secret: Secret, spelling: string): string => {
      onHide?.(secret, spelling)
      return secret.mark
    }
    let hidden = found.length === 0 ? text : replaceOccurrences(text, found, markOf)
    // The application may have put a replayed mark into a URL.
    if (hidden.includes('%5BRED')) hidden = hidden.replace(ENCODED_MARK, decoded)
    if (holdsEncoded(hidden)) hidden = rewriteEncoded(hidden, (inner) => this.#hide(inner, options))
    return hideSigner(isReply ? hidden : hideSigning(hidden, () => onHide?.(BY_SHAPE, '')))
  }
}

// For commands and for messages about files, which belong to no test.
let outsideTests = new Secrets()

/** The project's `notSecret` holds outside its tests too. */
export function useNotSecret(notSecret: readonly NotSecret[]): void {
  outsideTests = new Secrets(notSecret, outsideTests.size > 0 ? outsideTests : undefined)
}

/** For a stored file that a report quotes, in which an older llmh may have left a credential. */
export function secretsOfFile(): Secrets {
  return outsideTests.forTest().noteEnvironment()
}

/** Remembers the credentials of a request that llmh itself sends, since an error may echo them. */
export function noteRequestSecrets(url: URL, headers: Headers): void {
  outsideTests.noteAddress(url, headers)
}

/** Hides the credentials in a text that belongs to no test. */
export function hideSecrets(text: string): string {
  return hiderOfTexts()(text)
}

/** The same for many texts in a row, with one look at the environment. */
export function hiderOfTexts(): TextChange {
  const secrets = outsideTests.noteEnvironment()
  return (text) => secrets.hideAlone(text)
}
