// The candidates here are scripted.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import OpenAI from 'openai'
import { chooseModel } from '../../src/models/choose-model.ts'
import { seemsPrefixed, splitName } from '../../src/models/model-name.ts'
import { Candidate } from '../../src/models/translate/candidate.ts'
import { sendJson, startUpstream } from '../support/upstream.ts'

const asking = (more?) => ({
  method: 'POST',
  url: 'http://127.0.0.1/v1/messages',
  json: { model: 'claude', max_tokens: 50, messages: [{ role: 'user', content: 'Hello' }], ...more },
})

test('a colon names a provider only where it is no tag of a local model', () => {
  assert.deepEqual(
    ['Google:gemini-3', 'ollama:qwen3:8b', 'mistral:mistral-small', 'mistral:7b', 'ft:gpt-4o:shop'].map(
      splitName,
    ),
    [
      { provider: 'gemini', name: 'gemini-3' },
      { provider: 'ollama', name: 'qwen3:8b' },
      { provider: 'mistral', name: 'mistral-small' },
      undefined,
      undefined,
    ],
  )
  assert.deepEqual(['antropic:claude', 'gemma:2b', 'ft:gpt-4o:shop', 'meta/llama:free'].map(seemsPrefixed), [
    true,
    false,
    false,
    false,
  ])
})

test("an SDK's client is a candidate, and a setting that its server refuses is left out with a note", async (t) => {
  const upstream = await startUpstream(t, ({ json }, out) =>
    'temperature' in json
      ? sendJson(out, 400, { error: { message: "Unsupported value: 'temperature'" } })
      : 'Hi',
  )
  const caller = new OpenAI({ baseURL: `${upstream.url}/v1`, apiKey: 'dummy' })
  const candidate = await Candidate.connect(chooseModel({ caller, model: 'local' }))
  for (let call = 0; call < 2; call++)
    assert.equal((await candidate.answer(asking({ temperature: 0 }), [])).response.json.content[0].text, 'Hi')
  assert.deepEqual([upstream.requests.length, [...candidate.notes]], [3, ['temperature']])

  upstream.answer = (_request, out) => sendJson(out, 400, { error: { message: 'The prompt is too long' } })
  assert.match(
    (await candidate.answer(asking(), [])).untried,
    /local cannot be given its request: .*too long/,
  )
  upstream.answer = (_request, out) => sendJson(out, 404, { error: { message: 'No such model' } })
  const { response, untried } = await candidate.answer(asking(), [])
  assert.deepEqual([response.status, response.json.error.type, untried], [404, 'not_found_error', undefined])
})

test('a function takes one plain prompt, and nothing more', async () => {
  const candidate = await Candidate.connect(chooseModel({ model: (prompt) => `Re: ${prompt}` }))
  assert.equal((await candidate.answer(asking(), [])).response.json.content[0].text, 'Re: Hello')
  assert.match(
    (await candidate.answer(asking({ system: 'Be brief.' }), [])).untried,
    /more than one plain prompt/,
  )
})

test('thinking reaches only an application that asks for it, and goes back to the candidate signed', async (t) => {
  const content = [
    { type: 'thinking', thinking: 'I should look.', signature: 'c2lnbmVk' },
    { type: 'tool_use', id: 'toolu_1', name: 'look', input: {} },
  ]
  const usage = { input_tokens: 1, output_tokens: 1 }
  const upstream = await startUpstream(t, (_request, out) =>
    sendJson(out, 200, { type: 'message', role: 'assistant', content, stop_reason: 'tool_use', usage }),
  )
  const candidate = await Candidate.connect(
    chooseModel({ model: 'anthropic:claude-haiku-4-5', baseUrl: upstream.url }),
  )
  const tools = [{ name: 'look', input_schema: { type: 'object' } }]
  const kindsOf = ({ response }) => response.json.content.map(({ type }) => type)
  assert.deepEqual(kindsOf(await candidate.answer(asking({ tools }), [])), ['tool_use'])
  const thinking = { type: 'enabled', budget_tokens: 1024 }
  const first = await candidate.answer(asking({ tools, thinking }), [])
  assert.deepEqual(kindsOf(first), ['thinking', 'tool_use'])
  const messages = [
    ...asking().json.messages,
    { role: 'assistant', content: first.response.json.content },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_1', content: 'Seen.' }] },
  ]
  await candidate.answer(asking({ tools, thinking, messages }), [])
  assert.deepEqual(upstream.requests.at(-1).json.messages[1].content, content)
})
