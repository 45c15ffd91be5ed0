import type { Json } from '../../base/json/json.ts'
import type { Config } from '../../config/config.ts'
import { align } from '../../secrets/align.ts'
import { isCredential, REDACTED } from '../../secrets/credential.ts'
import type { GapRules } from '../../secrets/gaps.ts'
import { counting, type Hiding } from '../../secrets/hiding.ts'
import { findInRequest } from '../../secrets/messages.ts'
import { isSecretParameter } from '../../secrets/names.ts'
import type { Secrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { originOf, type RecordedRequest } from '../../wire/message.ts'
import { rewriteRequest } from '../../wire/rewrite.ts'
import type { Hidden } from '../capture.ts'

/** What a stored request gives away about its credentials, worked out again when the test meets a new one. */
interface Survey {
  known: number
  secrets: Secrets
  /** How many credentials it holds in clear. */
  inClear: number
  hasCredentials: boolean
}

function hasSecretParameter({ url }: RecordedRequest): boolean {
  return url.includes('?') && [...new URL(url).searchParams.keys()].some(isSecretParameter)
}

const surveys = new WeakMap<RecordedRequest, Survey>()

function survey(request: RecordedRequest, ofTest: Secrets): Survey {
  const earlier = surveys.get(request)
  if (earlier?.known === ofTest.size) return earlier
  const secrets = ofTest.branch()
  findInRequest(request, secrets.note)
  const hide = counting(secrets.hide)
  let hasCredentials = hasSecretParameter(request)
  rewriteRequest(request, (text) => {
    if (hide.change(text).includes(REDACTED)) hasCredentials = true
    return text
  })
  const result = { known: ofTest.size, secrets, inClear: hide.count(), hasCredentials }
  surveys.set(request, result)
  return result
}

/** A credential is left out of a stored URL, so a parameter of such a name may be on one side only. */
function alignUrl(storedHref: string, liveHref: string, search: string, rules: GapRules): string {
  const [stored, live] = [new URL(storedHref), new URL(liveHref)]
  const query = new URLSearchParams()
  for (const name of new Set([...stored.searchParams.keys(), ...live.searchParams.keys()])) {
    const [old = [], now = []] = [stored, live].map(({ searchParams }) => searchParams.getAll(name))
    const wasSent = new URLSearchParams(search).has(name)
    const mayBeAbsent = wasSent || old.every((value) => isCredential(name, value, 'url'))
    const isOneSided = isSecretParameter(name) && (old.length === 0 || (now.length === 0 && mayBeAbsent))
    for (const value of isOneSided ? old : (align(old, now, rules) as string[])) query.append(name, value)
  }
  const path = (align(stored.pathname.split('/'), live.pathname.split('/'), rules) as string[]).join('/')
  return originOf(live) + path + (query.size > 0 ? `?${query.toString()}` : '')
}

function alignForm(
  { form: old = [] }: RecordedRequest,
  form: NonNullable<RecordedRequest['form']>,
  rules: GapRules,
): typeof form {
  return form.map((part, at) => {
    const text = old[at]?.text
    return text === undefined || part.text === undefined
      ? part
      : { ...part, text: align(text, part.text, rules, part.name) as string }
  })
}

export type AlignRules = Hiding & { config?: Config }

/** Scrubbers or a hook may leave marks that stand for no credential. */
function leavesOtherMarks({ scrubbers, config }: AlignRules): boolean {
  return scrubbers.length > 0 || config?.onBeforeRecord !== undefined
}

/**
 * `live` with the text of a stored call wherever the two differ only by a credential: one that is another
 * here, or absent, or that only one side has hidden. It is `live` itself where neither holds any.
 */
export function alignRequest(
  live: RecordedRequest,
  call: Interaction,
  settings: AlignRules,
  { credentials: hidden, search = '' }: Hidden,
): RecordedRequest {
  const { request: stored, metadata } = call
  const { secrets, inClear, hasCredentials } = survey(stored, settings.secrets)
  if (!hasCredentials && hidden === 0 && !hasSecretParameter(live)) return live
  const open = leavesOtherMarks(settings) ? (metadata.credentials ?? 0) + inClear - hidden : Infinity
  const rules = { secrets, open, mayBeOld: metadata.credentials === undefined }
  const aligned = { ...live, url: alignUrl(stored.url, live.url, search, rules) }
  for (const part of ['headers', 'json', 'text'] as const) {
    const [old, now] = [stored[part], live[part]] as (Json | undefined)[]
    if (old !== undefined && now !== undefined)
      Object.assign(aligned, { [part]: align(old, now, rules, part) })
  }
  return live.form === undefined ? aligned : { ...aligned, form: alignForm(stored, live.form, rules) }
}
