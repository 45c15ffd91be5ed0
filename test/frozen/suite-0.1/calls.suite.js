import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import { assertMetrics, Metrics, Scrubbers, withCassette } from 'llmh'
import { ask, openai } from './client.js'

const { SHOP_TOKEN, MCP_LOGIN, DATABASE_URL } = process.env

test('redacted: a variable in a prompt', async () => {
  assert.match(await ask(`Log in with ${SHOP_TOKEN} now.`, { api_key: SHOP_TOKEN }), /^Re: Log in with/)
})

test('scrubbed: an address, a login and a token', async () => {
  const prompt = 'Write to ann@example.com about mysql://ann:made-up-0002@db.example/a and eyJtYWRlIjoxfQ.eyJ1cCI6Mn0.bWFkZQ'
  const scrub = ['email', Scrubbers.custom(/eyJ\S+/, 'TOKEN')]
  assert.match(await withCassette('scrubbed', () => ask(prompt), { scrub }), /^Re: Write to/)
})

test('redacted wrongly: a status', async (t) => {
  await ask('Tell the customer.', { metadata: { authorization: 'APPROVED' } })
  assert.match(await ask('It was APPROVED today.'), /^Re: It was/)
  await t.snapshotLLM('The payment was APPROVED')
})

test('redacted wrongly: a tenant in a header', async () => {
  assert.equal(await ask('Hello.', {}, { headers: { 'x-tenant-key': 'acme-europe' } }), 'Re: Hello.')
})

test('redacted wrongly: the tenant of the test before', async () => {
  assert.match(await ask('Who is acme-europe?'), /^Re: Who is/)
})

test('redacted wrongly: a stop sequence', async () => {
  assert.equal(await ask('Count.', { stop: ['<eos-marker>'] }), 'Re: Count.')
})

test('left out wrongly: a parameter', async () => {
  assert.equal(await ask('Look it up.', {}, { query: { key: 'colour' } }), 'Re: Look it up.')
})

test('in clear: a hosted tool', async (t) => {
  const server_url = `https://mcp.example/sse?api_token=${MCP_LOGIN}`
  const tools = [{ type: 'mcp', server_url, headers: { 'X-Auth-Token': MCP_LOGIN } }]
  assert.equal(await ask('List my files.', { tools }), 'Re: List my files.')
  await t.snapshotLLM({ password: MCP_LOGIN, user: 'ann' })
})

test('in clear: a database', async () => {
  assert.match(await ask(`Describe ${DATABASE_URL} briefly.`), /^Re: Describe/)
})

test('judges', async () => {
  const rubric = 'The answer is polite.'
  const judges = [openai, new Anthropic()].map((client) => Metrics.llmJudge({ rubric, client }))
  for (const judge of judges) await assertMetrics('Thank you for waiting.', [judge])
})

test('a forked child', async () => {
  const child = fork(new URL('child.js', import.meta.url))
  const [[said], [code]] = await Promise.all([once(child, 'message'), once(child, 'exit')])
  assert.deepEqual([said, code], ['Re: Hello from a child.', 0])
})
