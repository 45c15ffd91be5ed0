import assert from 'node:assert/strict'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import { assertMetrics, judgePair, Metrics, recordTool, toolRuns } from 'llmh'
import OpenAI from 'openai'

const clients = [new OpenAI(), new Anthropic()]
const rubric = 'States the refund period.'

test('tracks an order', async (t) => {
  const findOrder = recordTool('find_order', async ({ id }) => ({ id, sentAt: new Date(0) }))
  const track = async ({ id }) => (await fetch(`${process.env.DEPOT_URL}/parcels/${id}`)).json()
  const tools = Object.entries({ find_order: findOrder, track }).map(([name, run]) => ({
    type: 'function',
    function: { name, parameters: { type: 'object' }, parse: JSON.parse, function: run },
  }))
  const messages = [{ role: 'user', content: 'Where is order 7?' }]
  const runner = clients[0].chat.completions.runTools({ model: 'gpt-4o-mini', messages, tools, stream: true })
  await t.snapshotLLM(await runner.finalContent(), { mode: 'meaning' })
  assert.deepEqual(toolRuns().map(({ name }) => name), ['find_order', 'depot'])
})

test('judges', async () => {
  for (const client of clients) {
    const given = { input: 'Can I return it?', expected: 'Within 30 days.' }
    assert.equal((await judgePair('See our terms.', 'Within 30 days.', { rubric, client })).winner, 'b')
    assert.equal((await judgePair('Within 30 days.', 'No.', { rubric, client, ...given })).winner, 'a')
    await assertMetrics('Within 30 days.', [Metrics.llmJudge({ rubric, client })], given)
  }
})
