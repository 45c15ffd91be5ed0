import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

// What jsdom and happy-dom send, and what they need to see.
const PAGE = `
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { request } from 'node:http'
import { test } from 'node:test'
import { llmCalls } from 'llmh'

const origin = 'http://localhost:3000'
async function send(method, headers, body) {
  const sent = request(process.env.OPENAI_BASE_URL + '/chat/completions', { method, headers: { origin, ...headers } })
  const [reply] = await once(sent.end(body), 'response')
  await reply.toArray()
  assert.equal(reply.headers['access-control-allow-origin'], origin)
}

test('from a page', async () => {
  await send('OPTIONS', { 'access-control-request-method': 'POST' })
  await send('POST', { 'content-type': 'application/json' }, JSON.stringify({ model: 'small', messages: [] }))
  assert.equal(llmCalls().length, 1)
})`

test('a page may read a replayed reply, and its preflight is no call', async (t) => {
  const upstream = await startUpstream(t)
  const project = createProject({ 'a.test.js': PAGE }, upstream.env)
  expectExit(await project.test(RECORD), 0)
  expectExit(await project.test(), 0)
  assert.equal(upstream.requests.length, 1)
})
