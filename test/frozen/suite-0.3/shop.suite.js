import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertBaseline, assertDataset, assertGolden, judgePair, Metrics, recordTool } from 'llmh'

const { OPENAI_BASE_URL, DEPOT_URL, MOTTO = 'Say the motto.' } = process.env

async function ask(content) {
  const body = JSON.stringify({ model: 'gpt-4o-mini', messages: [{ role: 'user', content }] })
  const reply = await fetch(`${OPENAI_BASE_URL}/chat/completions`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  return (await reply.json()).choices[0].message.content
}

test('sums up a week', async (t) => {
  const since = new Date(Date.now() - 7 * 86_400_000).toLocaleDateString('de-DE', { timeZone: 'UTC' })
  await t.snapshotLLM(await ask(`Sum up the orders since ${since}.`), { mode: 'stable' })
})

test('logs in', async () => {
  const { access_token: token } = await (await fetch(`${DEPOT_URL}/login`, { method: 'POST' })).json()
  assert.ok(JSON.parse(Buffer.from(token.split('.')[1], 'base64url')).exp * 1000 > Date.now())
  assert.equal(await (await fetch(`${DEPOT_URL}/stock`, { headers: { authorization: `Bearer ${token}` } })).text(), '12')
})

test('takes the quicker', async () => {
  const calls = [ask('Slowly, say the stock.'), recordTool('count', async () => 'counted')({}).then(() => ask('Say the stock.'))]
  assert.match(await Promise.race(calls), /^Quickly/)
  await Promise.all(calls)
})

test('has a motto', async () => assertGolden(await ask(MOTTO), 'motto'))

test('is judged', async () => {
  const rubric = 'Names a number.'
  const metrics = ['openai:gpt-4o', 'anthropic:claude-haiku-4-5'].map((client) => Metrics.llmJudge({ rubric, client }))
  assertBaseline('stock', await assertDataset([{ input: 'Say the stock.' }], ({ input }) => ask(input), { metrics }))
  assert.equal((await judgePair('Twelve.', 'Some.', { rubric, client: 'openai:gpt-4o' })).winner, 'tie')
})
