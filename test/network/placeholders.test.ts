import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { supplyPlaceholders } from '../../src/network/placeholders/placeholders.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'

/** The variables that hold a placeholder afterwards, with their values. */
function supplied({ mode = 'replay', env = {}, files = {}, config = {}, root = createProject(files).dir }) {
  const real = process.env
  process.env = { HOME: root, ...env }
  try {
    supplyPlaceholders({ root, mode, config } as never)
    return Object.fromEntries(
      Object.entries(process.env).filter(([, value]) => value.includes('llmh-placeholder')),
    )
  } finally {
    process.env = real
  }
}

test('an unset, empty or blank key gets a placeholder, and a real one stays', () => {
  const keys = supplied({ env: { OPENAI_API_KEY: '', GROQ_API_KEY: ' ', MISTRAL_API_KEY: 'dummy' } })
  assert.ok(keys.OPENAI_API_KEY && keys.GROQ_API_KEY && keys.ANTHROPIC_API_KEY)
  assert.equal(keys.MISTRAL_API_KEY, undefined)
})

test('recording and passthrough get none', () => {
  for (const mode of ['record', 'passthrough']) assert.deepEqual(supplied({ mode }), {})
})

test('placeholderKeys switches them off, or names them', () => {
  assert.deepEqual(supplied({ config: { placeholderKeys: false } }), {})
  assert.deepEqual(Object.keys(supplied({ config: { placeholderKeys: ['OUR_GATEWAY_KEY'] } })), [
    'OUR_GATEWAY_KEY',
  ])
})

test('hybrid never hides a key that a .env file would supply', () => {
  const files = {
    '.env': Buffer.from(
      '\uFEFFexport OPENAI_API_KEY = "dummy"\r\n# GROQ_API_KEY=dummy\r\nXAI_API_KEY=\r\n',
      'utf16le',
    ),
    '.env.local': 'MISTRAL_API_KEY=dummy',
    '.env.example': 'CO_API_KEY=yours',
    '.env.d/other': '',
  }
  const keys = supplied({ mode: 'hybrid', files })
  assert.ok(!keys.OPENAI_API_KEY && !keys.MISTRAL_API_KEY)
  assert.ok(keys.GROQ_API_KEY && keys.XAI_API_KEY && keys.CO_API_KEY)
  assert.ok(supplied({ files }).OPENAI_API_KEY)
})

test("hybrid never hides a key in a workspace root's .env, whatever stands around it", () => {
  const env = 'a note\nOPENAI_API_KEY=dummy\n\t# XAI_API_KEY=dummy\nGROQ_API_KEY: dummy\nCO_API_KEY= # none\n'
  const { path } = createProject({ '.env': env, 'packages/shop/package.json': '{}' })
  const keys = supplied({ mode: 'hybrid', root: path('packages/shop') })
  assert.ok(!keys.OPENAI_API_KEY && !keys.GROQ_API_KEY)
  assert.ok(keys.XAI_API_KEY && keys.CO_API_KEY)
})

test("a client's key gets a placeholder where that client is installed", () => {
  const files = {
    'node_modules/@anthropic-ai/foundry-sdk/index.js': '',
    'node_modules/@ai-sdk/azure/index.js': '',
  }
  const keys = supplied({ files })
  assert.ok(keys.ANTHROPIC_FOUNDRY_API_KEY && keys.AZURE_API_KEY && keys.AZURE_RESOURCE_NAME)
  assert.equal(keys.DEEPINFRA_API_KEY, undefined)
  assert.equal(supplied({ files, mode: 'hybrid' }).AZURE_RESOURCE_NAME, undefined)
  const login = { ...files, 'package.json': '{ "dependencies": { "@azure/identity": "4" } }' }
  assert.equal(supplied({ files: login }).ANTHROPIC_FOUNDRY_API_KEY, undefined)
})

const HIDDEN_LOGINS = [
  ['ANTHROPIC_API_KEY', { env: { ANTHROPIC_AUTH_TOKEN: 'dummy' } }],
  ['ANTHROPIC_API_KEY', { files: { '.config/anthropic/active_config': 'default' } }],
  ['GEMINI_API_KEY', { env: { GOOGLE_API_KEY: 'dummy' } }],
  [
    'GOOGLE_APPLICATION_CREDENTIALS',
    { files: { '.config/gcloud/application_default_credentials.json': '{}' } },
  ],
  ['AZURE_OPENAI_API_KEY', { files: { 'package.json': '{ "dependencies": { "@azure/identity": "4" } }' } }],
  ['AWS_ACCESS_KEY_ID', { env: { AWS_PROFILE: 'work' } }],
  ['AWS_ACCESS_KEY_ID', { files: { '.aws/credentials': '' } }],
  ['AWS_REGION', { files: { '.env': 'AWS_REGION=eu-west-1' } }],
  ['AI_GATEWAY_API_KEY', { env: { VERCEL_OIDC_TOKEN: 'dummy' } }],
] as const

test('hybrid supplies nothing that an SDK would take over another login', () => {
  for (const [variable, machine] of HIDDEN_LOGINS) {
    const files = {
      'node_modules/google-auth-library/index.js': '',
      ...('files' in machine && machine.files),
    }
    assert.ok(
      supplied({ mode: 'hybrid', files: { 'node_modules/google-auth-library/index.js': '' } })[variable],
      variable,
    )
    assert.equal(supplied({ mode: 'hybrid', ...machine, files })[variable], undefined, variable)
  }
})

test('replay needs no AWS login, and leaves the one there is to other services', () => {
  const keys = supplied({ env: { AWS_PROFILE: 'work' } })
  assert.ok(keys.AWS_BEARER_TOKEN_BEDROCK)
  assert.equal(keys.AWS_ACCESS_KEY_ID, undefined)
})

test("Google's placeholder is a credentials file of placeholders", () => {
  const { GOOGLE_APPLICATION_CREDENTIALS } = supplied({
    config: { placeholderKeys: ['GOOGLE_APPLICATION_CREDENTIALS'] },
  })
  assert.equal(
    JSON.parse(readFileSync(GOOGLE_APPLICATION_CREDENTIALS, 'utf8')).refresh_token,
    'llmh-placeholder',
  )
})

test("the docs' config limits the placeholders, and a wrong value is refused", async () => {
  const list = "console.log(Object.keys(process.env).filter((name) => name.endsWith('_KEY')).join())"
  const project = createProject({
    'llmh.config.js': examplesOf('docs/clients.md')['placeholders/llmh.config.js'],
    'list.js': list,
  })
  const run = () => project.node(['--import', 'llmh/register', 'list.js'])
  assert.equal(expectExit(await run(), 0).stdout, 'ANTHROPIC_API_KEY,OUR_GATEWAY_KEY\n')
  project.write('llmh.config.js', 'export default { placeholderKeys: true }')
  assert.match(
    expectExit(await run(), 2).stderr,
    /"placeholderKeys" must be a list of variable names, or false/,
  )
})
