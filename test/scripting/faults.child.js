// Runs under llmh/register: first recording from a scripted upstream, then replaying.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import { assertDataset, assertMetrics, injectFault, Metrics, llmCalls, toOutput, withCassette } from 'llmh'
import OpenAI from 'openai'

const ANSWER = 'One two three four five six.'
const messages = [{ role: 'user', content: 'Count to six.' }]
const SDKS = {
  openai: [OpenAI, (client, more) => client.chat.completions.create({ model: 'm', messages, ...more })],
  anthropic: [
    Anthropic,
    (client, more) => client.messages.create({ model: 'm', max_tokens: 50, messages, ...more }),
  ],
}

for (const [name, [Sdk, create]] of Object.entries(SDKS)) {
  const ask = (options) => create(new Sdk({ maxRetries: 0, ...options }))
  async function stream(chunks = []) {
    for await (const chunk of await create(new Sdk({ maxRetries: 0 }), { stream: true })) chunks.push(chunk)
    return toOutput(chunks)
  }
  const exactly = (Class) => (error) => error.constructor === Class

  test(`${name} statuses`, async () => {
    const classes = {
      400: Sdk.BadRequestError,
      401: Sdk.AuthenticationError,
      429: Sdk.RateLimitError,
      500: Sdk.InternalServerError,
      529: Sdk.InternalServerError,
    }
    for (const [status, Class] of Object.entries(classes)) {
      injectFault({ status: Number(status) })
      await assert.rejects(ask(), (error) => error instanceof Class && error.status === Number(status))
    }
    injectFault({ status: 429, retryAfter: 20, message: 'Slow down' })
    const error = await ask().catch((thrown) => thrown)
    assert.equal(error.headers.get('retry-after'), '20')
    assert.match(error.message, /Slow down/)
    assert.equal(
      error.code ?? error.error.error.type,
      name === 'openai' ? 'rate_limit_exceeded' : 'rate_limit_error',
    )
  })

  test(`${name} retries`, async () => {
    await ask()
    injectFault({ call: 2, status: 429, times: 2 })
    assert.equal(toOutput(await ask({ maxRetries: 2 })).text, ANSWER)
    assert.deepEqual(
      llmCalls().map(({ status }) => status),
      [200, 429, 429, 200],
    )
  })

  test(`${name} connection`, async () => {
    injectFault({ timeout: true })
    await assert.rejects(ask(), exactly(Sdk.APIConnectionTimeoutError))
    injectFault({ timeout: 60_000 })
    await assert.rejects(ask({ timeout: 50 }), exactly(Sdk.APIConnectionTimeoutError))
    injectFault({ reset: true })
    await assert.rejects(ask(), exactly(Sdk.APIConnectionError))
  })

  test(`${name} cut`, async () => {
    const chunks = []
    injectFault({ cutAfterEvents: 3 })
    const injected = await stream(chunks).catch((error) => error)
    assert.equal(chunks.length, 3)
    assert.equal((await stream()).text, ANSWER)
    const real = JSON.parse(process.env.REAL_ERRORS)[name]
    assert.deepEqual({ name: injected.constructor.name, message: injected.message }, real)
    assert.deepEqual(
      llmCalls().map(({ output }) => output.finishReason),
      [undefined, 'stop'],
    )
  })

  test(`${name} broken`, async () => {
    injectFault({ brokenJson: true, times: 2 })
    await assert.rejects(ask(), SyntaxError)
    await assert.rejects(stream(), SyntaxError)
  })

  test(`${name} answers`, async () => {
    const said = ({ text, finishReason }) => [text, finishReason]
    injectFault({ truncate: true })
    injectFault({ truncate: 3 })
    injectFault({ refusal: 'No.', times: 2 })
    assert.deepEqual(said(toOutput(await ask())), ['One two three ', 'length'])
    assert.deepEqual(said(await stream()), ['One', 'length'])
    assert.deepEqual(said(toOutput(await ask())), ['No.', 'refusal'])
    assert.deepEqual(said(await stream()), ['No.', 'refusal'])
    assert.deepEqual(said(toOutput(await ask())), [ANSWER, 'stop'])
  })
}

const ask = () => SDKS.openai[1](new OpenAI({ maxRetries: 0 }))

test('a fault holds inside withCassette', async () => {
  injectFault({ status: 503 })
  await assert.rejects(withCassette('inner', ask), { status: 503 })
})

test('a fault that never happens fails', async () => {
  await assert.rejects(
    withCassette('unmet', () => injectFault({ call: 3, reset: true })),
    { code: 'LLMH_UNUSED_FAULT', message: /it is for call 3, and the test made 0 LLM calls/ },
  )
})

test('a fault that does not fit fails, even if swallowed', async () => {
  const run = () => (injectFault({ cutAfterEvents: 1 }), ask().catch(() => {}))
  await assert.rejects(withCassette('unfit', run, { mode: 'replay' }), (error) =>
    process.env.LLMH_MODE ? /its reply is not a stream/.test(error.message) : error.code === 'LLMH_MISS',
  )
})

test('a case lists the calls that faults answered, and a budget leaves out those of a metric', async () => {
  const refused = () => (injectFault({ refusal: 'No.' }), ask())
  const listed = []
  async function run() {
    await refused()
    injectFault({ truncate: true })
    return ask()
  }
  async function list(_text, { calls }) {
    listed.push(...(await calls()).map(({ output }) => output.finishReason))
    return Boolean(await refused())
  }
  await assertDataset([{ input: 'one' }], run, { metrics: [Metrics.custom('List', list)] })
  assert.deepEqual(listed, ['refusal', 'length'])
  await assertMetrics('text', [
    Metrics.custom('Two', async (_text, { calls }) => (await calls()).length === 2),
  ])
})
