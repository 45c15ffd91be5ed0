import assert from 'node:assert/strict'
import { test } from 'node:test'
import { findConfigFlaw } from '../../src/config/check-config.ts'
import { judge } from '../../src/secrets/credential.ts'
import { rewriteJson } from '../../src/base/json/rewrite-json.ts'
import { Secrets } from '../../src/secrets/secrets.ts'

const VALUE = 'q7Zx41LmPa90Vt'
const SHA = '2b9d6e01c7a4f3588d10be92c64a7f05d3e1b8c9'
const hide = (text, notSecret) => new Secrets(notSecret).hideAlone(text)

function hideJson(value, notSecret) {
  const secrets = new Secrets(notSecret)
  secrets.noteJson(value)
  return rewriteJson(value, secrets.hide)
}

test('the value decides, and a name says only where to look', () => {
  const cases = {
    credential: [
      ['X-Auth-Token', VALUE, 'header'],
      ['Ocp-Apim-Subscription-Key', VALUE, 'header'],
      ['appid', VALUE, 'url'],
      ['api_token', VALUE, 'url'],
      ['STRIPE_SECRET_KEY', VALUE, 'variable'],
      ['SECRET_KEY_BASE', VALUE, 'variable'],
      ['PGPASSWORD', VALUE, 'variable'],
      ['refreshToken', VALUE, 'data'],
      ['SecretString', VALUE, 'data'],
      ['OPENAI_API_KEY', 'our-gateway-key-1', 'variable'],
      ['authorization', 'our-gateway-key', 'login header'],
    ],
    doubtful: [
      ['password', 'hunter2', 'data'],
      ['DB_PASSWORD', '84920175', 'variable'],
      ['api_key', 'acme-prod-77', 'data'],
      ['authorization', 'abc123', 'header'],
      ['SHOP_TOKEN', 'shop-token-01', 'variable'],
      ['DB_PASSWORD', 'correct-horse-battery', 'variable'],
      ['WEATHER_KEY', 'our-weather-key', 'variable'],
      ['mapsKey', VALUE, 'data'],
      ['priorAuthorization', 'PA7X29K41B08', 'data'],
    ],
    undefined: [
      ['priorAuthorization', 'APPROVED-2026-03-01', 'data'],
      ['authorization', 'PENDING_MANUAL_REVIEW', 'data'],
      ['authorization', 'AUTH-20931', 'data'],
      ['roleKey', 'org_super_admin', 'data'],
      ['secret', 'staging-db-password', 'data'],
      ['credentials', 'MD, FACC', 'data'],
      ['access_token', 'not_found', 'data'],
      ['password', 'must have 8 characters', 'data'],
      ['password', 'Anmeldeinformationen', 'data'],
      ['api_key', 'your-api-key-here', 'data'],
      ['token', '0xdAC17F958D2ee523a2206206994597C13D831ec7', 'data'],
      ['key', VALUE, 'data'],
      ['signature', VALUE, 'data'],
      ['nextPageToken', VALUE, 'data'],
      ['prompt_cache_key', VALUE, 'data'],
      ['secretId', VALUE, 'data'],
      ['page_token', VALUE, 'url'],
      ['key', 'colour', 'url'],
      ['key', 'PROJ-1234', 'url'],
      ['x-api-key', 'acme-europe', 'login header'],
      ['x-tenant-key', 'acme-europe', 'header'],
      ['idempotency-key', VALUE, 'header'],
      ['MY_TOKEN', '<eos-marker>', 'variable'],
      ['OPENAI_API_KEY', 'ollama', 'variable'],
      ['UPLOAD_KEY', `uploads/${VALUE}`, 'variable'],
      ['S3_KEY', 'reports/2026/q3-summary.pdf', 'variable'],
      ['GOOGLE_APPLICATION_CREDENTIALS', '/home/a/key-1.json', 'variable'],
      ['PWD', 'folder-123', 'variable'],
    ],
  }
  for (const [verdict, rows] of Object.entries(cases))
    for (const [name, value, place] of rows)
      assert.equal(String(judge(name, value, place)), verdict, `${name}: ${value}`)
})

test('a text gives up its credentials and keeps the rest', () => {
  for (const text of [
    'Run it with export DB_PASSWORD=§ set.',
    'MAPS_KEY=§\nDEBUG=1',
    'password       = "§"',
    'const apiKey: string = "§"',
    'apiKey := "§"',
    'os.environ["API_KEY"] = "§"',
    'SECRET_KEY_BASE=§',
    'API_KEY_PROD=§',
    '<wsse:Password Type="http://docs.example/2004/01/username-token-profile-1.0#PasswordText">§</wsse:Password>',
    '§ is my API key.',
    ' id | email | api_key\n----+-------+--------\n  1 | ann   | §\n',
    `{ api_key: \x1B[32m'§'\x1B[39m }`,
    '\x1B[01;31mAPI_KEY\x1B[m=§',
    `define( 'AUTH_SALT', '§' );`,
    'db.example:5432:shop:ann:§',
    'https://a.example/?next=https%3A%2F%2Fb.example%2F%3Fapi_key%3D§%26page%3D2',
    'user,api_key\nann,§\n',
    `curl -H 'X-Api-Key: §' https://a.example`,
    'Authorization: Bearer §',
    'The password: §.',
    'Review this: {"env":[{"name":"DB_PASSWORD","value":"§"}]}',
    'env:\n  - name: DB_PASSWORD\n    value: §\n',
    '<login><password>§</password></login>',
    'deploy --token § --force',
    'curl -s -u ann:§ https://a.example',
    `const client = new Client({ apiKey: '§' })`,
    'It gave {"access_token":"§","expires_in":60} back',
    String.raw`It gave "{\"client_secret\": \"§\"}"`,
    'See https://a.example/weather?q=Leeds&appid=§.',
    'https://a.example/get?api_key=§&q=cats&f=1#top',
    'api_key=§&q=cats',
    'redis://:§@cache.example:6379',
    'https://b.example/a.png?X-Amz-Date=§&X-Amz-Signature=§&versionId=7',
    'https://b.example/a.png?sp=r&se=§&sig=§',
  ])
    assert.equal(hide(text.replaceAll('§', VALUE)), text.replaceAll('§', '[REDACTED]'))
  assert.equal(hide('DB_PASSWORD=a7&Kp(2;xQ9#mZ4v\nDEBUG=1'), 'DB_PASSWORD=[REDACTED]\nDEBUG=1')
  const pem = `-----BEGIN PRIVATE KEY-----\n${'MIIE'.repeat(16)}\n-----END PRIVATE KEY-----`
  assert.equal(hide(`${pem} eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln`), '[REDACTED] [REDACTED]')
})

test('code and prose about credentials stay as they are', () => {
  for (const text of [
    'const token = response.data.accessToken2',
    'api_key = os.environ["OPENAI_API_KEY"]',
    'password = hash_sha256(password)',
    'interface Login { password: string; token: Uint8Array }',
    'apiKey: process.env.S3_KEY,',
    'Pass --token followed by it, or --max-tokens 100000. <key>CFBundleName2</key>',
    '- name: API_KEY_FILE\n  value: /run/secrets/key1',
    'Authorization: Bearer ${token}',
    'postgres://user:password@localhost/db and ssh://git@host.example/repo',
    'git checkout -b sk-1234-fix-login-redirect',
    'secret: Uint8Array, and so each Uint8Array',
    'The bearer instruments/certificates were seized.',
    'Set OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx or SLACK_TOKEN=xoxb-your-bot-token-goes-here',
    `{ tokens: 12, request_id: '${VALUE}' }, it said`,
    `Fix token refresh (${SHA})`,
    `The password bug was fixed in ${SHA}.`,
    `84c4420 Add password reset\n${SHA} Fix login`,
    'golang.org/x/oauth2 v0.1.0 h1:isLCZuhj4v+tYv7eskaN4v/TM+A1begWWgyVJDdl1+Y=',
    `const TOKEN_CHARS = 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789'`,
    `Reset your password: https://shop.example/help/${VALUE}${VALUE}`,
    'Location: Building-42b, max_tokens=100000, the key: C-major-7',
  ])
    assert.equal(hide(text), text)
})

test('a credential is found in each form that a tool gives it', () => {
  for (const put of [
    (value) => ({ Name: 'db', SecretString: value }),
    (value) => ({ auth: { user: 'ann', pass: value } }),
    (value) => ({ $map: [['apiKey', value]] }),
    (value) => ({ secrets: { stripe: value } }),
    (value) => ({ Name: '/prod/db/password', Value: value }),
    (value) => ({ option_name: 'smtp_password', option_value: value }),
    (value) => ({ args: ['deploy', '--token', value] }),
    (value) => ({ columns: ['user', 'password'], rows: [['ann', value]] }),
  ])
    assert.deepEqual(hideJson(put(VALUE)), put('[REDACTED]'))
})

test('a credential is hidden inside text that travels as bytes or base64, which stays well formed', () => {
  const file = (value) =>
    Buffer.from(`# The settings of the shop, which are not to be shared.\nAPI_KEY=${value}\nDEBUG=1\n`)
  for (const encode of [
    (bytes) => bytes.toString('base64'),
    (bytes) => bytes.toString('hex'),
    (bytes) => `data:text/plain;base64,${bytes.toString('base64')}`,
    (bytes) => `Decode ${bytes.toString('base64')} for me.`,
    (bytes) => bytes.toString('base64').replace(/.{60}/g, '$&\n'),
    (bytes) => JSON.stringify({ content: bytes.toString('base64').replace(/.{60}/g, '$&\n') }),
    (bytes) => JSON.stringify({ file: bytes }, null, 2),
  ])
    assert.equal(hide(encode(file(VALUE))), encode(file('[REDACTED]')))
  const image = Buffer.from([137, 80, 78, 71, 0, 1, ...file(VALUE)]).toString('base64')
  assert.equal(hide(image), image)
})

test('a doubtful value has a mark of its own, and is hidden only where it stands alone', () => {
  const secrets = new Secrets()
  for (const value of ['qwer12', 'qwer13']) secrets.note('password', value, 'data')
  const hidden = secrets.hide('qwer12 qwer13 qwer123 laqwer12')
  assert.match(hidden, /^(\[REDACTED:\w{6}\]) (?!\1)\[REDACTED:\w{6}\] qwer123 laqwer12$/)
  assert.equal(secrets.restore(hidden), 'qwer12 qwer13 qwer123 laqwer12')
  assert.match(
    hide('postgres://shop:postgres@db/postgres'),
    /^postgres:\/\/shop:\[REDACTED:\w{6}\]@db\/postgres$/,
  )
})

test('a vendor’s key needs no name', () => {
  const long = VALUE.repeat(3)
  const keys = [
    ...[
      'glpat-',
      'npm_',
      'ghp_',
      'github_pat_',
      'sk-ant-api03-',
      'sk_live_',
      'shpat_',
      'lin_api_',
      'hvs.',
    ].map((start) => start + long),
    `xoxb-12-12-${VALUE}`,
    `SG.${long}.${long}`,
  ]
  for (const key of keys)
    assert.equal(hide(String.raw`Try ${key} or\n${key}.`), String.raw`Try [REDACTED] or\n[REDACTED].`)
  assert.equal(
    hide(`https://hooks.slack.com/services/T012/B034/${long}`),
    'https://hooks.slack.com/services/[REDACTED]',
  )
})

test('the ids of an account go from the path of a signed URL, and from no other', () => {
  const path = `https://b.example/private/org-Hn5Rc8Qw7Yu3AbCdEfGh/user-b81Kd02MzGhIjKlMnOp/img-1.png`
  assert.equal(
    hide(`${path}?sig=${VALUE}`),
    'https://b.example/private/org-REDACTED/user-REDACTED/img-1.png?sig=[REDACTED]',
  )
  assert.equal(hide(`${path}?size=2`), `${path}?size=2`)
})

test('many values are hidden at once', () => {
  const rows = (value) => Array.from({ length: 300 }, (_, id) => ({ id, token: value(id) }))
  assert.equal(
    hide(JSON.stringify(rows((id) => `${id}${VALUE}${id}`))),
    JSON.stringify(rows(() => '[REDACTED]')),
  )
})

test('notSecret frees a name, a name with its owner, or a value, and no provider’s key', () => {
  const jwt = 'eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln'
  const value = {
    share_token: VALUE,
    payment: { authorization: `a${VALUE}1` },
    token: `cur_b${VALUE}`.replace('q7', 'r8'),
    fixture: jwt,
  }
  assert.deepEqual(hideJson(value, ['shareToken', 'payment.authorization', /^cur_/, 'fixture']), value)
  assert.equal(JSON.stringify(hideJson(value)).match(/REDACTED/g).length, 4)
  for (const start of ['sk-proj-', 'glpat-'])
    assert.deepEqual(hideJson({ token: start + VALUE + VALUE }, ['token']), { token: '[REDACTED]' })
})

test('a notSecret that would free a provider’s key or a login header is an error', () => {
  for (const entry of [
    'Authorization',
    'x-api-key',
    'OPENAI_API_KEY',
    'headers.authorization',
    /auth/i,
    /_KEY$/,
    /^sk-/,
    /./,
  ])
    assert.match(
      findConfigFlaw({ notSecret: [entry] })?.message ?? '',
      /^"notSecret\[0\]" is .* which would leave /,
      String(entry),
    )
  for (const notSecret of ['token', [''], [7]])
    assert.match(findConfigFlaw({ notSecret }).message, /must be .*names? or (?:a )?regular/)
  assert.equal(
    findConfigFlaw({ notSecret: ['apiKey', 'token', 'payment.authorization', /^cur_/] }),
    undefined,
  )
})

test('a second copy of llmh hides what the hooks of the first have met', async () => {
  const copy = await import('../../src/secrets/secrets.ts?copy')
  assert.notEqual(copy.Secrets, Secrets)
  const ofHooks = new Secrets()
  ofHooks.noteJson({ apiKey: VALUE })
  assert.equal(new copy.Secrets().forTest(ofHooks).hide(`Use ${VALUE}.`), 'Use [REDACTED].')
})

test('a known value is hidden in a message that cuts it short', () => {
  const secrets = new Secrets()
  secrets.note('OUR_API_KEY', SHA, 'variable')
  for (const ellipsis of ['…', '...'])
    assert.equal(
      secrets.hideAlone(`expected '${SHA.slice(0, 37)}${ellipsis}' to be`),
      `expected '[REDACTED]${ellipsis}' to be`,
    )
  const others = `${SHA.slice(0, 7)}… and ${SHA.slice(0, 14)}ff…`
  assert.equal(secrets.hideAlone(others), others)
})
