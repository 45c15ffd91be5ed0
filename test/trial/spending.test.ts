// Which calls a trial sends to the new model, and what it pays for them.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { dollars } from '../../src/base/figures.ts'
import { roleOf } from '../../src/cassette/call-role.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { resolveSettings } from '../../src/config/settings.ts'
import { shown } from './support.ts'
import { sharedBudget } from '../../src/trial/command/run-plan.ts'
import { isSigned, swapModel } from '../../src/trial/command/try-call.ts'
import { chargeOf } from '../../src/trial/spending.ts'
import { planTrial, runTrial } from '../../src/trial/trial.ts'
import { createProject } from '../support/project.ts'
import { completion, startUpstream } from '../support/upstream.ts'
import { LEXICAL } from '../drift/samples.ts'

process.env = {}
const post = (path, json, headers = {}) => ({
  method: 'POST',
  url: `http://127.0.0.1:9${path}`,
  json,
  headers,
})
const chat = (content) =>
  post('/v1/chat/completions', { model: 'gpt-4o', messages: [{ role: 'user', content }] })

/** Five tests with a call each, and the judge's calls that llmh 0.1.0 recorded. Each reply has 12 tokens in and 5 out. */
async function planOf(t, options) {
  const upstream = await startUpstream(t, () => 'Yes')
  const judge = readFileSync(new URL('../frozen/judge-0.1.0/judge.yaml', import.meta.url))
  const project = createProject({ 'cassettes/judge.yaml': judge })
  for (const name of 'abcde') {
    const request = chat(name)
    const json = JSON.parse(
      JSON.stringify(completion({ ...request, number: 1 }, { text: 'Yes', toolCalls: undefined })),
    )
    const metadata = { recordedAt: '2026-01-01T00:00:00.000Z', durationMs: 1 }
    const calls = [{ request, response: { status: 200, json }, metadata }]
    writeCassette(project.path(`cassettes/a.test.js.d/${name}.yaml`), { test: name, calls })
  }
  const all = { baseUrl: `${upstream.url}/v1`, ...LEXICAL, samples: 2, ...options }
  const settings = resolveSettings(project.dir, {})
  const trial = {
    estimate: async () => (await planTrial(all, settings)).cost,
    run: (signal) => runTrial({ ...all, signal }, settings),
  }
  return { upstream, trial }
}

test("a judge's requests from llmh 0.1.0 are not sent to another model", async (t) => {
  const { upstream, trial } = await planOf(t, { model: 'large' })
  assert.match(shown(await trial.run()), /Not sent: 4 requests of judges/)
  assert.equal(
    upstream.requests
      .map(({ json }) => json.messages[0].content)
      .sort((a, b) => a.localeCompare(b))
      .join(''),
    'aabbccddee',
  )
})

test('recorded requests are estimated at the list price of the new model', async (t) => {
  const { trial } = await planOf(t, { model: 'gpt-4.1-mini' })
  assert.equal((await trial.estimate()).toFixed(9), ((10 * (12 * 0.4 + 5 * 1.6)) / 1e6).toFixed(9))
  assert.equal(await (await planOf(t, { model: 'large' })).trial.estimate(), undefined)
})

test('recorded requests stop at the limit, with the calls in flight counted', async (t) => {
  const priced = { model: 'large', price: { input: 0, output: 2000 }, concurrency: 8 }
  const { upstream, trial } = await planOf(t, { ...priced, maxCost: 0.04 })
  const report = await trial.run()
  assert.deepEqual([upstream.requests.length, report.spent.toFixed(4), report.liveRuns], [4, '0.0400', 4])
  assert.match(shown(report), /stopped at --max-cost[^]*Not made: 1 call/)
  assert.equal((await (await planOf(t, { ...priced, maxCost: 0.1 })).trial.run()).stoppedBy, undefined)
  await assert.rejects((await planOf(t, { ...priced, maxCost: 0.001 })).trial.run(), {
    code: 'LLMH_MAX_COST',
  })
  await assert.rejects(
    (await planOf(t, { model: 'large', maxCost: 1 })).trial.run(),
    /none is known for large/,
  )
})

test('a trial of recorded requests that is stopped reports on the replies so far', async (t) => {
  const { upstream, trial } = await planOf(t, { model: 'large', concurrency: 1 })
  const stopping = new AbortController()
  upstream.answer = ({ number }) => (number < 3 ? 'Yes' : stopping.abort())
  const report = await trial.run(stopping.signal)
  assert.deepEqual([upstream.requests.length, report.liveRuns], [3, 2])
  assert.match(shown(report), /It was stopped, so the check is incomplete/)
})

test('a trial counts a call at its expected cost until its real one is known', () => {
  const { dir } = createProject()
  const take = () => sharedBudget(dir, 3).reserve(1)
  const [first, second, , fourth] = [take(), take(), take(), take()]
  assert.equal(fourth, undefined)
  first(0)
  second(2)
  assert.equal(take(), undefined)
})

test('only a request for an answer is one for the new model', () => {
  const contents = [{ role: 'user', parts: [{ text: 'Hi' }] }]
  const roles = [
    chat('Hi'),
    post('/v1/responses', { model: 'm', input: 'Hi' }),
    post('/v1beta/models/m:streamGenerateContent', { contents }),
    post('/model/m/converse', { messages: [{ role: 'user', content: [{ text: 'Hi' }] }] }),
    post('/v1/embeddings', { model: 'm', input: 'Hi' }),
    post('/api/embed', { model: 'm', input: 'Hi' }),
    post('/api/embeddings', { model: 'm', prompt: 'Hi' }),
    post('/model/amazon.titan-embed-text-v2%3A0/invoke', { inputText: 'Hi' }),
    post('/v1beta/models/m:embedContent', { content: contents[0] }),
    post('/v1/moderations', { model: 'm', input: 'Hi' }),
    post('/v1/images/generations', { model: 'm', prompt: 'Hi' }),
    post('/v1/audio/transcriptions', { model: 'm' }),
    post('/v1/messages/count_tokens', chat('Hi').json),
    post('/v2/rerank', { model: 'm', query: 'Hi', documents: [] }),
  ].map((request) => roleOf(request))
  assert.deepEqual(roles, [...Array(4).fill('answer'), ...Array(10).fill('other')])
})

test('a model in a header is swapped, and a signed request is known', () => {
  const sent = post('/v3/ai/language-model', { prompt: [] }, { 'ai-language-model-id': 'a/old' })
  assert.equal(swapModel(sent, 'a/new').headers.get('ai-language-model-id'), 'a/new')
  assert.ok(isSigned(post('/', {}, { authorization: 'AWS4-HMAC-SHA256 Credential=dummy' })))
  assert.ok(!isSigned(post('/', {}, { authorization: 'Bearer dummy' })))
})

test('a reply without usage is reckoned from its text, and an image is not taken for text', () => {
  const output = { provider: 'openai', text: 'word '.repeat(80), toolCalls: [] }
  const { usage, approximate } = chargeOf(chat('A'.repeat(100_000)), { status: 200 }, output)
  assert.ok(approximate && usage.inputTokens < 20 && Math.abs(usage.outputTokens - 100) < 5)
  assert.deepEqual([0, 0.00123, 0.5, 12.345, 1200].map(dollars), [
    '$0',
    '$0.0012',
    '$0.50',
    '$12.35',
    '$1,200',
  ])
})
