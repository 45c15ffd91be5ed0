import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createProject, expectExit } from '../support/project.ts'
import { messageEvents, RECORD, sendJson, startUpstream } from '../support/upstream.ts'

test('budgets and llmh list count embeddings and a streamed cache write, live and replayed', async (t) => {
  const upstream = await startUpstream(t, (request, response) => {
    if (request.url.endsWith('/embeddings'))
      return sendJson(response, 200, { data: [{ embedding: [1] }], usage: { prompt_tokens: 50_000 } })
    const events = messageEvents(request, { text: 'Hello' }).join('')
    return response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(events.replace('"input_tokens":12', '"input_tokens":0,"cache_creation_input_tokens":100000'))
  })
  const program = readFileSync(new URL('fixtures/billed-calls.js', import.meta.url))
  const project = createProject({ 'calls.js': program }, upstream.env)
  for (const env of [RECORD, {}]) {
    assert.match(
      expectExit(await project.node(['--import', 'llmh/register', 'calls.js'], env), 0).stdout,
      /^\$0.126025 in 2 calls, over the budget of \$0.11\n150005 tokens in 2 calls/,
    )
  }
  const { stdout } = expectExit(await project.cli(['list', '--json']), 0)
  assert.match(stdout, /"cost": 0.12602\d+,\s+"unpriced": 0/)
})
