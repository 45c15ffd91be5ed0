// Finds the values that stand under a name, however they are wrapped. `credential.ts` judges them.
import { tryParseJson, type Json, type JsonObject } from '../base/json/json.ts'
import { rememberTexts } from '../base/remember-last.ts'
import { isCredentialInProse, SHORTEST } from './credential.ts'
import { certaintyOf, type Place } from './names.ts'

export type Visit = (name: string, value: string, place: Place) => void

// Every name that can stand before a credential in text ends so, which spares most text a closer look.
const ASSIGNMENT =
  /(?:keys?|tokens?|secrets?|pass(?:words?|wd|phrase)?|pwd|auth|ation|bearer|cookie|jwt|credentials?|string)\d{0,2}(\\{0,7}["'`])?\*{0,2}[ \t]{0,4}(?:=>?|:)\*{0,2}[ \t]{0,4}/gi
const NAME_BEFORE = /(?<=(?<!\\)([\w-]{0,60}))/y
const QUOTED = /(\\{0,7}["'`])(.{0,8000}?)(?<!\\)\1/y
// An opening bracket ends it, and shows that it is code.
const UNQUOTED = /(?:(?:bearer|basic|token) )?[^\s"'`\\,;&<>(){}[\]]+[([{]?/iy
const PARAMETER = /(?:[?&#]|&amp;|\\u0026)([\w.-]{1,60})=([^\s"'`\\&#<>)]+)/g
/** Other ways in which text names a value: a `name` with its `value`, an element, a flag, and curl's login. */
const NAMED_VALUES = [
  /\bname\\?["']?: {0,4}\\?["']?(?<name>[\w.-]{1,60})\\?["']?,?\s{0,40}\\?["']?value\\?["']?: {0,4}\\?["']?(?<value>[^\s"'\\,}]{1,8000})/g,
  /<(?<name>[\w.-]{1,60})>(?<value>[^\s<]{1,8000})<\//g,
  /(?<!\S)--(?<name>[\w-]{1,60}) {1,4}["']?(?<value>[^\s"'-][^\s"']{0,8000})/g,
  /\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:(?<value>[^\s"']{1,8000})/g,
]
const MAY_NAME_ONE =
  /key|token|secret|pass|pwd|auth|bearer|cookie|jwt|credential|connection|headers|curl|env"|=/i
const mayNameOne = rememberTexts((text) => MAY_NAME_ONE.test(text))

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index
  return pattern.exec(text)
}

const withoutFullStop = (value: string): string => value.replace(/[.,;:?]{1,3}$/, '')

export function decoded(value: string): string {
  try {
    return decodeURIComponent(value)
  } catch {
    return value
  }
}

function visitInProse(name: string, value: string, visit: Visit): void {
  if (isCredentialInProse(name, value)) visit(name, value, certaintyOf(name, 'data') ? 'data' : 'variable')
}

function findAssignments(text: string, visit: Visit): void {
  for (let found = matchAt(ASSIGNMENT, text, 0); found !== null;) {
    const end = found.index + found[0].length
    const name = (matchAt(NAME_BEFORE, text, found.index)?.[1] ?? '') + /^\w+/.exec(found[0])?.[0]
    const quoted = matchAt(QUOTED, text, end)?.[2]
    const value = quoted ?? withoutFullStop(matchAt(UNQUOTED, text, end)?.[0] ?? '')
    if (quoted !== undefined && found[1] !== undefined) visit(name, value, 'data')
    else if (!/[([{]$/.test(value)) visitInProse(name, value, visit)
    // An unquoted value is passed over whole, which keeps the time linear.
    found = matchAt(ASSIGNMENT, text, quoted === undefined ? end + value.length : end)
  }
}

/** Looks in URLs, in JSON, and in assignments such as `API_KEY=…` or `X-Auth-Token: …`. */
export function findInText(text: string, visit: Visit): void {
  if (text.length < SHORTEST + 4 || !mayNameOne(text)) return
  const json = /^\s*[[{"]/.test(text) ? tryParseJson(text) : undefined
  if (json !== undefined) return findInJson(json, visit)
  if (text.includes('=')) {
    for (const [, name = '', value = ''] of text.matchAll(PARAMETER)) {
      const plain = decoded(withoutFullStop(value))
      visit(name, plain, 'url')
      if (plain !== withoutFullStop(value)) {
        visit(name, withoutFullStop(value), 'url')
        if (plain.includes('?')) findInText(plain, visit)
      }
    }
  }
  findAssignments(text, visit)
  for (const pattern of NAMED_VALUES) {
    for (const { groups: { name = 'password', value = '' } = {} } of text.matchAll(pattern))
      visitInProse(name, withoutFullStop(value), visit)
  }
}

/** The place of the members of an object that is called `name`. */
export function placeWithin(name: string): Place {
  if (/headers$/i.test(name)) return 'header'
  if (/^(?:query|(?:query|search)_?param(?:eter)?s)$/i.test(name)) return 'url'
  return /^env(?:ironment)?(?:_?var(?:iable)?s)?$/i.test(name) ? 'variable' : 'data'
}

/** What a member is called, where `{ name: 'api_key', value }` or `{ auth: { key } }` says it indirectly. */
export function nameOfMember(object: JsonObject, key: string, owner: string): string {
  if (key !== 'value' && key !== 'key') return key
  const label = object.name ?? (key === 'value' ? object.key : undefined)
  if (typeof label === 'string') return key === 'value' ? label : key
  if (certaintyOf(owner, 'data') === undefined || 'value' in object === (key === 'key')) return key
  return key === 'key' ? 'api_key' : owner
}

export function findInJson(value: Json, visit: Visit, name = '', place: Place = 'data'): void {
  if (typeof value === 'string') {
    if (value.length < SHORTEST) return
    visit(name, value, place)
    findInText(value, visit)
  } else if (Array.isArray(value)) {
    const [first, second] = value
    // A list of headers may hold `[name, value]` pairs.
    if (
      value.length === 2 &&
      typeof first === 'string' &&
      typeof second === 'string' &&
      /headers$/i.test(name)
    )
      visit(first, second, 'header')
    for (const each of value) findInJson(each, visit, name, place)
  } else if (typeof value === 'object' && value !== null) {
    const within = placeWithin(name)
    for (const key of Object.keys(value)) {
      findInJson(value[key] as Json, visit, nameOfMember(value, key, name), within)
      findInText(key, visit)
    }
  }
}
