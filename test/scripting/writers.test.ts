import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { readOutput, streamEnding } from '../../src/providers/read-reply.ts'
import { writeReply } from '../../src/providers/write-reply.ts'
import { decodeBody, encodeBody } from '../../src/wire/body.ts'
import { PROTOCOLS, requestIn } from './protocols.ts'

const awkward = fc.constantFrom(
  ' ',
  '\n\n',
  '\r\n',
  'data: ',
  '[DONE]',
  '"',
  '\\',
  '}',
  '\u2028',
  '😀',
  'null',
  ', ',
)
const texts = fc
  .array(fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 5 })), { maxLength: 6 })
  .map((parts) => parts.join(''))
const objects = fc.dictionary(
  texts,
  fc.oneof(texts, fc.integer(), fc.array(fc.boolean()), fc.constant(null)),
  { maxKeys: 3, noNullPrototype: true },
)
const answers = fc.record({
  text: texts,
  reasoning: texts,
  calls: fc.array(fc.record({ name: fc.constantFrom('find', 'refund'), arguments: objects }), {
    maxLength: 3,
  }),
  isCut: fc.boolean(),
  usage: fc.record({ inputTokens: fc.nat(), outputTokens: fc.nat() }, { noNullPrototype: true }),
})

for (const [protocol, [, , has]] of Object.entries(PROTOCOLS)) {
  test(`what is written for ${protocol} is read back from its bytes, plain and streamed`, () => {
    const property = fc.property(answers, fc.boolean(), ({ text, calls, isCut, usage, ...rest }, stream) => {
      const request = requestIn(protocol, stream)
      const toolCalls = (has.includes('toolCalls') ? calls : []).map((call, at) => ({
        ...(has.includes('ids') && { id: `call${at}` }),
        ...call,
      }))
      const reasoning =
        has.includes('reasoning') && rest.reasoning !== '' ? { reasoning: rest.reasoning } : {}
      const finishReason = isCut ? 'length' : toolCalls.length > 0 ? 'tool_calls' : 'stop'
      const said = { text, ...reasoning, toolCalls, finishReason, usage }
      const written = writeReply(request, { id: 'a', model: 'm', created: 1, ...said })
      const body = decodeBody(encodeBody(written), written.headers['content-type'], new URL(request.url))
      const received = { status: 200, headers: written.headers, ...body }
      const { provider: _provider, model: _model, ...read } = readOutput(request, received)
      // That API counts no tokens.
      assert.deepEqual(protocol === 'Anthropic completions' ? { ...read, usage } : read, said)
      assert.equal(streamEnding(request, received), stream ? 'complete' : 'unknown')
    })
    fc.assert(property, { seed: 1, numRuns: 60 })
  })
}
