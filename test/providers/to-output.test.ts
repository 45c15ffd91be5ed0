import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createOpenAI } from '@ai-sdk/openai'
import { ChatOpenAI } from '@langchain/openai'
import { generateText, jsonSchema, streamText } from 'ai'
import fc from 'fast-check'
import { readOutput } from '../../src/providers/read-reply.ts'
import { registerProvider } from '../../src/providers/registry.ts'
import { toOutput, tryToOutput } from '../../src/providers/to-output.ts'
import { goodReply } from '../../src/providers/write-reply.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { sendJson, startUpstream } from '../support/upstream.ts'

const CHAT = { method: 'POST', url: 'http://a.test/v1/chat/completions' }
const streamOf = (...values) =>
  goodReply({ framing: 'sse', events: values.map((value) => ({ data: JSON.stringify(value) })) })

test('the AI SDK and LangChain give the same Output as the wire', async (t) => {
  const call = { name: 'find', arguments: { id: 7 } }
  const { url: baseURL } = await startUpstream(t, () => ({ text: 'Let me look.', toolCalls: [call] }))
  const expected = (number) => ({
    provider: 'openai',
    model: 'm',
    text: 'Let me look.',
    toolCalls: [{ id: `call_${number}_0`, ...call }],
    finishReason: 'tool_calls',
    usage: { inputTokens: 12, outputTokens: 5 },
  })
  const model = createOpenAI({ baseURL, apiKey: 'dummy' }).chat('m')
  const asked = { model, prompt: 'Hi', tools: { find: { inputSchema: jsonSchema({ type: 'object' }) } } }
  assert.deepEqual(toOutput(await generateText(asked)), expected(1))
  const message = await new ChatOpenAI({ model: 'm', apiKey: 'dummy', configuration: { baseURL } }).invoke(
    'Hi',
  )
  assert.deepEqual(toOutput(message), expected(2))
  assert.deepEqual(toOutput(JSON.parse(JSON.stringify(message))), expected(2))

  const stream = streamText(asked)
  assert.throws(() => toOutput(stream), /This is a stream/)
  assert.equal(toOutput((await stream.steps).at(-1)).text, 'Let me look.')
})

test('Outputs, calls and strings are taken, and other values say why not', () => {
  const output = toOutput('Hi')
  const call = { request: CHAT, status: 200, durationMs: 1 }
  assert.equal(toOutput(output), output)
  assert.equal(toOutput({ ...call, output }), output)
  assert.throws(() => toOutput({ ...call, unreadable: 'It holds embeddings.' }), /It holds embeddings/)
  assert.throws(() => toOutput(Promise.resolve()), /Await it/)
  assert.throws(() => toOutput({ total: 1 }), { code: 'LLMH_NO_OUTPUT', message: /an object with { total }/ })
})

test("an application's JSON is not mistaken for a reply", () => {
  const quiz = { question: 'Which?', choices: [{ text: 'A' }] }
  const values = [
    quiz,
    [quiz],
    { text: 'Hi' },
    { candidates: [{ name: 'Ada' }] },
    { role: 'assistant', content: [] },
    { done: true, message: 'ok' },
    [],
    null,
  ]
  for (const value of values) assert.equal(tryToOutput(value), undefined)
})

test('a reply of any shape gives an Output or a reason', () => {
  const keys =
    'choices message delta content tool_calls function type object output response usage candidates parts event_type messageStart done model role stop_reason item'.split(
      ' ',
    )
  const words = [
    'response',
    'response.completed',
    'message_start',
    'content_block_delta',
    'message-start',
    'assistant',
    'chat.completion',
    true,
    null,
    0,
  ]
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...words),
      tie('object'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
    object: fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 5 }),
  }))
  fc.assert(
    fc.property(object, object, (one, other) => {
      for (const response of [goodReply({ json: one }), streamOf(one, other)]) {
        try {
          assert.equal(typeof readOutput(CHAT, response).text, 'string')
        } catch (error) {
          assert.equal(error.code, 'LLMH_NO_OUTPUT', error.stack)
        }
      }
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('streamed tool calls are told apart without an index, and broken arguments stay text', () => {
  const chunk = (id, name, text) => ({
    choices: [{ delta: { tool_calls: [{ id, function: { name, arguments: text } }] } }],
  })
  const stream = streamOf(chunk('a', 'f', '{"n":'), chunk(undefined, undefined, '1}'), chunk('b', 'f', '{"n'))
  assert.deepEqual(readOutput(CHAT, stream).toolCalls, [
    { id: 'a', name: 'f', arguments: { n: 1 } },
    { id: 'b', name: 'f', arguments: '{"n' },
  ])
})

test('an unfinished Responses stream is read from its deltas', () => {
  const stream = streamOf(
    { type: 'response.output_text.delta', output_index: 0, delta: 'Hi' },
    { type: 'response.output_item.added', output_index: 1, item: { type: 'function_call', name: 'f' } },
    { type: 'response.function_call_arguments.delta', output_index: 1, delta: '{}' },
  )
  assert.deepEqual(readOutput(CHAT, stream), {
    provider: 'openai',
    text: 'Hi',
    toolCalls: [{ name: 'f', arguments: {} }],
  })
})

test('a provider registered in the config file records, replays and reads', async (t) => {
  const upstream = await startUpstream(t, (_request, response) =>
    sendJson(response, 200, { answer: 'Hello.' }),
  )
  const project = createProject(examplesOf('docs/clients.md'), { ACME_URL: upstream.url })
  for (const env of [{ LLMH_MODE: 'record' }, {}]) {
    expectExit(await project.node(['--import', 'llmh/register', 'acme.test.js'], env), 0)
  }
  assert.equal(upstream.requests.length, 1)
  expectExit(await project.node(['--import', 'llmh/register', 'input.test.js']), 0)
})

test('an unknown format, a bad provider and a failing reader each say what is wrong', () => {
  const request = { method: 'POST', url: 'http://own.test/run' }
  const read = () => readOutput(request, goodReply({ json: { result: 1 } }))
  assert.throws(read, /does not know its format.*registerProvider/)
  assert.throws(() => registerProvider({ name: 'own' }), /needs "hosts" or "path"/)
  assert.throws(() => registerProvider({ name: 'own', hosts: ['https://own.test'] }), /without "https:\/\/"/)
  assert.throws(() => registerProvider({ name: 'own', path: /run/, raed() {} }), /"raed" is not a field/)
  registerProvider({ name: 'own', hosts: ['own.test'], read: ({ json }) => ({ text: json.result }) })
  assert.throws(read, /read\(\) of the provider "own" failed: .*"text" is a string/)
})
