import type { Json } from '../../base/json/json.ts'
import type { Config } from '../../config/config.ts'
import { findInRequest } from '../../secrets/find.ts'
import { align, alignBytes, gapRules, type GapRules } from '../../secrets/gaps.ts'
import { type Hiding, HidingPass } from '../../secrets/hiding.ts'
import { countMarks, hasMark } from '../../secrets/marks.ts'
import { isSecretParameter } from '../../secrets/names.ts'
import type { Secrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { type Body, originOf, type RecordedRequest } from '../../wire/message.ts'
import { rewriteRequest } from '../../wire/rewrite.ts'
import type { Hidden } from '../capture.ts'

export type AlignRules = Hiding & { config?: Config }

/** What a stored request gives away about its credentials, worked out again when the test meets a new one. */
interface Survey {
  known: number
  secrets: Secrets
  /** How many credentials it holds in clear. */
  inClear: number
  /** How many `[REDACTED]` it has. */
  marks: number
  holdsAny: boolean
}

const surveys = new WeakMap<RecordedRequest, Survey>()

export function survey(request: RecordedRequest, ofTest: Secrets): Survey {
  const earlier = surveys.get(request)
  if (earlier?.known === ofTest.size) return earlier
  const secrets = ofTest.branch()
  findInRequest(request, secrets.note)
  const pass = new HidingPass(secrets)
  let [marks, isMarked] = [0, false]
  const look = (text: string): string => {
    marks += countMarks(text)
    isMarked ||= hasMark(text)
    return pass.change(text)
  }
  pass.inBytes(rewriteRequest(request, look))
  const holdsAny = isMarked || pass.hidden.length > 0
  const result = { known: ofTest.size, secrets, inClear: pass.varying, marks, holdsAny }
  surveys.set(request, result)
  return result
}

/**
 * Whether a request has a credential where the recorded one had a mark of the application's own. The two read the
 * same once hidden, and the test may be there to catch just that.
 */
export function addsCredential(
  { request, metadata }: Interaction,
  { sure = 0 }: Hidden,
  secrets: Secrets,
): boolean {
  const counted = (metadata.credentials ?? 0) + (metadata.returned ?? 0)
  if (sure <= counted) return false
  const { inClear, marks } = survey(request, secrets)
  return sure > counted + inClear && marks > counted
}

/** Whether both log in with a token that a reply brought, and not with the same. They may be two users. */
export function hasOtherLogin({ metadata }: Interaction, { login }: Hidden): boolean {
  return login !== undefined && metadata.login !== undefined && login !== metadata.login
}

/** A credential is left out of a stored URL, so its parameter may be on one side only. */
function alignUrl(storedHref: string, liveHref: string, search: string, rules: GapRules): string {
  const [stored, live] = [new URL(storedHref), new URL(liveHref)]
  const query = new URLSearchParams()
  for (const name of new Set([...stored.searchParams.keys(), ...live.searchParams.keys()])) {
    const [old = [], now = []] = [stored, live].map(({ searchParams }) => searchParams.getAll(name))
    const wasSent = new URLSearchParams(search).has(name)
    const isOneSided =
      old.length === 0
        ? now.every((value) => rules.mayBeLeftOut(name, value))
        : now.length === 0 &&
          old.every(
            (value) => (wasSent && rules.mayBeLeftOut(name, value)) || rules.mayBeAbsent(value, name, 'url'),
          )
    for (const value of isOneSided ? old : (align(old, now, rules, name, 'url') as string[]))
      query.append(name, value)
  }
  const path = (align(stored.pathname.split('/'), live.pathname.split('/'), rules) as string[]).join('/')
  return originOf(live) + path + (query.size > 0 ? `?${query.toString()}` : '')
}

function alignContent<Part extends Pick<Body, 'text' | 'bytes'>>(
  stored: Pick<Body, 'text' | 'bytes'> | undefined,
  live: Part,
  rules: GapRules,
  name?: string,
): Part {
  if (stored?.text !== undefined && live.text !== undefined)
    return { ...live, text: align(stored.text, live.text, rules, name) }
  return stored?.bytes && live.bytes ? { ...live, bytes: alignBytes(stored.bytes, live.bytes, rules) } : live
}

/** `live` with the text of `stored` wherever the two differ only by what `rules` allow. `search` is the query as sent. */
export function alignBy(
  stored: RecordedRequest,
  live: RecordedRequest,
  rules: GapRules,
  search = '',
): RecordedRequest {
  const aligned = { ...alignContent(stored, live, rules), url: alignUrl(stored.url, live.url, search, rules) }
  // The other parts of a request are JSON.
  for (const part of ['headers', 'json'] as const) {
    const [old, now] = [stored[part], live[part]] as (Json | undefined)[]
    if (old !== undefined && now !== undefined)
      Object.assign(aligned, { [part]: align(old, now, rules, part) })
  }
  if (live.form === undefined) return aligned
  return {
    ...aligned,
    form: live.form.map((part, at) => alignContent(stored.form?.[at], part, rules, part.name)),
  }
}

function hasSecretParameter({ url }: RecordedRequest): boolean {
  return url.includes('?') && [...new URL(url).searchParams.keys()].some(isSecretParameter)
}

/**
 * `live` with the text of a stored call wherever the two differ only by a credential: one that is another
 * here, or absent, or that only one side has hidden. It is `live` itself where neither holds any.
 */
export function alignRequest(
  live: RecordedRequest,
  { request: stored, metadata }: Interaction,
  { secrets: ofTest }: AlignRules,
  { credentials: hidden, sure = 0, returned = 0, search, values }: Hidden,
): RecordedRequest {
  const { secrets, inClear, holdsAny } = survey(stored, ofTest)
  const counted = (metadata.credentials ?? 0) + inClear
  if (counted === 0 && !holdsAny && !values?.length && ![stored, live].some(hasSecretParameter)) return live
  return alignBy(
    stored,
    live,
    gapRules(secrets, counted - hidden, sure > returned && counted + (metadata.returned ?? 0) > 0),
    search,
  )
}
