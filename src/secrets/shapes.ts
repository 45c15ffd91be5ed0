// Credentials that need no name. Every replayed call is searched for these, so the list is short.
// The long list is in `key-rules.ts`.
import { rememberTexts } from '../base/remember-last.ts'
import { isPlaceholder, REDACTED } from './credential.ts'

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
const OTHER_SHAPES = new RegExp(
  `${START}(?:${[
    String.raw`[sr]k_(?:live|test)_[A-Za-z\d]{20,}`,
    // A JSON Web Token.
    String.raw`eyJ[\w-]{8,2000}\.eyJ[\w-]{2,8000}\.[\w-]*`,
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z\d+/=\s\\]{16,10000}-----END [A-Z ]{0,20}PRIVATE KEY-----`,
  ].join('|')})`,
  'g',
)
const BEARER = /\bbearer\s{1,8}[\w.~+/-]{20,}=*/gi

const LOGIN = /(?<=:\/\/)([^\s/:@"'\\]{0,200})(?::([^\s/"'\\]{1,500}))?@(?=[\w[])/g
const SIGNED_QUERY = /\?(?=[^\s"'<>?]{0,8000}\b(?:sig|signature)=)[^\s"'<>?]+/gi
// Of S3, Google Cloud Storage, CloudFront and Azure.
const SIGNING_PARAMETER =
  /(?<=[?&;]|u0026)(x-(?:amz|goog)-[\w-]{1,40}|expires|policy|s[et]|sk[et])=[^&\\)#]+/gi

/** Replaces what has the shape of an LLM provider's key or a bearer token. Recordings of 0.1.0 rely on this list. */
export function hideProviderKeys(text: string): string {
  return text.replace(KEY_SHAPES, REDACTED).replace(BEARER, `Bearer ${REDACTED}`)
}

/** The same, with the other credentials that are most often found in prompts. */
export const hideKeyShapes: (text: string) => string = rememberTexts((text) => {
  const hidden = hideProviderKeys(text)
  return /eyJ|k_|-----B/.test(hidden) ? hidden.replace(OTHER_SHAPES, REDACTED) : hidden
})

/** Some services take a key as the user's name, with no password. */
function secretOfLogin(user: string, password: string | undefined): string | undefined {
  if (password === undefined) return /^(?=.*\d)[\w-]{20,}$/.test(user) ? user : undefined
  return isPlaceholder(password) || /^pass(?:word)?$/i.test(password) ? undefined : password
}

/** The passwords of the URLs in a text. */
export function passwordsIn(text: string): string[] {
  if (!text.includes('@') || !text.includes('://')) return []
  return [...text.matchAll(LOGIN)].flatMap(([, user = '', password]) => secretOfLogin(user, password) ?? [])
}

export function hidePasswordsInUrls(text: string): string {
  if (!text.includes('://')) return text
  return text.replace(LOGIN, (login, user: string, password?: string) => {
    const secret = secretOfLogin(user, password)
    return secret === undefined ? login : `${login.slice(0, -secret.length - 1)}${REDACTED}@`
  })
}

/** Replaces what is made anew each time that a URL is signed, such as its dates. */
export function hideSigning(text: string): string {
  if (!text.includes('://')) return text
  return text.replace(SIGNED_QUERY, (query) => query.replace(SIGNING_PARAMETER, `$1=${REDACTED}`))
}
