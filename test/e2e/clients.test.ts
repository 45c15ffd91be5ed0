import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { expectExit, repository } from '../support/project.ts'
import { RECORD } from '../support/upstream.ts'
import { pinnedProject, startProviderHosts } from '../network/provider-hosts.ts'
import { serviceAccount } from '../network/service-account.ts'

const CREDENTIALS = {
  GEMINI_API_KEY: 'dummy-gemini-key-0001',
  GOOGLE_APPLICATION_CREDENTIALS: 'account.json',
  MISTRAL_API_KEY: 'dummy-mistral-key-0001',
  AZURE_OPENAI_API_KEY: 'dummy-azure-key-0001',
  AZURE_OPENAI_ENDPOINT: 'https://shop.openai.azure.com',
  AWS_ACCESS_KEY_ID: 'dummy-aws-id-0001',
  AWS_SECRET_ACCESS_KEY: 'dummy-aws-secret-0001',
  AWS_REGION: 'us-east-1',
}

test('every client records, and replays with no key and no connection', async (t) => {
  const hosts = await startProviderHosts(t)
  const project = pinnedProject(hosts, ['clients.js'], { 'account.json': serviceAccount() })

  const { stdout } = expectExit(await project.run('clients.js', { ...RECORD, ...CREDENTIALS }), 0)
  const titles = [...stdout.matchAll(/^✔ (.+) \([\d.]+ms\)$/gm)].map(([, title]) => title)
  const calls = hosts.requests.filter(({ host }) => host !== 'oauth2.googleapis.com')
  assert.equal(calls.length, 2 * titles.length, calls.map(({ host, url }) => host + url).join('\n'))
  assert.equal(project.list('cassettes').length, titles.length)
  assert.doesNotMatch(project.recorded(), /dummy-|live-token|oauth2|tiktoken/)

  const connections = hosts.connections
  project.remove('account.json')
  const replay = expectExit(await project.run('clients.js', { OPENAI_API_KEY: '' }), 0)
  assert.equal(hosts.connections, connections)
  assert.doesNotMatch(replay.stderr, /localStorage|llmh/)

  await t.test('the table in the docs lists just these', () => {
    const page = readFileSync(join(repository, 'docs/clients.md'), 'utf8')
    const [table] = /^\| Client .*\n(?:\|.*\n)+/m.exec(page)
    const rows = table.trim().replaceAll('`', '').split('\n').slice(2)
    assert.deepEqual(
      rows.map((row) => row.slice(1, -1).trim().replace(/ +/g, ' ')),
      titles,
    )
  })
})
