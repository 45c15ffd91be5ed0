import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createFrameworkProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const files = { 'ask.js': readFileSync(new URL('fixtures/proxied-clients.js', import.meta.url)) }
const exec = (...clients) => ['exec', '--cassette', 'ask', '--', process.execPath, 'ask.js', ...clients]
const AZURE_PATH = '/openai/deployments/small/chat/completions?api-version=2024-10-21'
const AZURE_KEY = 'dummy-azure-key-0001'
const keysAt = ({ requests }) =>
  requests.map(({ url, headers }) => [
    url,
    headers['api-key'] ?? headers['x-api-key'] ?? headers.authorization,
  ])

test('each key goes to its own provider, at the path that it serves', async (t) => {
  const [openai, azure, anthropic] = [await startUpstream(t), await startUpstream(t), await startUpstream(t)]
  const project = createFrameworkProject(files)
  const live = {
    ...RECORD,
    // This keeps the route to OpenAI on loopback, and AzureOpenAI does not read it.
    OPENAI_API_BASE: `${openai.url}/v1`,
    AZURE_OPENAI_ENDPOINT: azure.url,
    AZURE_OPENAI_API_KEY: AZURE_KEY,
    ANTHROPIC_BASE_URL: anthropic.url,
  }
  const all = exec('openai', 'azure', 'advised', 'anthropic')
  const { stdout } = expectExit(await project.cli(all, live), 0)
  assert.equal(expectExit(await project.cli(all), 0).stdout, stdout)
  assert.match(expectExit(await project.cli(exec('endpoint'), live), 1).stderr, /give it `baseURL: null`/)
  assert.deepEqual(keysAt(openai), [['/v1/chat/completions', `Bearer ${RECORD.OPENAI_API_KEY}`]])
  assert.deepEqual(keysAt(azure), Array(2).fill([AZURE_PATH, AZURE_KEY]))
  assert.deepEqual(keysAt(anthropic), [['/v1/messages', RECORD.ANTHROPIC_API_KEY]])
})

test('a project that uses only Azure may pass its endpoint, and replays with no variable', async (t) => {
  const azure = await startUpstream(t)
  const project = createFrameworkProject(files)
  const live = { LLMH_MODE: 'record', AZURE_OPENAI_ENDPOINT: azure.url, AZURE_OPENAI_API_KEY: AZURE_KEY }
  expectExit(await project.cli(exec('endpoint'), live), 0)
  assert.equal(expectExit(await project.cli(exec('endpoint')), 0).stdout, 'Answer 1\n')
  assert.deepEqual(keysAt(azure), [[AZURE_PATH, AZURE_KEY]])
  const key = ['exec', '--cassette', 'ask', '--', process.execPath, '-p', 'process.env.OPENAI_API_KEY']
  assert.equal((await project.cli(key)).stdout, 'undefined\n')
})
