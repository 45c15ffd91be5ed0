import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { decodeBody, encodeBody } from '../../src/wire/body.ts'
import { errorReply } from '../../src/providers/error-reply.ts'
import { readOutput, streamEnding } from '../../src/providers/read-reply.ts'
import { hasLlmPath, isLlmRequest, isProviderUrl } from '../../src/providers/recognise.ts'
import { endpointOf } from '../../src/providers/request-identity.ts'
import { APIS, PROVIDERS, SAID } from './samples.ts'

function checkApi(provider, base, { path, body, reply, holds }, stream) {
  const url = new URL(base + path.replace(/(\w+)\|(.*)/, stream ? '$2' : '$1'))
  const request = { method: 'POST', url: url.href, json: { ...body, stream } }
  const gateway = new URL(`http://gateway.test/team/a${url.pathname}${url.search}`)
  assert.equal(isProviderUrl(url), url.hostname !== 'localhost')
  assert.ok(hasLlmPath('POST', gateway) && isLlmRequest('POST', gateway, request.json))
  assert.equal(endpointOf(gateway), endpointOf(url))
  assert.throws(() => readOutput(request, errorReply(request, 429, 'Slow down')), /status 429\): Slow down/)
  if (holds)
    return assert.throws(
      () => readOutput(request, { status: 200, json: { data: [] } }),
      new RegExp(`holds ${holds}`),
    )

  const sent = reply(request, stream)
  const response = { status: 200, ...decodeBody(encodeBody(sent), sent.headers['content-type'], url) }
  const { model: _model, ...output } = readOutput(request, response)
  assert.deepEqual(output, { provider, toolCalls: [], ...SAID })
  assert.equal(streamEnding(request, response), stream ? 'complete' : 'unknown')
  if (response.events?.length > 1) {
    assert.equal(streamEnding(request, { ...response, events: response.events.slice(0, 2) }), 'unfinished')
    const error = response.framing.startsWith('aws') ? 'throttlingException' : 'error'
    const failed = {
      ...response,
      events: [...response.events.slice(0, 2), { event: error, data: '{"error":"x"}' }],
    }
    assert.deepEqual(
      [streamEnding(request, failed), readOutput(request, failed).finishReason],
      ['error', 'error'],
    )
  }
}

for (const [title, provider, base, apis] of PROVIDERS) {
  for (const api of apis.split(', ')) {
    test(`${title}: ${api}`, () => {
      for (const stream of [false, true]) checkApi(provider, base, APIS[api], stream)
    })
  }
}

test('the table in the docs is what this suite covers', () => {
  const page = readFileSync(new URL('../../docs/clients.md', import.meta.url), 'utf8')
  const rows = PROVIDERS.map(([title, provider, , apis]) => `| ${title} | \`${provider}\` | ${apis} |\n`)
  assert.equal(/\| APIs \|\n.*\n((?:\|.*\n)+)/.exec(page)[1], rows.join(''))
})
