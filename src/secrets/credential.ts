// The one rule for what a credential is: a value that could be one, under a name that says so.
import { certaintyOf, type Place } from './names.ts'

export const REDACTED = '[REDACTED]'

/** No shorter value is a credential. */
export const SHORTEST = 6

const SCHEME = /^(?:bearer|basic|token|key)\s+/i
const PLACEHOLDER = /^(?:<.*>|\{.*\}|\[.*\]|\$\{.*\}|\$[A-Z_]+|%\w+%|[*x.\u2022-]+|your[-_ ].*|.*\.\.\.)$/is
const WORD = /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]{1,15}|\p{Lu}{1,15})$/u
const CAMEL_WORDS = /^(?:[A-Z]?[a-z]{2,15})(?:[A-Z][a-z]{2,15}){1,3}$/

/** The credential in a value such as `Bearer abc`. */
export function withoutScheme(value: string): string {
  return value.trim().replace(SCHEME, '')
}

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || value.includes(REDACTED)
}

/** A connection string or a signed header has spaces too, but between assignments. */
export function isSentence(value: string): boolean {
  return !value.includes('=') && /\S\s+\S+\s+\S/.test(value)
}

/** A URL or a path says where a credential is, and is not one. Base64 can begin with a slash too. */
function isLocation(value: string): boolean {
  return /^(?:[a-z][\w+]*:\/\/|[.~]{0,2}\/|[a-z]:\\)/i.test(value) && !/^[A-Za-z\d+/=]{32,}$/.test(value)
}

/** How many plain words the value is made of, as `not_found` is of two. It is 0 if there is anything else in it. */
function countWords(value: string): number {
  if (value.length > 100) return 0
  const words = value.split(/[-_ ./]+/).filter((word) => word !== '')
  return words.every((word) => WORD.test(word) || CAMEL_WORDS.test(word)) ? words.length : 0
}

/** False for what people write and read: a status, a word that a local server takes as its key, a number. */
export function couldBeCredential(value: string): boolean {
  if (value.length < SHORTEST || isPlaceholder(value) || isSentence(value) || isLocation(value)) return false
  if (/^[\d\s.,:+-]+$/.test(value)) return /^\d{12,}$/.test(value)
  const words = countWords(value)
  if (words === 0) return value.length >= 8 || /\d/.test(value)
  return words > 2 || (words === 2 && /secret|key|token|pass/i.test(value))
}

/** Made by a machine, and too long for a reference such as `AUTH-20931`. A `0x` address is public. */
export function looksGenerated(value: string): boolean {
  return value.length >= 12 && countWords(value) === 0 && !value.startsWith('0x') && couldBeCredential(value)
}

export function isCredential(name: string, value: string, place: Place): boolean {
  const certainty = certaintyOf(name, place)
  if (certainty === undefined) return false
  const bare = withoutScheme(value)
  if (!couldBeCredential(bare)) return false
  if (place !== 'data') return certainty === 'sure' || bare.length >= 8
  // In data this is a constant, such as `INVALID_API_KEY`.
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(bare)) return false
  return certainty === 'sure' || SCHEME.test(value) || looksGenerated(bare)
}

/** Whether text that names no field, such as prose or code, assigns a credential. There, words are identifiers. */
export function isCredentialInProse(name: string, value: string): boolean {
  const bare = withoutScheme(value)
  const isCode = /^[a-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)+!?$/.test(bare) && !/\d\D+\d/.test(bare)
  const place = /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(name) && looksGenerated(bare) ? 'variable' : 'data'
  return (
    !isCode &&
    (/\d/.test(bare) || bare.length >= 20) &&
    countWords(bare) === 0 &&
    isCredential(name, value, place)
  )
}
