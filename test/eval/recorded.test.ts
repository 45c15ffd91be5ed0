// Evaluation inside recorded tests. Every reply comes from the scripted upstream.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http2'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { examplesOf } from '../support/docs.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const HEAD = fixture('head.js')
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
      'a.test.js': HEAD + fixture('repeats-recorded-separately.js'),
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

const SCORED = HEAD + fixture('scored.js')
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
      'a.test.js': HEAD + fixture('run-keeps-own.js'),
    },
    { ...upstream.env, BEDROCK: `http://127.0.0.1:${bedrock.address().port}` },
  )
  expectExit(await run(project, RECORD), 0)
  expectExit(await run(project), 0)
})

test("a judge by name asks what its provider's client asks, and an AI SDK model judges too", async (t) => {
  const upstream = await startUpstream(t, () => '{"reason":"Fine.","score":0.9}')
  const project = createProject({ 'a.test.js': fixture('named-judges.js') }, upstream.env)
  expectExit(await run(project, RECORD), 0)
  // Anthropic's SDK names a version of the API of its own, so only the bodies are equal there.
  assert.match(
    (await run(project, { BY_NAME: '1' })).output,
    /✔ openai[^]*headers.anthropic-version[^]*✔ AI SDK/,
  )
  expectExit(await run(project, { ...RECORD, BY_NAME: '1' }), 0)
  const bodies = upstream.requests.map(({ json }) => json)
  assert.deepEqual([bodies.length, bodies.slice(3)], [6, bodies.slice(0, 3)])
})
