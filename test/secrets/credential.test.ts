import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isCredential } from '../../src/secrets/credential.ts'
import { noteKnownKeys } from '../../src/secrets/known-keys.ts'
import { Secrets } from '../../src/secrets/secrets.ts'

const VALUE = 'q7Zx41LmPa90Vt'
const hide = (text) => new Secrets().hideAlone(text)

test('a credential is a value that could be one, under a name that says so', () => {
  const cases = [
    ['X-Auth-Token', VALUE, 'header', true],
    ['Ocp-Apim-Subscription-Key', VALUE, 'header', true],
    ['appid', VALUE, 'url', true],
    ['api_token', VALUE, 'url', true],
    ['STRIPE_SECRET_KEY', VALUE, 'variable', true],
    ['SECRET_KEY_BASE', VALUE, 'variable', true],
    ['PGPASSWORD', VALUE, 'variable', true],
    ['refreshToken', VALUE, 'data', true],
    ['password', 'hunter2', 'data', true],
    ['api_key', 'my-secret-value', 'data', true],
    ['authorization', 'Bearer abc123', 'data', true],
    ['authorization', 'APPROVED', 'data', false],
    ['authorization', 'PENDING_MANUAL_REVIEW', 'data', false],
    ['authorization', 'AUTH-20931', 'data', false],
    ['access_token', 'not_found', 'data', false],
    ['password', 'must have 8 characters', 'data', false],
    ['api_key', 'your-api-key-here', 'data', false],
    ['token', '0xdAC17F958D2ee523a2206206994597C13D831ec7', 'data', false],
    ['key', VALUE, 'data', false],
    ['signature', VALUE, 'data', false],
    ['nextPageToken', VALUE, 'data', false],
    ['prompt_cache_key', VALUE, 'data', false],
    ['page_token', VALUE, 'url', false],
    ['key', 'colour', 'url', false],
    ['x-tenant-key', 'acme-europe', 'header', false],
    ['idempotency-key', VALUE, 'header', false],
    ['MY_TOKEN', '<eos-marker>', 'variable', false],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/home/a/key-1.json', 'variable', false],
    ['PWD', 'folder-123', 'variable', false],
  ]
  for (const [name, value, place, expected] of cases)
    assert.equal(isCredential(name, value, place), expected, `${name}: ${value}`)
})

test('a text gives up its credentials and keeps the rest', () => {
  for (const text of [
    'Run it with export DB_PASSWORD=§ set.',
    'MAPS_KEY=§\nDEBUG=1',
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
    'redis://:§@cache.example:6379',
    'https://b.example/a.png?X-Amz-Date=§&X-Amz-Signature=§&versionId=7',
    'https://b.example/a.png?sp=r&se=§&sig=§',
  ])
    assert.equal(hide(text.replaceAll('§', VALUE)), text.replaceAll('§', '[REDACTED]'))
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
    'Location: Building-42b, max_tokens=100000, the key: C-major-7',
  ])
    assert.equal(hide(text), text)
})

test('a short credential is hidden only where it stands alone', () => {
  const secrets = new Secrets()
  secrets.note('password', 'test12', 'data')
  assert.equal(secrets.hide('test12, test123 and latest12'), '[REDACTED], test123 and latest12')
})

test('secretlint’s rules know keys that a replay does not look for', () => {
  const keys = [`glpat-${'a1B2'.repeat(5)}`, `xoxb-${'12-'.repeat(2)}${VALUE}`, `npm_${'a1B2'.repeat(9)}`]
  const text = String.raw`Try ${keys[0]} or ${keys[1]}\n${keys[2]}`
  const secrets = new Secrets()
  assert.equal(secrets.hide(text), text)
  noteKnownKeys(secrets, [text])
  assert.equal(secrets.hide(text), String.raw`Try [REDACTED] or [REDACTED]\n[REDACTED]`)
})
