// llmh 0.1.0 hid any value of 8 characters under these names, in all tests of a process, so its files have
// `[REDACTED]` for words such as `APPROVED`. Its rule is kept to find what it stored. Nothing is written by it.
import type { TextChange } from '../base/json/rewrite-json.ts'
import { sharedState } from '../base/shared-state.ts'
import { variables } from '../base/variables.ts'
import { isSentence, REDACTED, withoutScheme } from './credential.ts'
import type { Visit } from './find.ts'
import { applyScrubbers, type Hiding } from './hiding.ts'
import type { Place } from './names.ts'
import { hideProviderKeys } from './shapes.ts'

const NAMES: Record<Place, RegExp> = {
  header: /auth(?:orization)?$|key$|token$|secret|password|^cookie$|^openai-(?:organization|project)$/i,
  url: /^(?:(?:api[-_]?|subscription-)?key|(?:access[-_]?|auth[-_]?)?token|sig|signature|client_secret|x-(?:amz|goog)-.+)$/i,
  data: /^(?:(?:x-)?api[-_]?key(?:_?string)?|encoded_api_key|authorization(?:_token)?|access_token|client_secret|connection_string)$/i,
  variable: /(?:API_?KEY|ADMIN_KEY|ACCESS_KEY|_TOKEN|_SECRET|BEARER_TOKEN_\w+)$/,
}

const values = sharedState('once-hidden', () => new Set<string>())

export const noteOnceHidden: Visit = (name, value, place) => {
  if (value.length < 8 || !NAMES[place].test(name) || name === 'idempotency-key') return
  // AWS signs each request anew, and no text quotes such a header.
  if (value.startsWith('AWS4-') || (place === 'data' && isSentence(value))) return
  const secret = withoutScheme(value)
  if (secret.length >= 8 && !/^(?:[a-z]{1,15}|\d{1,11})$/.test(secret) && !REDACTED.includes(secret))
    values.add(secret)
}

export function wasSecretParameter(name: string): boolean {
  return NAMES.url.test(name)
}

/** Scrubs a text as 0.1.0 would by now. The user's scrubbers saw more then, such as a whole JSON Web Token. */
export function releasedScrub({ scrubbers }: Hiding): TextChange {
  for (const [name, value = ''] of Object.entries(variables())) noteOnceHidden(name, value, 'variable')
  const longestFirst = [...values].sort((a, b) => b.length - a.length)
  return (text) => {
    const hidden = longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
    return applyScrubbers(hideProviderKeys(hidden), scrubbers)
  }
}
