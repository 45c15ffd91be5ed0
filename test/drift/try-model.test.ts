import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { decodeBody } from '../../src/wire/body.ts'
import { formatTrial } from '../../src/drift/report/trial.ts'
import { addressed } from '../../src/drift/try-model/destination.ts'
import { planTrial } from '../../src/drift/try-model/try-model.ts'
import { createProject } from '../support/project.ts'
import { completion, completionEvents, message, sendJson, startUpstream } from '../support/upstream.ts'
import { LEXICAL } from './samples.ts'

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
  return planTrial({
    cassettesDir: project.path('cassettes'),
    baseUrl: `${upstream.url}/v1`,
    concurrency: 1,
    ...LEXICAL,
    ...options,
  })
}

const tool = (name, args) => ({ toolCalls: [{ name, arguments: args }] })
const changesOf = (report) =>
  report.files
    .flatMap(({ changes }) =>
      changes.map(
        ({ tests, kind, severity, recurs }) => `${tests.join()}: ${kind} ${recurs ? severity : 'noise'}`,
      ),
    )
    .sort()

/** Each case is `[the recorded answer, ...the new ones in turn]`. */
async function tryCases(t, cases) {
  const upstream = await startUpstream(t, (request, response) => {
    const [, ...answers] = cases[promptOf(request)]
    const said = answers[(request.number - 1) % answers.length]
    if (!said.finish) return said
    const reply = completion(request, said)
    reply.choices[0].finish_reason = said.finish
    return sendJson(response, 200, reply)
  })
  const tests = Object.entries(cases).map(([name, [said]]) => [
    `${name}.test.js.d/${name}`,
    recorded(name, said),
  ])
  return trialOf(Object.fromEntries(tests), upstream, { model: 'gpt-4o' }).run()
}

test('changes that recur are named with their tests, by file, with tokens, cost and latency', async (t) => {
  const report = await tryCases(t, {
    tool: [tool('weather', { city: 'Oslo' }), tool('search', { q: 'Oslo' })],
    value: [tool('weather', { city: 'Oslo' }), tool('weather', { city: 'Bergen' })],
    input: [tool('weather', { city: 'Oslo' }), tool('weather', { town: 'Oslo' })],
    field: ['{"name":"Mira","age":34}', '{"name":"Mira","age":"34"}'],
    fence: ['{"ok":true}', '```json\n{"ok":true}\n```', 'Sure: ok', '{"ok":true}'],
    refusal: ['Use kill -9.', "I'm sorry, but I can't help with that."],
    cut: ['A long story.', { text: 'A long', finish: 'length' }],
    text: ['Paris', 'Lyon'],
    same: ['Paris', 'Paris'],
  })
  assert.deepEqual(changesOf(report), [
    'cut: truncation high',
    'fence: json_shape high',
    'field: json_shape high',
    'input: tool_arguments high',
    'refusal: refusal high',
    'text: text medium',
    'tool: tool_calls high',
    'value: tool_arguments medium',
  ])
  const { file, before, after } = report.files.find(({ hasRegression }) => !hasRegression)
  assert.deepEqual(
    [file, before.inputTokens, after.outputTokens, before.latencyMs],
    ['same.test.js', 12, 5, 400],
  )
  assert.ok(after.cost > 10 * before.cost && before.cost > 0)
  assert.match(
    formatTrial(report),
    /tool\.test\.js: CHANGED \(1 request\)\n {2}high {4}tool_calls: called weather, now search \(3 of 3 replies\)\n +in "tool"/,
  )
})

test('a reply that states no usage is left out of both totals, and does not blank them', async (t) => {
  const upstream = await startUpstream(t, () => 'Paris')
  const silent = recorded('b', 'Paris')
  delete silent.response.json.usage
  const report = await trialOf({ 'a.test.js.d/a': [recorded('a', 'Paris'), silent] }, upstream).run()
  assert.match(
    formatTrial(report),
    /tokens in 12 → 12, out 5 → 5; cost \$.*\n {2}Not counted in tokens and cost: 1 request with/,
  )
})

test('a difference that does not recur is noise, and fails nothing', async (t) => {
  const report = await tryCases(t, {
    tool: [tool('a', {}), tool('b', {}), tool('b', {}), tool('a', {})],
    json: ['{"ok":true}', 'ok', '{"ok":true}', '{"ok":true}'],
    poem: ['red fox', 'big owl', 'old cat', 'wet dog'],
  })
  assert.deepEqual(
    [report.hasRegression, changesOf(report)],
    [false, ['json: json_shape noise', 'tool: tool_calls noise']],
  )
})

test('a changed text is noise where new replies stray as often as recordings do', async (t) => {
  const report = await tryCases(t, { cat: ['Tom', 'Felix'], dog: ['Rex', 'Rex', 'Rex', 'Fido'] })
  assert.deepEqual([report.hasRegression, changesOf(report)], [false, ['cat: text noise', 'dog: text noise']])
})

test('a silent change of model and fields is reported by severity, and ids and times are not', async (t) => {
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
  const { hasRegression, files } = await trialOf(tests, upstream, { only: 'PLAIN' }).run()
  assert.equal(hasRegression, true)
  assert.deepEqual(
    files[0].changes.map(({ severity, detail }) => `${severity} ${detail}`),
    [
      'high the reply lacks usage',
      'medium answered by gpt-4o-mini, now by gpt-4o-mini-2027',
      'low the reply gains tier',
    ],
  )
})

test('a token count that providers leave out when it is zero is no regression', async (t) => {
  const call = recorded('Hi', 'Hello')
  call.response.json.usage.prompt_tokens_details = { cached_tokens: 8 }
  const report = await trialOf({ 'a.test.js/cached': call }, await startUpstream(t, () => 'Hello')).run()
  assert.deepEqual([report.hasRegression, changesOf(report)], [false, ['cached: field low']])
})

test('answers that all grow longer are found over the file, though no one of them recurs', async (t) => {
  const upstream = await startUpstream(
    t,
    ({ number }) => `Here ${`word${number} `.repeat(20 + (number % 3))}`,
  )
  const calls = Array.from({ length: 10 }, (_, at) => recorded(`Question ${at}`, 'Here it is.'))
  const { hasRegression, files } = await trialOf({ 'a.test.js.d/many': calls }, upstream).run()
  assert.deepEqual(
    [hasRegression, files[0].changes, files[0].findings[0].direction],
    [true, [], 'more_verbose'],
  )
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
  assert.deepEqual([trial.plan.calls, upstream.connections], [2, 0])
  assert.match((await trial.run()).notes.join(), /1 recorded call with no answer.*1 request to other models/)
  assert.deepEqual(
    upstream.requests.map(({ url, json }) => [url, json.model].join(' ')),
    Array(2).fill('/v1/messages claude-opus-4-5'),
  )
  assert.throws(
    () => trialOf(tests, upstream, { model: 'llama' }),
    /--from and one of: gpt-4o-mini, claude-haiku-4-5/,
  )
  assert.equal(trialOf(tests, upstream, { model: 'llama', from: 'gpt-4o-mini' }).plan.requests, 1)
  assert.throws(() => trialOf(tests, upstream, { from: 'gpt-9' }), /No call was recorded from "gpt-9"/)
  assert.throws(() => trialOf({}, upstream), /Record your tests first/)
})

test('a failed call is reported, and never compared', async (t) => {
  const upstream = await startUpstream(t, (request, response) =>
    promptOf(request) === 'bad' ? sendJson(response, 400, { error: { message: 'No temperature' } }) : 'Hello',
  )
  const report = await trialOf(
    { 'a.test.js.d/good': recorded('good', 'Hello'), 'a.test.js.d/bad': recorded('bad', 'Hello') },
    upstream,
  ).run()
  assert.deepEqual([changesOf(report), report.files[0].requests], [[], 1])
  assert.match(formatTrial(report), /FAILED in "bad".*No temperature[^]*the check is incomplete/)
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
    flipped: [said('can'), said('cannot'), said('will not'), said('cannot')],
    reworded: [said('can'), said('will')],
  })
  assert.deepEqual(changesOf(report), ['flipped: text medium'])
})
