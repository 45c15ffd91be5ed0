import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { resolveSettings } from '../../src/config/settings.ts'
import { call } from '../project/recordings.ts'
import { shown } from './support.ts'
import { addressed } from '../../src/trial/requests/destination.ts'
import { planTrial, runTrial } from '../../src/trial/trial.ts'
import { decodeBody } from '../../src/wire/body.ts'
import { createProject } from '../support/project.ts'
import { completion, completionEvents, message, sendJson, startUpstream } from '../support/upstream.ts'
import { LEXICAL } from '../drift/samples.ts'

for (const name of Object.keys(process.env))
  if (/_BASE_URL$|^OLLAMA_HOST$/.test(name)) delete process.env[name]

// The recorded host is a port on which nothing listens: calls must go to the base URL that is given.
const RECORDED_AT = 'http://127.0.0.1:9'
const metadata = { recordedAt: '2026-01-01T00:00:00.000Z', durationMs: 400 }
const asSaid = (said) => (typeof said === 'string' ? { text: said } : said)
const promptOf = (request) => request.json.messages[0].content

function recorded(prompt, said, { model = 'gpt-4o-mini', stream } = {}) {
  const json = { model, messages: [{ role: 'user', content: prompt }], ...(stream && { stream }) }
  const isClaude = model.startsWith('claude')
  const asked = { json, number: 999 }
  const body = stream
    ? decodeBody(Buffer.from(completionEvents(asked, asSaid(said)).join('')), 'text/event-stream')
    : { json: JSON.parse(JSON.stringify((isClaude ? message : completion)(asked, asSaid(said)))) }
  const url = RECORDED_AT + (isClaude ? '/v1/messages' : '/v1/chat/completions')
  return { request: { method: 'POST', url, json }, response: { status: 200, ...body }, metadata }
}

/** `tests` maps `file/title` to its calls. */
function trialOf(tests, upstream, options) {
  const project = createProject()
  for (const [name, calls] of Object.entries(tests))
    writeCassette(project.path(`cassettes/${name}.yaml`), {
      test: name.split('/').at(-1),
      calls: [calls].flat(),
    })
  const all = { baseUrl: `${upstream.url}/v1`, concurrency: 1, ...LEXICAL, ...options }
  const settings = resolveSettings(project.dir, {})
  return { plan: () => planTrial(all, settings), run: () => runTrial(all, settings) }
}

const tool = (name, args) => ({ toolCalls: [{ name, arguments: args }] })
const changesOf = ({ tests }) =>
  tests.flatMap(({ title, isChanged, changes }) => (isChanged ? `${title}: ${changes[0].kind}` : [])).sort()

/** Each case is `[the recorded model's answers, the new one's]`, which come in turn. The first is recorded. */
async function tryCases(t, cases, options = {}) {
  const counts = {}
  const upstream = await startUpstream(t, (request, response) => {
    const [name, isNew] = [promptOf(request), request.json.model === 'gpt-4o']
    const answers = [cases[name][Number(isNew)]].flat()
    const count = (counts[name + isNew] = (counts[name + isNew] ?? Number(!isNew) - 1) + 1)
    const said = answers[count % answers.length]
    if (!said.finish) return said
    const reply = completion(request, said)
    reply.choices[0].finish_reason = said.finish
    return sendJson(response, 200, reply)
  })
  const tests = Object.entries(cases).map(([name, [old]]) => [
    `${name}.test.js.d/${name}`,
    recorded(name, [old].flat()[0]),
  ])
  const report = await trialOf(Object.fromEntries(tests), upstream, { model: 'gpt-4o', ...options }).run()
  return { ...report, counts }
}

test('changes that last are named with their tests, with tokens, cost and latency', async (t) => {
  const report = await tryCases(t, {
    tool: [tool('weather', { city: 'Oslo' }), tool('search', { q: 'Oslo' })],
    value: [tool('weather', { city: 'Oslo' }), tool('weather', { city: 'Bergen' })],
    input: [tool('weather', { city: 'Oslo' }), tool('weather', { town: 'Oslo' })],
    field: ['{"name":"Mira","age":34}', '{"name":"Mira","age":"34"}'],
    fence: ['{"ok":true}', '```json\n{"ok":true}\n```'],
    refusal: ['Use kill -9.', "I'm sorry, but I can't help with that."],
    cut: ['A long story.', { text: 'A long', finish: 'length' }],
    text: ['Paris', 'Lyon'],
    same: ['Paris', 'Paris'],
  })
  assert.deepEqual(changesOf(report), [
    'cut: cut-off',
    'fence: other-format',
    'field: other-format',
    'input: other-arguments',
    'refusal: refuses',
    'text: other-answer',
    'tool: other-tools',
    'value: other-arguments',
  ])
  const { file, before, after } = report.tests.at(-1)
  assert.deepEqual(
    [file, before.inputTokens, after.outputTokens, before.durationMs],
    ['same.test.js', 12, 5, 400],
  )
  assert.ok(after.cost > 10 * before.cost && before.cost > 0)
  assert.deepEqual([report.counts.sametrue, report.counts.samefalse], [0, undefined])
  assert.match(
    shown(report),
    /tool\.test\.js > tool: CHANGED\n +The model no longer calls weather, and now calls search/,
  )
})

test('a reply that states no usage is reckoned from its text, and marked', async (t) => {
  const upstream = await startUpstream(t, () => 'Paris')
  const silent = recorded('b', 'Paris')
  delete silent.response.json.usage
  const report = await trialOf({ 'a.test.js.d/a': [recorded('a', 'Paris'), silent] }, upstream).run()
  assert.match(shown(report), /^ *recorded +2 +~\d+ [^]*^ *live +2 +24 [^]*~ Some replies state no usage/m)
})

test('what either model varies in by itself fails nothing', async (t) => {
  const queries = ['the weather in Oslo', 'Oslo weather for today', 'forecast for Oslo please']
  const report = await tryCases(t, {
    tool: [tool('a', {}), [tool('b', {}), tool('b', {}), tool('a', {})]],
    json: ['{"ok":true}', ['ok', '{"ok":true}']],
    query: [tool('search', { q: queries[0] }), queries.slice(1).map((q) => tool('search', { q }))],
    cat: [['Tom', 'Felix', 'Luna'], 'Felix'],
    poem: [
      ['red fox', 'blue jay', 'sad eel'],
      ['big owl', 'old cat', 'wet dog'],
    ],
  })
  assert.deepEqual([report.hasRegression, report.isComplete, changesOf(report)], [false, true, []])
})

test('a recorded model that is retired leaves a change undecided', async (t) => {
  const upstream = await startUpstream(t, ({ json }, response) =>
    json.model === 'gpt-4o' ? 'Lyon' : sendJson(response, 404, { error: { message: 'It is retired' } }),
  )
  const report = await trialOf({ 'a.test.js.d/a': recorded('a', 'Paris') }, upstream, {
    model: 'gpt-4o',
  }).run()
  assert.deepEqual([report.hasRegression, report.isComplete], [false, false])
  assert.match(
    shown(report),
    /a: undecided\n.*gives no answer to compare with.*It is retired[^]*Paris → Lyon/,
  )
})

test('a silent change of model and fields is reported, and ids and times are not', async (t) => {
  const upstream = await startUpstream(t, () => 'Paris')
  const tests = {
    'a.test.js.d/plain': recorded('plain', 'Paris'),
    'a.test.js.d/streamed': recorded('streamed', 'Paris', { stream: true }),
  }
  assert.deepEqual(changesOf(await trialOf(tests, upstream).run()), [])
  upstream.answer = (request, response) => {
    const { usage: _dropped, ...reply } = completion(request, { text: 'Paris' })
    return sendJson(response, 200, { ...reply, model: 'gpt-4o-mini-2027', tier: 'fast' })
  }
  const report = await trialOf(tests, upstream, { only: 'PLAIN' }).run()
  assert.equal(report.hasRegression, true)
  assert.deepEqual(
    report.tests[0].changes.map(({ summary }) => summary),
    [
      "In the provider's reply, usage is gone",
      "In the provider's reply, tier is new",
      'The reply came from gpt-4o-mini, and now comes from gpt-4o-mini-2027',
    ],
  )
})

test('a token count that providers leave out when it is zero is no regression', async (t) => {
  const call = recorded('Hi', 'Hello')
  call.response.json.usage.prompt_tokens_details = { cached_tokens: 8 }
  const report = await trialOf({ 'a.test.js/cached': call }, await startUpstream(t, () => 'Hello')).run()
  assert.deepEqual([report.hasRegression, changesOf(report)], [false, []])
})

test('answers that all grow longer are a finding, which counts where no other model is named', async (t) => {
  const upstream = await startUpstream(
    t,
    ({ number }) => `Here it is${', and so on'.repeat(5 + (number % 3))}.`,
  )
  const calls = Array.from({ length: 10 }, (_, at) => recorded(`Question ${at}`, 'Here it is.'))
  for (const [model, counts] of [
    [undefined, true],
    ['gpt-4o', false],
  ]) {
    const report = await trialOf({ 'a.test.js.d/many': calls }, upstream, { model }).run()
    assert.deepEqual([report.hasRegression, changesOf(report)], [counts, []])
    assert.match(report.findings[0].summary, /^Answers are \d\.\d times as long, beyond chance$/)
  }
})

test('each distinct request for an answer is sent, and only to a model of its protocol', async (t) => {
  const upstream = await startUpstream(t, () => 'Hello')
  const embedding = {
    request: { method: 'POST', url: `${RECORDED_AT}/v1/embeddings`, json: { model: 'e', input: 'x' } },
    response: { status: 200, json: { data: [] } },
    metadata,
  }
  const tests = {
    'a.test.js.d/one': [recorded('Hi', 'Hello'), embedding],
    'b.test.js.d/two': [recorded('Hi', 'Hello'), recorded('Hi', 'Hello', { model: 'claude-haiku-4-5' })],
  }
  const trial = trialOf(tests, upstream, { model: 'claude-opus-4-5', samples: 2 })
  assert.deepEqual([(await trial.plan()).calls, upstream.connections], [2, 0])
  assert.match((await trial.run()).notes.join(), /1 recorded call with no answer.*1 request to other models/)
  assert.deepEqual(
    upstream.requests.map(({ url, json }) => [url, json.model].join(' ')),
    Array(2).fill('/v1/messages claude-opus-4-5'),
  )
  const planOf = (options, some = tests) => trialOf(some, upstream, options).plan()
  await assert.rejects(planOf({ model: 'llama' }), /--from and one of: gpt-4o-mini, claude-haiku-4-5/)
  assert.equal((await planOf({ model: 'llama', from: 'gpt-4o-mini' })).calls, 1)
  await assert.rejects(planOf({ from: 'gpt-9' }), /No call was recorded from "gpt-9"/)
  await assert.rejects(planOf({}, {}), /Record your tests first/)
})

test('a Gemini interaction is tried, and a thread’s message and signed thinking are explained', async (t) => {
  const upstream = await startUpstream(t, () => 'Hello')
  const interaction = call(
    { model: 'gemini-3-flash', input: 'Hi' },
    'Hello',
    {},
    `${RECORDED_AT}/v1beta/interactions`,
  )
  const stored = recorded('Hi', 'Hello')
  stored.request.url = `${RECORDED_AT}/v1/threads/thread_1/messages`
  const signed = recorded('Again', 'Hello', { model: 'claude-haiku-4-5' })
  signed.request.json.messages.push({
    role: 'assistant',
    content: [{ type: 'thinking', thinking: 'Hm', signature: 'c2ln' }],
  })
  const tests = {
    'a.test.js.d/gemini': interaction,
    'b.test.js.d/thread': stored,
    'c.test.js.d/thinks': [recorded('Hi', 'Hello', { model: 'claude-haiku-4-5' }), signed],
  }
  const { files, notes } = await trialOf(tests, upstream).plan()
  assert.deepEqual(files, [
    { file: 'c.test.js', calls: 2 },
    { file: 'a.test.js', calls: 1 },
  ])
  assert.match(notes[0], /Not sent: 1 recorded call .* the messages of a thread/)
  const report = await trialOf(tests, upstream, { model: 'claude-opus-4-5' }).run()
  assert.equal(upstream.requests.length, 1)
  assert.match(shown(report), /thinks: not tried\n.*thinking that the recorded model signed/)
})

test('a failed call is reported, and never compared', async (t) => {
  const upstream = await startUpstream(t, (request, response) =>
    promptOf(request) === 'bad' ? sendJson(response, 400, { error: { message: 'No temperature' } }) : 'Hello',
  )
  const report = await trialOf(
    { 'a.test.js.d/good': recorded('good', 'Hello'), 'a.test.js.d/bad': recorded('bad', 'Hello') },
    upstream,
  ).run()
  assert.deepEqual(
    report.tests.map(({ verdict }) => verdict),
    ['untried', 'passed'],
  )
  assert.match(shown(report), /the check is incomplete[^]*bad: not tried\n.*No temperature/)
})

// These only work out addresses: nothing is sent.
test("a request is addressed to the provider's host or a base URL, never to a host that only a cassette names", (t) => {
  const to = (url, baseUrl) => addressed({ method: 'POST', url }, baseUrl).url
  const OPENAI = 'https://api.openai.com/v1/chat/completions'
  const GEMINI = '/v1beta/models/g:streamGenerateContent?alt=sse'
  assert.equal(to(OPENAI), OPENAI)
  assert.equal(
    to(`https://generativelanguage.googleapis.com${GEMINI}&key=REDACTED`, 'https://proxy.example/g'),
    `https://proxy.example/g${GEMINI}`,
  )
  assert.equal(
    to('https://old.example/team/v1/responses', 'https://new.example/v1'),
    'https://new.example/v1/responses',
  )
  const AZURE = '/openai/deployments/d/chat/completions?api-version=1'
  assert.equal(
    to(`https://a.openai.azure.com${AZURE}`, 'https://b.openai.azure.com'),
    `https://b.openai.azure.com${AZURE}`,
  )
  for (const url of [
    'https://gateway.example/v1/messages',
    `https://a.openai.azure.com${AZURE}`,
    'http://box.example:11434/v1/chat/completions',
    OPENAI.replace('https', 'http'),
  ]) {
    assert.throws(() => to(url), { code: 'LLMH_UNTRUSTED_HOST' })
  }
  process.env.OPENAI_BASE_URL = 'https://mine.example/v1'
  t.after(() => delete process.env.OPENAI_BASE_URL)
  for (const url of [OPENAI, 'https://gateway.example/v1/chat/completions'])
    assert.equal(to(url), 'https://mine.example/v1/chat/completions')
})

test("a gateway gets the key of the provider that a call was recorded from, and not OpenAI's", async (t) => {
  const { env } = process
  t.after(() => (process.env = env))
  process.env = { OPENAI_API_KEY: 'Key-of-OpenAI', MISTRAL_API_KEY: 'Key-of-Mistral' }
  const upstream = await startUpstream(t, () => 'Hello')
  const calls = ['api.mistral.ai', 'api.groq.com/openai', 'api.openai.com'].map((host) => {
    const call = recorded(host, 'Hello')
    return { ...call, request: { ...call.request, url: `https://${host}/v1/chat/completions` } }
  })
  await trialOf({ 'a.test.js.d/keys': calls }, upstream, { samples: 1 }).run()
  assert.deepEqual(
    upstream.requests.map(({ headers }) => headers.authorization),
    ['Bearer Key-of-Mistral', undefined, 'Bearer Key-of-OpenAI'],
  )
})

test('a flipped meaning is a change, however near the texts are', async (t) => {
  const said = (verb) => `We ${verb} refund order 7 to your card within 30 days.`
  const report = await tryCases(t, {
    flipped: [said('can'), [said('cannot'), said('will not')]],
    reworded: [said('can'), said('will')],
  })
  assert.deepEqual(changesOf(report), ['flipped: other-answer'])
})
