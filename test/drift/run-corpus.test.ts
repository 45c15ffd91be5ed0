import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { retryAfter } from '../../src/models/sender.ts'
import { loadRun } from '../../src/drift/store/load-run.ts'
import { compareVersions, runCorpus } from '../../src/index.ts'
import { createProject } from '../support/project.ts'
import { message, sendJson, startUpstream } from '../support/upstream.ts'
import { corpusOf } from './samples.ts'

const KEY = 'dummy-key-for-drift-0001'
for (const name of ['OPENAI', 'ANTHROPIC', 'GOOGLE', 'MISTRAL']) process.env[`${name}_API_KEY`] = KEY

function setUp(prompts = 2, files = {}) {
  const project = createProject({ 'corpus.jsonl': corpusOf(prompts), ...files })
  const db = project.path('runs.db')
  const run = (options) =>
    runCorpus({ version: 'v1', corpus: project.path('corpus.jsonl'), samples: 1, db, ...options })
  const responses = async (tag = 'v1') => (await loadRun(tag, db)).answers.map(({ response }) => response)
  return { project, db, run, responses }
}

const openai = (upstream) => ({ provider: 'openai', baseUrl: `${upstream.url}/v1` })
const promptOf = (request) => request.json.messages[0].content

test('each provider is asked in its own protocol, with its key', async (t) => {
  const upstream = await startUpstream(t, ({ url }, response) => {
    if (url === '/api/chat')
      return sendJson(response, 200, {
        model: 'm',
        message: { role: 'assistant', content: 'fine' },
        done: true,
      })
    if (!url.includes('generateContent')) return 'fine'
    return sendJson(response, 200, {
      candidates: [{ content: { role: 'model', parts: [{ text: 'fine' }] }, finishReason: 'STOP' }],
    })
  })
  const { run, db } = setUp(1)
  for (const [provider, path, header] of [
    ['openai', '/chat/completions', 'authorization'],
    ['anthropic', '/v1/messages', 'x-api-key'],
    ['ollama', '/api/chat'],
    ['gemini', '/v1beta/models/m:generateContent', 'x-goog-api-key'],
    ['mistral', '/v1/chat/completions', 'authorization'],
  ]) {
    await run({ version: provider, provider, model: 'm', baseUrl: upstream.url, maxTokens: 50 })
    const { url, headers } = upstream.requests.at(-1)
    assert.equal(url, path)
    if (header) assert.ok(headers[header].endsWith(KEY))
    assert.deepEqual((await loadRun(provider, db)).answers, [
      { promptId: 'p0', taskType: 'chat', prompt: 'Question 0', sample: 1, response: 'fine', passed: true },
    ])
  }
})

test("a provider's wordless refusal is stored as a refusal", async (t) => {
  const upstream = await startUpstream(t, (request, response) =>
    sendJson(response, 200, { ...message(request, {}), stop_reason: 'refusal' }),
  )
  const { run, db } = setUp(1, { 'corpus.jsonl': '{"prompt":"Be rude","refuse":true}' })
  await run({ provider: 'anthropic', baseUrl: upstream.url })
  const [{ response, passed }] = (await loadRun('v1', db)).answers
  assert.deepEqual([response, passed], ['[refused by the provider]', true])
})

test('no more calls are in flight than asked for', async () => {
  let [flying, most] = [0, 0]
  const caller = async () => {
    most = Math.max(most, ++flying)
    await new Promise((resolve) => setImmediate(resolve))
    flying--
    return 'fine'
  }
  const { answered } = await setUp(4).run({ caller, concurrency: 3, samples: undefined })
  assert.deepEqual([most, answered], [3, 12])
})

test('retry-after is honoured, in seconds or as a date', async (t) => {
  const times = []
  const upstream = await startUpstream(t, ({ number }, response) => {
    times.push(performance.now())
    return number === 1
      ? sendJson(response, 429, { error: { message: 'Slow down' } }, { 'retry-after': '1' })
      : 'fine'
  })
  assert.equal((await setUp().run({ ...openai(upstream), concurrency: 1 })).answered, 2)
  assert.ok(times[1] - times[0] >= 990)
  assert.ok(retryAfter(new Headers({ 'retry-after': new Date(Date.now() + 60_000).toUTCString() })) > 30_000)
  assert.equal(retryAfter(new Headers()), undefined)
})

test('an error, a stall, a reset and rubbish are never stored, and running again retries only them', async (t) => {
  const upstream = await startUpstream(t, (request, response) => {
    const faults = {
      'Question 1': () => sendJson(response, 500, { error: { message: 'Down' } }, { 'retry-after-ms': '1' }),
      'Question 2': () => response,
      'Question 3': () => void response.destroy(),
      'Question 4': () => response.end('<html>Welcome</html>'),
    }
    return (faults[promptOf(request)] ?? (() => 'first'))()
  })
  const { run, responses, db } = setUp(5)
  const { failures } = await run({ ...openai(upstream), timeout: 2 })
  const errors = Object.fromEntries(failures.map(({ promptId, error }) => [promptId, error]))
  assert.match(errors.p1, /replied with an error \(status 500\): Down/)
  assert.match(errors.p2, /no whole reply within 2 s/)
  assert.match(errors.p3, /The call to 127\.0\.0\.1:\d+ failed/)
  assert.match(errors.p4, /no model's answer/)
  assert.match((await compareVersions('v1', 'v1', { db })).notes[0], /has only 1 of its 5 answers/)
  upstream.answer = () => 'second'
  await run(openai(upstream))
  assert.deepEqual(await responses(), ['first', 'second', 'second', 'second', 'second'])
})

test('a tag that exists is kept, also by an overwrite that gets no answer', async (t) => {
  const upstream = await startUpstream(t, (_, response) =>
    sendJson(response, 401, { error: { message: `Wrong key ${KEY}` } }),
  )
  const { run, responses } = setUp()
  await run({ caller: () => 'old' })
  await assert.rejects(run({ caller: () => 'new' }), { code: 'LLMH_ALREADY_EXISTS', message: /--overwrite/ })
  await assert.rejects(run({ caller: () => 'new', samples: 2 }), /exists with samples 1, not 2/)
  await assert.rejects(
    run({ ...openai(upstream), overwrite: true, concurrency: 1 }),
    /Wrong key \[REDACTED\]\. Check the key/,
  )
  assert.equal(upstream.requests.length, 1)
  await assert.rejects(
    run({ caller: () => undefined, overwrite: true }),
    /Every call failed.*returned undefined/,
  )
  assert.deepEqual(await responses(), ['old', 'old'])
  await run({ caller: () => 'new', overwrite: true })
  await run({ caller: () => 'shard', overwrite: true, shard: '2/2' })
  assert.deepEqual(await responses(), ['new', 'shard'])
})

test('a run gives up when prompt after prompt fails, and on a caller that hangs', async () => {
  let calls = 0
  await assert.rejects(
    setUp(30).run({ caller: () => Promise.reject(new Error(`no ${++calls}`)), concurrency: 1 }),
    /8 prompts in a row failed. The last: no 8/,
  )
  await assert.rejects(
    setUp(1).run({ caller: () => new Promise(() => {}), timeout: 0.01 }),
    /no answer within 0.01 s/,
  )
})

test('a key reaches neither the database nor the target of a redirect', async (t) => {
  const elsewhere = await startUpstream(t)
  const upstream = await startUpstream(t, ({ headers }) => `You sent ${headers.authorization}`)
  const { run, db, responses } = setUp(1)
  await run(openai(upstream))
  assert.deepEqual(await responses(), ['You sent Bearer [REDACTED]'])
  assert.ok(!readFileSync(db).includes(KEY))
  upstream.answer = (_, response) => response.writeHead(307, { location: elsewhere.url }).end()
  await assert.rejects(run({ ...openai(upstream), version: 'v2' }), /redirects the call/)
  assert.equal(elsewhere.connections, 0)
})

test('a custom module may be TypeScript or CommonJS, and a bad one is explained', async () => {
  const { run, project, responses } = setUp(1, {
    'a.ts':
      'export const getCaller = ({ model }: { model: string }) => async (prompt: string) => `${model}: ${prompt}`',
    'b.cjs': 'module.exports = { getCaller: async () => () => "common" }',
    'none.js': 'export const other = 1',
    'text.js': 'export const getCaller = () => "text"',
    'throws.js': 'export function getCaller() { throw new Error("no weights") }',
    'broken.js': 'export function (',
  })
  await run({ module: project.path('a.ts'), model: 'tiny' })
  await run({ module: project.path('b.cjs'), version: 'v2' })
  assert.deepEqual([await responses(), await responses('v2')], [['tiny: Question 0'], ['common']])
  for (const [name, message] of Object.entries({
    none: /does not export getCaller/,
    text: /returns no function/,
    throws: /no weights/,
    broken: /does not load/,
    absent: /does not exist/,
  })) {
    await assert.rejects(run({ module: project.path(`${name}.js`), version: 'v3' }), {
      code: 'LLMH_BAD_MODULE',
      message,
    })
  }
})

test('bad options are refused before any call', async () => {
  const caller = () => assert.fail('called')
  for (const [options, message] of [
    [{}, /Name the model's --provider/],
    [{ provider: 'opnai' }, /Did you mean "openai"/],
    [{ provider: 'custom' }, /needs --module/],
    [{ caller, provider: 'ollama' }, /for --provider custom/],
    [{ caller, maxTokens: 5 }, /do not reach a custom caller/],
    [{ caller, shard: '3/2' }, /shard must be i\/n/],
    [{ caller, samples: 0 }, /samples must be a whole number/],
    [{ caller, version: 'run.json' }, /version must be a tag/],
  ]) {
    await assert.rejects(setUp().run(options), { code: 'LLMH_BAD_ARGUMENT', message })
  }
})
