// Credentials under their usual names and wrappings, and values that only look like them.
import fc from 'fast-check'

/** Both ends are marked, so that half a credential is found too. */
export const credential = fc
  .stringMatching(/^[A-Za-z\d]{4}[\w.~+/-]{0,12}\d[A-Za-z\d]{4}$/)
  .map((middle) => `HEAD${middle}TAIL`)
export const LEAK = /HEAD|TAIL/

const field = fc.constantFrom(
  'api_key',
  'apiKey',
  'access_token',
  'refreshToken',
  'client_secret',
  'password',
  'token',
  'secret',
  'Authorization',
  'private_key',
  'X-Auth-Token',
  'AWS_SECRET_ACCESS_KEY',
)
const header = fc.constantFrom('Authorization', 'X-Auth-Token', 'x-api-key', 'X-Shop-Key', 'Private-Token')
const parameter = fc.constantFrom(
  'api_key',
  'api_token',
  'key',
  'appid',
  'access_token',
  'sig',
  'X-Amz-Signature',
)

/** Functions that put a value, which may be `undefined`, where credentials go. */
export const home = fc.oneof(
  field.map((name) => (value) => ({ [name]: value, user: 'ann' })),
  field.map((name) => (value) => [{ name, value }]),
  header.map((name) => (value) => ({ headers: { [name]: value, accept: 'text/plain' } })),
  header.map((name) => (value) => ({ headers: [[name, `Bearer ${value}`]] })),
  parameter.map(
    (name) => (value) => `Open https://a.example/x?q=1&${name}=${encodeURIComponent(value)} now.`,
  ),
  field.map((name) => (value) => `Use these:\n${name}: ${value}\nuser: ann`),
  fc.constant((value) => `postgres://shop:${encodeURIComponent(value)}@db.example/shop`),
)

const layer = fc.constantFrom(
  (value) => ({ inner: value, count: 1 }),
  (value) => ['first', value],
  (value) => JSON.stringify({ result: value }),
  (value) => JSON.stringify([value], null, 2),
)

/** A function that buries a value in up to four objects, lists and strings of JSON. */
export const wrapping = fc
  .array(layer, { maxLength: 4 })
  .map((layers) => (value) => layers.reduce((inner, wrap) => wrap(inner), value))

const STATUSES = ['APPROVED', 'DECLINED', 'PENDING_REVIEW', 'not-allowed', 'Expired', 'refused by the bank']
const IDS = ['order-20931', 'q7Zx41LmPa90Vt', 'b81Kd02MzQw7Yu', 'acme-europe', 'undefined', '']
const twoOf = (values) => fc.uniqueArray(fc.constantFrom(...values), { minLength: 2, maxLength: 2 })

/** `[name, [one value, another]]`, of which neither is a credential. */
export const ordinary = fc.oneof(
  fc.tuple(field, twoOf(STATUSES)),
  fc.tuple(
    fc.constantFrom('key', 'id', 'signature', 'next_page_token', 'prompt_cache_key', 'author', 'note'),
    twoOf([...STATUSES, ...IDS]),
  ),
)
