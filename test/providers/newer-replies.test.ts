// Scripted replies in shapes that the newest SDKs declare. No reply here came from a model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import { readOutput, streamEnding } from '../../src/providers/read-reply.ts'
import { toOutput } from '../../src/providers/to-output.ts'
import { encodeBody } from '../../src/wire/body.ts'
import { post } from './input-cases.ts'

const stream = (events) => ({
  status: 200,
  framing: 'sse' as const,
  events: events.map((event) => ({ event: event.type, data: JSON.stringify(event) })),
})

/** A Responses reply, read whole and from a stream whose last event does not repeat the items. */
function readItems(output) {
  const response = { object: 'response', status: 'completed', output }
  const events = [
    ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    { type: 'response.completed', response: { ...response, output: [] } },
  ]
  assert.deepEqual(readOutput(post('/v1/responses', {}), stream(events)), toOutput(response))
  return toOutput(response)
}

const message = (text, phase) => ({ type: 'message', phase, content: [{ type: 'output_text', text }] })

test('commentary is no part of the answer', () => {
  const { text, reasoning } = readItems([
    message('Let me look.', 'commentary'),
    message('{"a":1}', 'final_answer'),
  ])
  assert.deepEqual([text, reasoning], ['{"a":1}', 'Let me look.'])
  assert.equal(readItems([message('Hi', null)]).text, 'Hi')
})

test('only the items that the application must answer are tool calls', () => {
  const action = { commands: ['ls'] }
  const hosted = readItems([
    {
      type: 'shell_call',
      call_id: 'a',
      action,
      environment: { type: 'container_reference', container_id: 'c' },
    },
    { type: 'shell_call', call_id: 'b', action, environment: null },
    { type: 'shell_call_output', call_id: 'b', output: [] },
    { type: 'tool_search_call', call_id: null, execution: 'server', arguments: {} },
    { type: 'mcp_call', id: 'm', name: 'refund', arguments: '{}' },
  ])
  assert.deepEqual([hosted.toolCalls, hosted.finishReason], [[], 'stop'])
  const own = readItems([
    { type: 'shell_call', call_id: 'a', action, environment: { type: 'local' } },
    { type: 'shell_call', call_id: 'b', action, environment: null },
    { type: 'tool_search_call', id: 'x', call_id: 'c', execution: 'client', arguments: { goal: 'orders' } },
    { type: 'mcp_approval_request', id: 'd', name: 'refund', server_label: 'shop', arguments: '{"id":7}' },
  ])
  assert.deepEqual(own.toolCalls, [
    { id: 'a', name: 'shell', arguments: action },
    { id: 'b', name: 'shell', arguments: action },
    { id: 'c', name: 'tool_search', arguments: { goal: 'orders' } },
    { id: 'd', name: 'refund', arguments: { id: 7 } },
  ])
  assert.equal(own.finishReason, 'tool_calls')
})

test('a reply that broke its schema or ran out of time is an error, and one to be continued was cut off', () => {
  for (const stop_reason of ['schema_enforcement_failed', 'server_timeout']) {
    assert.equal(toOutput({ role: 'assistant', content: [], stop_reason }).finishReason, 'error')
  }
  const reply = { candidates: [{ content: { parts: [{ text: 'Once' }] }, finishReason: 'CONTINUATION' }] }
  assert.equal(toOutput(reply).finishReason, 'length')
  assert.equal(streamEnding(post('/v1beta/models/m:streamGenerateContent', {}), stream([reply])), 'complete')
  assert.equal(
    toOutput({ id: 'a', status: 'requires_continuation', steps: [{ type: 'thought' }] }).finishReason,
    'length',
  )
})

test("a stream that falls back names the model that answered, as Anthropic's SDK does", async () => {
  const hop = (from, to) => ({ type: 'fallback', from: { model: from }, to: { model: to } })
  const blocks = [hop('first', 'second'), hop('second', 'third'), { type: 'text', text: 'Hi' }]
  const reply = stream([
    {
      type: 'message_start',
      message: { role: 'assistant', model: 'first', content: [], usage: { input_tokens: 1 } },
    },
    ...blocks.flatMap((content_block, index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ])
  const fetch = async () =>
    new Response(Buffer.from(encodeBody(reply)), { headers: { 'content-type': 'text/event-stream' } })
  const client = new Anthropic({ apiKey: 'dummy', baseURL: 'http://127.0.0.1:9', fetch })
  const bySdk = await client.beta.messages
    .stream({ model: 'first', max_tokens: 9, messages: [] })
    .finalMessage()
  const output = readOutput(post('/v1/messages', {}), reply)
  assert.equal(output.model, 'third')
  assert.deepEqual(output, toOutput(bySdk))
})

test('content that a compatible server sends parsed is JSON text', () => {
  for (const content of [{ total: 3 }, { type: 'refund' }, [{ sku: 1 }], [1, 2]]) {
    const whole = toOutput({ choices: [{ message: { content } }] })
    const streamed = readOutput(
      post('/v1/chat/completions', {}),
      stream([{ choices: [{ delta: { content } }] }]),
    )
    assert.deepEqual([whole.text, streamed.text], [JSON.stringify(content), JSON.stringify(content)])
  }
  for (const content of [null, []]) assert.equal(toOutput({ choices: [{ message: { content } }] }).text, '')
})
