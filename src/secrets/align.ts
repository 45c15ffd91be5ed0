// Makes a live value equal to a stored one in the places where the two differ only by a credential.
// Whatever else differs is left as it is, for the usual comparison to judge.
import { isJsonObject, stringifyJson, tryParseJson, type Json, type JsonObject } from '../base/json/json.ts'
import { isSentence, REDACTED, withoutScheme } from './credential.ts'
import { nameOfMember, placeWithin } from './find.ts'
import { fillsGaps, type GapRules } from './gaps.ts'
import { certaintyOf, type Place } from './names.ts'

const BETWEEN_WORDS = /([\s"']|\\+["nrt])/
const URL_WITH_LOGIN = /\b[a-z][\w+]{1,20}:\/\/[^\s"'@/]{0,200}\[REDACTED\]@[^\s"'\\]*[^\s"'\\.,;!?)]/gi
const HIDDEN_PARAMETER = /[?&][\w.-]{1,60}=\[REDACTED\]/g

/** A URL that is built without its key lacks the whole parameter. */
function withoutHiddenParameters(text: string): string {
  return text
    .replace(HIDDEN_PARAMETER, (found) => (found[0] === '?' ? '?' : ''))
    .replace(/\?&|\?(?=[\s"']|$)/g, (found) => (found === '?&' ? '?' : ''))
}

function fits(stored: string, live: string, rules: GapRules): boolean {
  // The stored text may hold in clear what is hidden today, or on this machine.
  const hidden = rules.secrets.hide(stored)
  if (fillsGaps(hidden, live, rules)) return true
  // A variable that holds such a URL is hidden whole, and may be set on one side only.
  const whole = hidden.replace(URL_WITH_LOGIN, REDACTED)
  if (whole !== hidden && whole.split('://').length === live.split('://').length)
    return fillsGaps(whole, live, rules)
  const hasParameter = [hidden, live].some((text) => text.includes(`=${REDACTED}`))
  return hasParameter && withoutHiddenParameters(hidden) === withoutHiddenParameters(live)
}

function alignEmbedded(stored: string, live: string, rules: GapRules): string | undefined {
  const [old, now] = [stored, live].map((text) => (/^\s*[[{]/.test(text) ? tryParseJson(text) : undefined))
  // The model reads JSON in a string as text, so its layout and order must be the same too.
  if (old === undefined || now === undefined) return undefined
  const indent = /\n( +)/.exec(stored)?.[1]?.length
  if (stringifyJson(old, indent) !== stored || stringifyJson(now, indent) !== live) return undefined
  return stringifyJson(align(old, now, rules), indent)
}

function alignText(stored: string, live: string, rules: GapRules): string {
  if (stored === live || fits(stored, live, rules)) return stored
  if (!live.includes(REDACTED) && !rules.secrets.hide(stored).includes(REDACTED)) return live
  const embedded = alignEmbedded(stored, live, rules)
  if (embedded !== undefined) return embedded
  // A date or an id may differ in the same text, so its words are taken one by one.
  const [old = [], now = []] = [stored, live].map((text) => text.split(BETWEEN_WORDS))
  if (old.length !== now.length) return live
  return now
    .map((word, at) => (word !== old[at] && fits(old[at] ?? '', word, rules) ? old[at] : word))
    .join('')
}

function isHidden(value: Json | undefined, rules: GapRules): boolean {
  return typeof value === 'string' && withoutScheme(rules.secrets.hide(value)) === REDACTED
}

/** A credential under its name, or a map that holds nothing else. Where it is not set, JSON leaves it out. */
function mayBeAbsent(value: Json, rules: GapRules, name: string, place: Place): boolean {
  if (!isJsonObject(value))
    return isHidden(value, rules) && (certaintyOf(name, place) !== undefined || rules.open > 0)
  const members = Object.entries(value)
  return (
    members.length > 0 &&
    members.every(([key, each]) =>
      mayBeAbsent(each, rules, nameOfMember(value, key, name), placeWithin(name)),
    )
  )
}

/** Under a credential's name, whatever stands in for a credential is one. */
function isOtherCredential(stored: Json, live: Json, rules: GapRules, name: string, place: Place): boolean {
  const certainty = certaintyOf(name, place)
  if (certainty === undefined) return false
  const isValue = (value: Json): boolean =>
    value === null || (typeof value === 'string' && !isSentence(value))
  if (!isValue(stored) || !isValue(live)) return false
  if (isHidden(stored, rules)) return true
  // `authorization: 'APPROVED'` in data stood for itself.
  if (certainty === 'likely' && place === 'data') return false
  return (
    isHidden(live, rules) || (typeof live === 'string' && rules.secrets.isInEnvironment(withoutScheme(live)))
  )
}

function alignObject(stored: JsonObject, live: JsonObject, rules: GapRules, name: string): JsonObject {
  const place = placeWithin(name)
  const own = (object: JsonObject, key: string): Json | undefined =>
    Object.hasOwn(object, key) ? object[key] : undefined
  const storedKeys = Object.keys(stored)
  const added = storedKeys.filter((key) => own(live, key) === undefined)
  const members = Object.entries(live).flatMap(([key, value]): [string, Json][] => {
    const [old, label] = [own(stored, key), nameOfMember(live, key, name)]
    if (old !== undefined) return [[key, align(old, value, rules, label, place)]]
    const twin = added.findIndex((each) => fits(each, key, rules))
    if (twin < 0)
      return certaintyOf(label, place) && mayBeAbsent(value, rules, label, place) ? [] : [[key, value]]
    const [storedKey = ''] = added.splice(twin, 1)
    return [[storedKey, align(stored[storedKey] ?? null, value, rules)]]
  })
  for (const key of added) {
    const value = stored[key] ?? null
    if (mayBeAbsent(value, rules, nameOfMember(stored, key, name), place))
      members.splice(storedKeys.indexOf(key), 0, [key, value])
  }
  return Object.fromEntries(members)
}

/** `live`, which is already scrubbed, with `stored`'s text wherever only a credential differs. */
export function align(stored: Json, live: Json, rules: GapRules, name = '', place: Place = 'data'): Json {
  if (stored === live || isOtherCredential(stored, live, rules, name, place)) return stored
  if (typeof stored === 'string' && typeof live === 'string') return alignText(stored, live, rules)
  if (Array.isArray(stored) && Array.isArray(live))
    return live.map((each, at) =>
      at < stored.length ? align(stored[at] ?? null, each, rules, name, place) : each,
    )
  if (isJsonObject(stored) && isJsonObject(live)) return alignObject(stored, live, rules, name)
  // An unset variable in a list is sent as null.
  return live === null && typeof stored === 'string' && fits(stored, '', rules) ? stored : live
}
