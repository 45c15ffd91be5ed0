// Evaluation inside recorded tests. Every reply comes from the scripted upstream.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http2'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'

const HEAD = `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import * as llmh from 'llmh'
const { Metrics: M, assertBaseline, evaluate, evaluateDataset } = llmh
const ask = async (content) => {
  const body = JSON.stringify({ model: 'gpt-4o-mini', messages: [{ role: 'user', content }] })
  const reply = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body, headers: { 'content-type': 'application/json' } })
  return (await reply.json()).choices?.[0].message.content ?? 'fallback'
}
`
const run = (project, env) =>
  project.node(['--import', 'llmh/register', '--test-reporter=spec', 'a.test.js'], env)
const isJudge = ({ json }) => json.messages[0].content.startsWith('Grade')

test("the manual's examples record, and then replay offline with their judge", async (t) => {
  const upstream = await startUpstream(t, (request) =>
    isJudge(request) ? '{"reason":"Fine.","score":0.9}' : 'Paris, Lima, within 30 days.',
  )
  const examples = examplesOf('docs/evaluation.md')
  const imports = Object.keys(examples)
    .filter((name) => name.endsWith('.js'))
    .map((name) => `import './${name}'\n`)
  const project = createProject({ ...examples, 'a.test.js': imports.join('') }, upstream.env)
  expectExit(await run(project, RECORD), 0)
  assert.deepEqual(
    project.list('golden'),
    ['capitals', 'example', 'refund'].map((name) => `golden/baselines/${name}.json`),
  )
  assert.equal(upstream.requests.length, 14)
  assert.match(expectExit(await run(project, { CI: 'true' }), 0).output, /pass 4/)
  assert.equal(upstream.requests.length, 14)
})

test('repeats are recorded separately, and replay to the same case and repeat in any order', async (t) => {
  const upstream = await startUpstream(t, async (request) => {
    if (isJudge(request)) return `{"score": 0.${request.number}}`
    return sleep(20, `Answer ${request.number}`)
  })
  const project = createProject(
    {
      'a.test.js': `${HEAD}
test('samples', async () => {
  const { BACKWARDS, REPEATS = 5, PREFIX = '' } = process.env
  const work = async (_, { id, repeat }) => {
    if (BACKWARDS) await sleep((5 - repeat) * 6 + (id === 'a' ? 3 : 0))
    return ask('Same for all')
  }
  const metrics = [M.llmJudge({ rubric: 'Good', client: ask, threshold: 0 }), M.maxTokens(17), M.not(M.maxLatency(15))]
  const cases = [{ id: PREFIX + 'a' }, { id: PREFIX + 'b' }]
  const result = await llmh.assertDataset(cases, work, { metrics, repeats: Number(REPEATS), concurrency: BACKWARDS ? 10 : 2 })
  console.log('RESULT', JSON.stringify(result.cases.map(({ results }) => results.map(({ text, scores }) => text + ' ' + scores[0].score))))
})
test('a budget covers the whole test but for its judge', async () => {
  await evaluate(await ask('One'), [M.llmJudge({ rubric: 'Good', client: ask })])
  const { scores } = await evaluate(await ask('Two'), [M.maxTokens(100), M.notTruncated()])
  assert.match(scores[0].reason, /^34 tokens in 2 calls/)
  assert.equal(llmh.llmCalls().length, 3)
})`,
    },
    upstream.env,
  )
  const answers = async (env) =>
    JSON.parse(/RESULT (.*)/.exec(expectExit(await run(project, env), 0).output)[1])
  const recorded = await answers(RECORD)
  assert.equal(new Set(recorded.flat()).size, 10)
  assert.deepEqual(await answers({ BACKWARDS: '1' }), recorded)
  assert.deepEqual(await answers({ PREFIX: 'renamed ' }), recorded)
  assert.equal(upstream.requests.length, 23)
  assert.match(expectExit(await run(project, { REPEATS: '6' }), 1).output, /a\.test\.js.d\/samples\.yaml/)
})

const SCORED = `${HEAD}
test('scores', async () => {
  const score = Number(process.env.SCORE ?? 0.8)
  if (process.env.MISS) await ask('Never recorded')
  assertBaseline('quality', await evaluate('a', [M.custom('Quality', () => score), M.containsNone(['ada@example.com'])]))
})`
const BASELINE = 'golden/baselines/quality.json'

test('a baseline is written and changed only on approval, and never in CI or after a miss', async (t) => {
  const upstream = await startUpstream(t)
  const project = createProject(
    { 'a.test.js': SCORED, 'llmh.config.json': '{ "scrub": ["email"] }' },
    upstream.env,
  )
  assert.match(
    expectExit(await run(project, { CI: 'true' }), 1).output,
    /There is no baseline[^]*Nothing is written in CI/,
  )
  assert.deepEqual(project.list('golden'), [])
  assert.match(expectExit(await run(project), 1).output, /npx llmh review/)
  assert.deepEqual(project.list('golden'), [`${BASELINE}.new`])
  expectExit(await run(project, RECORD), 0)
  assert.deepEqual(project.list('golden'), [BASELINE])
  const approved = project.read(BASELINE)
  assert.doesNotMatch(approved, /ada@/)

  expectExit(await run(project, { SCORE: '0.9' }), 0)
  expectExit(await run(project, { SCORE: '0.75', MISS: '1', LLMH_UPDATE: '1' }), 1)
  assert.deepEqual(project.list('golden'), [BASELINE])
  expectExit(await run(project, { SCORE: '0.75', ...RECORD }), 1)
  assert.equal(project.read(BASELINE), approved)

  assert.match(
    expectExit(await project.cli(['review', '--accept']), 0).output,
    /Quality +0\.8 \(pass\) +0\.75 \(pass\) +score fell/,
  )
  assert.match(project.read(BASELINE), /"score":0\.75/)
  assert.equal(upstream.connections, 0)
})

test("llm-test-harness's baseline is read, and approval writes a new file beside it", async () => {
  const old =
    '{"version": 1, "createdAt": "2025-01-01T00:00:00+00:00", "testName": "quality", "entries": [{"metricName": "Quality", "score": 1.0, "pass": true}]}'
  const project = createProject({ 'a.test.js': SCORED, 'cassettes/.baselines/quality.json': old })
  assert.match(
    expectExit(await run(project), 1).output,
    /1 regression from the baseline cassettes\/\.baselines\/quality\.json/,
  )
  expectExit(await run(project, { LLMH_UPDATE: '1' }), 0)
  assert.deepEqual(
    [project.list('golden'), project.read('cassettes/.baselines/quality.json')],
    [[BASELINE], old],
  )
})

test('a judge with no verdict leaves no baseline, and its reply is not approved', async (t) => {
  const upstream = await startUpstream(t, () => '{}')
  const project = createProject(
    {
      'a.test.js': `${HEAD}
test('judged', async () => assertBaseline('judged', await evaluate('a', [M.llmJudge({ rubric: 'Good', client: ask })])))`,
    },
    upstream.env,
  )
  assert.match(expectExit(await run(project, RECORD), 1).output, /LLMJudge gave no score/)
  assert.deepEqual(
    [project.list('golden'), project.list('cassettes')],
    [[], ['cassettes/a.test.js.d/judged.yaml.new']],
  )
})

test('a run keeps its own calls through streams, node:http, undici and HTTP/2', async (t) => {
  const upstream = await startUpstream(t)
  const bedrock = createServer((request, response) => {
    const reply = {
      output: { message: { role: 'assistant', content: [{ text: 'Hi' }] } },
      stopReason: 'end_turn',
      usage: { inputTokens: 12, outputTokens: 5 },
    }
    request.resume().on('end', () => sendJson(response, 200, reply))
  }).listen(0, '127.0.0.1')
  await once(bedrock, 'listening')
  t.after(() => bedrock.close())
  const project = createProject(
    {
      'a.test.js': `${HEAD}
import { request } from 'node:http'
import { connect } from 'node:http2'
import { json } from 'node:stream/consumers'
import * as undici from 'undici'
const url = process.env.OPENAI_BASE_URL + '/chat/completions'
const post = { method: 'POST', headers: { 'content-type': 'application/json' } }
const body = (more) => JSON.stringify({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }], ...more })
const session = connect(process.env.BEDROCK)
const clients = {
  stream: async () => (await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { ...post, body: body({ stream: true }) })).text(),
  http: () => new Promise((resolve) => request(url, post, resolve).end(body())).then(json),
  undici: async () => (await undici.request(url, { ...post, body: body() })).body.json(),
  http2: () => json(session.request({ ':method': 'POST', ':path': '/model/m/converse', ...post.headers }).end('{"messages":[{"role":"user","content":[{"text":"Hi"}]}]}')),
}
test('clients', async (t) => {
  t.after(() => session.close())
  const metrics = [M.maxTokens(17), M.custom('OneCall', async (_, { calls }) => (await calls()).length === 1)]
  await llmh.assertDataset(Object.keys(clients).map((id) => ({ id })), ({ id }) => clients[id]().then(() => 'done'), { metrics, repeats: 3, concurrency: 12 })
})`,
    },
    { ...upstream.env, BEDROCK: `http://127.0.0.1:${bedrock.address().port}` },
  )
  expectExit(await run(project, RECORD), 0)
  expectExit(await run(project), 0)
})
