/** Headers, URLs and variables are where credentials travel, so a name says more there than in data. */
export type Place = 'header' | 'url' | 'variable' | 'data'

/** `sure` names mean nothing but a credential. `likely` ones, such as `token`, also have other uses. */
export type Certainty = 'sure' | 'likely'

const KEY_KINDS =
  'api|access|account|admin|app|application|auth|client|consumer|encryption|functions|licen[cs]e|master|private|role|secret|service|signing|subscription|virtual'
const TOKEN_KINDS = 'access|api|auth|authorization|bearer|bot|private|refresh|secret|security|session'
const SURE = `(?:${KEY_KINDS}) ?keys?(?: string)?|(?:${TOKEN_KINDS}) ?tokens?|\\bid token|secrets?|pass ?(?:words?|wd|phrase)|credentials?|connection ?string`
const ENDS_SURE = new RegExp(`(?:${SURE})$`)
const HOLDS_SURE = new RegExp(`(?:${SURE}|\\btoken)\\b`)

const LIKELY: Record<Place, RegExp> = {
  // `signature` is left out: providers need theirs back unchanged. A bare `key` is mostly a map's.
  data: /(?:\b(?:token|auth|authentication|authori[sz]ation|bearer|cookie|jwt|pwd)|^x .*key)$/,
  header:
    /(?:key|token|auth|authentication|authorization|cookie|jwt|signature|session(?: id)?)$|^openai (?:organization|project)$/,
  url: /\b(?:key|token|auth|authorization|jwt|pass|pwd|sig|signature|app ?id|ak|access ?key ?id)$/,
  variable: /(?:\b(?:key|token|auth|authorization|cookie|jwt|pass|pat|app ?id|access key id)| pwd)$/,
}

// Keys and tokens that open nothing, and names that only describe a credential.
const OTHER_USE =
  /\b(?:idempotency|cache|public|partition|sort|primary|foreign|object|row|routing|page|pagination|next|continuation|cursor|sync|bos|eos|pad|stop|unk) ?(?:key|token)$/
const DESCRIBES =
  /\b(?:arn|count|dir|endpoint|file|header|id|length|limit|name|path|ttl|type|ur[il]|version)$/

/** `xApiKey2` and `X_API_KEY` both give `x api key`. */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim()
}

function judge(name: string, place: Place): Certainty | undefined {
  const words = wordsOf(name)
  if (OTHER_USE.test(words)) return undefined
  if (ENDS_SURE.test(words)) return 'sure'
  if (LIKELY[place].test(words)) return 'likely'
  return place !== 'data' && HOLDS_SURE.test(words) && !DESCRIBES.test(words) ? 'likely' : undefined
}

const LONGEST_NAME = 100
const MOST_REMEMBERED = 5000
const verdicts: Record<Place, Map<string, Certainty | false>> = {
  header: new Map(),
  url: new Map(),
  variable: new Map(),
  data: new Map(),
}

/** How surely a name says that its value is a credential. Each field of each call asks, so answers are kept. */
export function certaintyOf(name: string, place: Place): Certainty | undefined {
  if (name.length > LONGEST_NAME) return undefined
  const known = verdicts[place]
  let verdict = known.get(name)
  if (verdict === undefined) {
    if (known.size >= MOST_REMEMBERED) known.clear()
    known.set(name, (verdict = judge(name, place) ?? false))
  }
  return verdict || undefined
}

/** The parts of a signed URL that are made anew with each signature. */
export function isSigningParameter(name: string): boolean {
  return /^x-(?:amz|goog)-/i.test(name)
}

/** Whether a query parameter of this name may hold a credential. */
export function isSecretParameter(name: string): boolean {
  return isSigningParameter(name) || certaintyOf(name, 'url') !== undefined
}
