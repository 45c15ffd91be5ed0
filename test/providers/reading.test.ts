import assert from 'node:assert/strict'
import { test } from 'node:test'
import { encodeBody } from '../../src/wire/body.ts'
import { readOutput, streamEnding } from '../../src/providers/read-reply.ts'
import { toOutput } from '../../src/providers/to-output.ts'
import { writeReply } from '../../src/providers/write-reply.ts'
import { needsReferenceData } from '../support/reference-data.ts'
import { readByVendor } from './vendor-sdks.ts'
import { asRecorded, bytesOf, wireCases } from './wire-cases.ts'

const callsOf = (output) => output.toolCalls.map((call) => [call.name, call.arguments])

/** Gives how the reply was judged. */
async function check(exchange) {
  const { request, response } = asRecorded(exchange)
  const read = () => readOutput(request, response)
  if (response.status >= 400) {
    assert.throws(read, { code: 'LLMH_NO_OUTPUT', message: new RegExp(`status ${response.status}\\): \\S`) })
    return 'errors'
  }
  const streamed = response.events !== undefined
  const body = bytesOf(exchange.response)
  const reading = readByVendor({ url: request.url, headers: response.headers, body, streamed })
  if (reading === undefined) {
    assert.throws(read, { code: 'LLMH_NO_OUTPUT', message: /it holds .*, not an answer of a model/ })
    return 'not answers'
  }
  const output = read()
  if (streamEnding(request, response) === 'error') {
    await assert.rejects(reading)
    assert.equal(output.finishReason, 'error')
    return 'errors in a stream'
  }
  const vendor = await reading
  assert.equal(streamEnding(request, response), streamed ? 'complete' : 'unknown')
  assert.equal(output.text, vendor.text)
  assert.deepEqual(callsOf(output), vendor.calls)
  if (vendor.reasoning !== undefined) assert.equal(output.reasoning ?? '', vendor.reasoning)
  if (vendor.tokens) assert.deepEqual([output.usage?.inputTokens, output.usage?.outputTokens], vendor.tokens)
  assert.notEqual(output.finishReason, 'other')
  if (vendor.result !== undefined) {
    const again = toOutput(vendor.result)
    assert.deepEqual(
      [again.text, callsOf(again), again.finishReason],
      [output.text, vendor.calls, output.finishReason],
    )
  }
  return 'answers'
}

test("every real reply reads as its vendor's SDK reads it", needsReferenceData, async (t) => {
  const counts = {}
  const faults = []
  for (const { name, exchanges } of wireCases()) {
    for (const exchange of exchanges) {
      await check(exchange).then(
        (kind) => (counts[kind] = (counts[kind] ?? 0) + 1),
        (error) => faults.push(`${name}: ${error.message}`),
      )
    }
  }
  assert.deepEqual(faults, [])
  t.diagnostic(JSON.stringify(counts))
})

test('no real stream counts as complete after half of its events', needsReferenceData, () => {
  for (const { name, exchanges } of wireCases()) {
    const { request, response } = asRecorded(exchanges[0])
    const events = response.events?.slice(0, Math.floor((response.events.length - 1) / 2)) ?? []
    if (events.length === 0) continue
    assert.match(streamEnding(request, { ...response, events }), /unfinished|unknown/, name)
  }
})

test("made-up replies are understood by each vendor's SDK", async () => {
  const urls = [
    'https://api.openai.com/v1/chat/completions',
    'https://api.openai.com/v1/responses',
    'https://api.mistral.ai/v1/chat/completions',
    'https://api.anthropic.com/v1/messages',
    'http://127.0.0.1:11434/api/chat',
    'https://example.test/v1beta/models/m:generateContent|streamGenerateContent?alt=sse',
    'https://example.test/v1beta/models/m:generateContent|streamGenerateContent',
    'https://example.test/model/amazon.nova/converse|converse-stream',
    'https://example.test/model/anthropic.claude/invoke|invoke-with-response-stream',
  ]
  const toolCalls = [{ id: 'call_1', name: 'find', arguments: { id: 7 } }]
  const usage = { inputTokens: 3, outputTokens: 4 }
  for (const both of urls) {
    for (const stream of [false, true]) {
      const url = both.replace(/(\w+)\|(.*)/, stream ? '$2' : '$1')
      const request = { method: 'POST', url, json: { stream, stream_options: { include_usage: true } } }
      const answer = { id: 'a', model: 'm', created: 1, text: 'Let me look.', toolCalls, usage }
      const reply = writeReply(request, { ...answer, finishReason: 'tool_calls' })
      const vendor = await readByVendor({
        url,
        ...reply,
        body: Buffer.from(encodeBody(reply)),
        streamed: stream,
      })
      assert.deepEqual([vendor.text, vendor.calls], [answer.text, [['find', { id: 7 }]]], url)
      for (const finishReason of url.includes('/api/') ? ['length'] : ['length', 'refusal']) {
        const other = writeReply(request, { ...answer, toolCalls: [], finishReason })
        assert.equal(readOutput(request, other).finishReason, finishReason, url)
      }
    }
  }
})
