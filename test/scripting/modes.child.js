// Tests that pass in every mode. Only the first makes a call that no script answers.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { injectFault, llmCalls, mockLLM, registerProvider, withCassette } from 'llmh'
import OpenAI from 'openai'

const client = new OpenAI()
const chat = (content, more) =>
  client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content }], ...more })
const ask = async (content) => (await chat(content)).choices[0].message.content

test('mixed', async () => {
  mockLLM({ when: 'Aside', text: 'Scripted.', times: 2 })
  const answers = [await ask('Aside'), await ask('Hi'), await ask('Aside')]
  assert.deepEqual(answers, ['Scripted.', 'Live.', 'Scripted.'])
  assert.deepEqual(
    llmCalls().map(({ output }) => output.text),
    answers,
  )
})

test('a rate limit uses up no reply', async () => {
  mockLLM('Scripted.')
  injectFault({ status: 429 })
  assert.equal(await ask('Aside'), 'Scripted.')
  assert.deepEqual(
    llmCalls().map(({ status }) => status),
    [429, 200],
  )
})

test('a spoiled reply is kept for the retry', async () => {
  mockLLM(['Scripted in five short words.', 'Scripted again.'])
  injectFault({ cutAfterEvents: 3 })
  let text = ''
  const stream = async () => {
    // oxlint-disable-next-line typescript/await-thenable -- with `stream`, the reply is one
    for await (const { choices } of await chat('Aside', { stream: true }))
      text += choices[0].delta.content ?? ''
  }
  await assert.rejects(stream)
  assert.equal(text, 'Scripted in')
  await stream()
  assert.equal(text, 'Scripted inScripted in five short words.')
  injectFault({ truncate: 6 })
  assert.equal(await ask('Aside'), 'Script')
  assert.equal(llmCalls().length, 3)
})

test('calls that begin together get the queue in their order', async () => {
  const replies = ['Scripted 1', 'Scripted 2', 'Scripted 3']
  mockLLM(replies)
  assert.deepEqual(await Promise.all(['Aside'.repeat(9999), 'Aside', 'Aside'].map(ask)), replies)
})

test('a client can give up on a function that never answers', async () => {
  mockLLM(() => new Promise(() => {}))
  const asked = client.responses.create({ model: 'm', input: 'Aside' }, { timeout: 50, maxRetries: 0 })
  await assert.rejects(asked, OpenAI.APIConnectionTimeoutError)
})

test('a reply that cannot be written fails, even where the error is swallowed', async () => {
  const completes = withCassette('text', async () => {
    mockLLM({ toolCalls: [{ name: 'find' }] })
    await client.completions.create({ model: 'm', prompt: 'Aside' }).catch(() => {})
  })
  await assert.rejects(completes, { code: 'LLMH_BAD_SCRIPT', message: /cannot express "toolCalls"/ })
  registerProvider({ name: 'acme', path: /\/acme$/, read: () => ({ text: '' }) })
  const asks = withCassette('acme', async () => {
    mockLLM('Scripted.')
    await client.post('/acme', { body: { question: 'Aside' } }).catch(() => {})
  })
  await assert.rejects(asks, {
    code: 'LLMH_BAD_SCRIPT',
    message: /cannot write reply 1 in the protocol of POST .*acme/,
  })
})
