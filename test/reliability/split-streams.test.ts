import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { REPLIES } from '../../bench/fuzz/samples.ts'
import { captureResponse } from '../../src/cassette/capture.ts'
import { createHiding } from '../../src/secrets/hiding.ts'
import { encodeBody } from '../../src/wire/body.ts'
import { liveReply } from '../../src/recording/live-reply.ts'
import { readOutput } from '../../src/providers/read-reply.ts'

/** What the client gets and what is stored, where the network delivers `bytes` in pieces that end at `cuts`. */
async function record({ url, type }, bytes, cuts) {
  const ends = [0, ...cuts.toSorted((a, b) => a - b), bytes.length]
  const pieces = ends.slice(1).map((end, index) => bytes.subarray(ends[index], end))
  const send = async () => new Response(ReadableStream.from(pieces), { headers: { 'content-type': type } })
  let heard
  const reply = await liveReply(
    { url: new URL(url), send },
    { onStream() {}, onEnd: (given) => void (heard = given) },
  )
  assert.ok(bytes.equals(Buffer.from(await reply.arrayBuffer())), 'The client got other bytes')
  assert.ok(bytes.equals(encodeBody(heard.body)), 'Other bytes were kept')
  assert.equal(heard.eventsAtMs.length, heard.body.events.length)
  const stored = captureResponse(200, heard.headers, heard.body, { ...createHiding(), keepHeaders: [] })
  return { stored, cutShort: heard.cutShort, output: readOutput({ method: 'POST', url, json: {} }, stored) }
}

for (const reply of REPLIES) {
  test(`a stream split at any byte is recorded the same (${reply.name})`, async () => {
    const bytes = Buffer.from(reply.body)
    const whole = await record(reply, bytes, [])
    assert.match(whole.output.text, /[^ -~]/)
    const everywhere = [...bytes.keys()]
    for (const cuts of [everywhere, ...everywhere.map((at) => [at])])
      assert.deepEqual(await record(reply, bytes, cuts), whole)
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 30 }), async (cuts) =>
        assert.deepEqual(await record(reply, bytes, cuts), whole),
      ),
      { numRuns: 40, seed: 1 },
    )
  })
}
