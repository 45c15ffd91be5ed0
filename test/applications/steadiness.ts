// Records each chat with two workers, stops the provider, and replays it 20 times in shuffled orders and each test alone.
// It takes about twenty minutes, so it is run by hand: node --import tsx test/applications/steadiness.ts
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seededRandom } from '../../src/compare/stats/random.ts'
import { expectExit } from '../support/project.ts'
import { createExpressChat, createNextChat, NEXT } from './chats.ts'

/** The eight tests, declared in an order that `ORDER` gives. */
const SHUFFLING = `import { expect, test as declare } from 'llmh/playwright'
const waiting = []
const test = Object.assign((...args) => waiting.push(args), { beforeEach: declare.beforeEach })`

for (const { name, create, env } of [
  { name: 'Express', create: createExpressChat, env: {} },
  { name: 'next start', create: createNextChat, env: { NEXT: 'start' } },
  { name: 'next dev', create: createNextChat, env: { NEXT: 'dev' } },
])
  test(name, async (t) => {
    const app = await create(t)
    app.project.edit('chat.spec.js', "import { expect, test } from 'llmh/playwright'", SHUFFLING)
    app.project.edit('chat.spec.js', /$/, 'for (const at of process.env.ORDER) declare(...waiting[at])')
    if (env.NEXT === 'start') expectExit(await app.project.node([NEXT, 'build']), 0)
    await app.record(0, { ...env, ORDER: '01234567' })
    app.upstream.close()
    app.weather.close()
    const random = seededRandom(1)
    const shuffled = () =>
      '01234567'
        .split('')
        .map((at) => [random(), at])
        .sort(([a], [b]) => a - b)
        .map(([, at]) => at)
        .join('')
    for (const ORDER of [...Array.from({ length: 20 }, shuffled), ...'01234567'.split('')]) {
      const { tests, output } = await app.replay(0, { ...env, ORDER })
      assert.equal(Object.keys(tests).length, ORDER.length)
      assert.doesNotMatch(output, /llmh:/)
    }
  })
