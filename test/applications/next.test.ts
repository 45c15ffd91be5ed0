import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expectExit } from '../support/project.ts'
import { NO_BROWSER } from '../viewer/browser.ts'
import { createNextChat, NEXT } from './chats.ts'

test(
  'a chat on Next.js is recorded under next dev, and replays under next start',
  { skip: NO_BROWSER },
  async (t) => {
    const app = await createNextChat(t)
    const recorded = await app.record(0, { NEXT: 'dev' })
    assert.doesNotMatch(recorded.output, /llmh:/)
    assert.equal(app.project.list('cassettes/chat.spec.js.d').length, 6)
    assert.match(app.project.read('cassettes/_start-up/next.yaml'), /Re: Warm up/)
    expectExit(await app.project.node([NEXT, 'build']), 0)
    assert.doesNotMatch((await app.replay(0, { NEXT: 'start' })).output, /llmh:/)
  },
)
