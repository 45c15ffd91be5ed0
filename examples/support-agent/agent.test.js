import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertBaseline, assertMetrics, llmCalls, Metrics, toolRuns } from 'llmh'
import { explainReturns, fileTicket, whereIsMyOrder } from './agent.js'

// The model and the courier are both replayed.
test('tracks an order', async () => {
  assert.match(await whereIsMyOrder('Where is my order 1042?'), /Leeds/)
  assert.deepEqual(toolRuns()[0].input, { parcel: 77 })
})

test('files a ticket', async (t) => {
  const ticket = await fileTicket('The teapot from order 1042 arrived with a broken lid.')
  await t.snapshotLLM(ticket)
})

// The prompt holds today's date, and matches on any later day.
test('explains returns', async (t) => {
  let answer = ''
  for await (const piece of explainReturns('How long do I have to return a teapot?')) answer += piece
  await t.snapshotLLM(answer, { mode: 'fuzzy' })

  const result = await assertMetrics(llmCalls()[0], [
    Metrics.contains('30 days'),
    Metrics.notRefusal(),
    Metrics.wordCount({ max: 30 }),
  ])
  assertBaseline('returns', result)
})
