// The servers here are scripted. Each candidate's replies are written by hand in its own protocol.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { readInput } from '../../src/providers/read-request.ts'
import { writeReply } from '../../src/providers/write-reply.ts'
import { encodeBody } from '../../src/wire/body.ts'
import { createProject, expectExit } from '../support/project.ts'
import { completion, message, sendJson, startUpstream } from '../support/upstream.ts'
import { filesOf, NODE_TESTS, shown, trialOf, verdictsOf } from './support.ts'

const KEYS = {
  OPENAI_API_KEY: 'key-for-openai',
  ANTHROPIC_API_KEY: 'key-for-anthropic',
  GEMINI_API_KEY: 'key-for-gemini',
}
const inputOf = ({ url, json }) => readInput({ method: 'POST', url: `http://127.0.0.1${url}`, json })

function answerTo(request, isCandidate) {
  const { messages, tools } = inputOf(request)
  const [results, asked] = [messages.filter(({ role }) => role === 'tool'), messages.at(-1).text]
  if (results.length > 0) return { text: results.map(({ text }) => text).join(' and '), toolCalls: [] }
  if (asked.includes('first-answer'))
    return { text: '{"reason":"It is wrong.","winner":"tie"}', toolCalls: [] }
  if (tools[0]?.name !== 'weather')
    return { text: isCandidate && /wrong/.test(asked) ? 'All wrong.' : 'Hello.', toolCalls: [] }
  const toolCalls = ['Oslo', 'Rome'].map((city) => ({
    id: `call_${city}${request.number}`,
    name: 'weather',
    arguments: { city },
  }))
  return { text: 'Let me look.', toolCalls }
}

function recordedProvider(request, out) {
  if (request.url.endsWith('/conversations'))
    return sendJson(out, 200, { id: `conv_A${request.number}`, object: 'conversation' })
  const said = answerTo(request, false)
  const reply = writeReply(
    { method: 'POST', url: `http://127.0.0.1${request.url}`, json: request.json },
    {
      ...said,
      id: `resp_${request.number}`,
      model: request.json.model ?? 'old',
      created: 1,
      finishReason: said.toolCalls.length > 0 ? 'tool_calls' : 'stop',
      usage: { inputTokens: 10, outputTokens: 5 },
    },
  )
  out.writeHead(200, reply.headers).end(encodeBody(reply))
}

function candidate(request, out) {
  const { text, toolCalls } = answerTo(request, true)
  const said = { text, toolCalls: toolCalls.length > 0 ? toolCalls : undefined }
  if (request.url.endsWith('/messages')) return sendJson(out, 200, message(request, said))
  if (request.url.endsWith('/completions')) return sendJson(out, 200, completion(request, said))
  const first = request.json.contents.flatMap(({ parts }) => parts).find(({ functionCall }) => functionCall)
  if (first && first.thoughtSignature !== 'c2lnbmVk' && request.url.includes('strict'))
    return sendJson(out, 400, {
      error: { code: 400, message: 'Function call is missing a signature.', status: 'INVALID_ARGUMENT' },
    })
  const calls = toolCalls.map(({ name, arguments: args }, at) => ({
    functionCall: { name, args },
    ...(at === 0 && { thoughtSignature: 'c2lnbmVk' }),
  }))
  return sendJson(out, 200, {
    candidates: [{ content: { role: 'model', parts: [{ text }, ...calls] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 },
  })
}

async function recorded(t, name) {
  const [app, other] = [await startUpstream(t, recordedProvider), await startUpstream(t, candidate)]
  const project = createProject(
    { 'a.test.js': readFileSync(new URL(`fixtures/across/${name}.test.js`, import.meta.url)) },
    {
      APP: app.url,
      ...KEYS,
      ANTHROPIC_BASE_URL: other.url,
      GOOGLE_GEMINI_BASE_URL: other.url,
      OLLAMA_HOST: other.url,
    },
  )
  expectExit(await project.node(NODE_TESTS.slice(1), { LLMH_MODE: 'record' }), 0)
  app.requests.length = 0
  return { project, app, other }
}

const keysIn = ({ requests }) => [
  ...new Set(
    JSON.stringify(requests.map(({ url, headers, json }) => [url, headers, json])).match(
      /key-(?:for|of)-[a-z-]+/g,
    ),
  ),
]

test('a tool loop on each SDK runs on each provider, plain and streamed', async (t) => {
  const { project, app, other } = await recorded(t, 'loops')
  const before = filesOf(project)
  project.write(
    'model.js',
    `import { createOpenAI } from '@ai-sdk/openai'
    export default createOpenAI({ baseURL: '${other.url}/v1', apiKey: 'key-of-the-module' }).chat('own')`,
  )
  const candidates: [string[], string, string[], object?][] = [
    [['anthropic:claude-haiku-4-5'], '/v1/messages', ['key-for-anthropic']],
    [['gemini:gemini-3-strict'], '/v1beta/models/gemini-3-strict:generateContent', ['key-for-gemini']],
    [['openai:gpt-4.1', '--base-url', `${other.url}/v1`], '/v1/chat/completions', []],
    [['openai:gpt-4.1'], '/v1/chat/completions', ['key-for-openai'], { OPENAI_BASE_URL: `${other.url}/v1` }],
    [['ollama:qwen3:8b'], '/v1/chat/completions', []],
    [['--module', 'model.js'], '/v1/chat/completions', ['key-of-the-module']],
  ]
  for (const [words, path, keys, env] of candidates) {
    await t.test(words[0], async () => {
      other.requests.length = 0
      const { report } = await trialOf(project, 0, [...words, '--from', 'old'], env)
      assert.deepEqual(
        report.tests.map(({ verdict }) => verdict),
        Array(10).fill('passed'),
      )
      assert.deepEqual(
        other.requests.map(({ url }) => url),
        Array(20).fill(path),
      )
      assert.deepEqual(keysIn(other), keys)
      const inputs = other.requests.map(inputOf)
      for (const [at, { system, messages, tools }] of inputs.entries()) {
        const roles = messages.map(({ role, toolCalls = [] }) => role + toolCalls.length).join()
        assert.deepEqual([system, roles], ['Be brief.', at % 2 ? 'user0,assistant2,tool0,tool0' : 'user0'])
        assert.equal(tools[0].parameters.properties.city.type.toLowerCase(), 'string')
      }
    })
  }
  assert.equal(app.requests.length, 0)
  project.remove('model.js')
  assert.deepEqual(filesOf(project), before)

  await t.test('without a command', async () => {
    other.requests.length = 0
    const args = [
      'try-model',
      'compatible:local',
      '--base-url',
      `${other.url}/v1`,
      '--from',
      'old',
      '--distance',
      'lexical',
      '--json',
    ]
    const { tests, model } = JSON.parse(expectExit(await project.cli(args), 0).stdout)
    assert.deepEqual([model, ...new Set(tests.map(({ verdict }) => verdict))], ['compatible:local', 'passed'])
    assert.equal(other.requests.filter(({ json }) => json.messages.length === 5).length, 10)
    assert.deepEqual(keysIn(other), [])
  })
})

test('what cannot be carried over is said, and a wrong answer is still blamed', async (t) => {
  const { project, app, other } = await recorded(t, 'limits')
  const claude = 'anthropic:claude-haiku-4-5'

  await t.test('with a command', async () => {
    const { report } = await trialOf(project, 1, [claude])
    assert.deepEqual(
      verdictsOf(report).map((text) => text.replace(/ \S+$/, '')),
      [
        'a wrong answer broken',
        'several answers untried',
        'a hosted tool, swallowed untried',
        'a seed passed',
        'a conversation passed',
      ],
    )
    assert.match(
      shown(report),
      /cannot be carried over to claude-haiku-4-5: it has the setting n\.[^]*the tool web_search/,
    )
    assert.match(shown(report), /Not carried over to claude-haiku-4-5 as it was sent: seed\./)
    const said = other.requests.map((each) =>
      inputOf(each)
        .messages.map(({ text }) => text)
        .join('|'),
    )
    assert.ok(said.includes('My name is Ada.\nSay hello.|Hello.|And my name?'), said.join())
    assert.ok(!said.some((text) => /news/.test(text)))
    assert.ok(report.spent > 0)
  })

  await t.test('without a key of the recorded provider, there is no control', async () => {
    const { report } = await trialOf(
      project,
      3,
      [claude],
      { OPENAI_API_KEY: undefined },
      NODE_TESTS.toSpliced(1, 0, '--test-name-pattern=wrong|seed'),
    )
    assert.match(shown(report), /a wrong answer: undecided\n.*OPENAI_API_KEY/)
  })

  await t.test('bad names give their fix before anything is sent', async () => {
    app.requests.length = other.requests.length = 0
    project.write('lacking.js', "export { default } from '@ai-sdk/not-installed'")
    const refusals = [
      [['claude-haiku-4-5'], /name anthropic:claude-haiku-4-5\./],
      [['antropic:claude-haiku-4-5'], /Did you mean "anthropic"/],
      [['groq:llama'], /Set GROQ_API_KEY/],
      [['compatible:llama'], /--base-url or COMPATIBLE_BASE_URL/],
      [['--module', 'lacking.js'], /npm install --save-dev @ai-sdk\/not-installed/],
      [[claude, '--max-cost', '1', '--judge', 'anthropic:unheard-of'], /none is known for the judge/],
    ]
    for (const [words, fix] of refusals) {
      assert.match((await trialOf(project, 2, words)).stderr, fix)
      assert.match(expectExit(await project.cli(['try-model', ...words]), 2).stderr, fix)
    }
    assert.equal(app.requests.length + other.requests.length, 0)
  })

  await t.test('a judge works with a command, and within --max-cost', async () => {
    const judging = [claude, '--samples', '1', '--judge', 'anthropic:claude-opus-4-5']
    const judged = () => other.requests.splice(0).filter(({ json }) => json.model.includes('opus')).length
    const { report } = await trialOf(project, 3, judging)
    assert.deepEqual(
      [judged(), report.judge.pairs.find(({ prompt }) => prompt === 'Be wrong.').after],
      [2, 'All wrong.'],
    )
    const limited = await trialOf(project, 3, [...judging, '--rubric', 'Is right.', '--max-cost', '0.002'])
    assert.deepEqual([judged(), limited.report.stoppedBy, limited.report.judge], [0, 'max-cost', undefined])
    assert.ok(limited.report.spent < report.spent && limited.report.spent > 0)
  })
})
