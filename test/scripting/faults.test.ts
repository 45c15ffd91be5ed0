import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { parse } from 'yaml'
import { checkFault } from '../../src/scripting/faults/fault.ts'
import { FaultPlan, injectFault } from '../../src/scripting/faults/inject-fault.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { completionEvents, messageEvents, RECORD, startUpstream } from '../support/upstream.ts'

/** What each SDK throws, without llmh, when a server really drops a stream. */
async function errorsOfRealCut(t) {
  const { url } = await startUpstream(t, (request, response) => {
    const events = (request.url.includes('messages') ? messageEvents : completionEvents)(request, {
      text: 'a b',
    })
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.write(events[0], () => response.destroy())
  })
  const options = { baseURL: url, apiKey: 'dummy', maxRetries: 0 }
  const body = { model: 'm', max_tokens: 5, messages: [], stream: true } as const
  async function errorOf(stream) {
    try {
      for await (const chunk of await stream) assert.ok(chunk)
    } catch (error) {
      return { name: error.constructor.name, message: error.message }
    }
  }
  return {
    openai: await errorOf(new OpenAI(options).chat.completions.create(body)),
    anthropic: await errorOf(new Anthropic(options).messages.create(body)),
  }
}

test('each fault reaches the real SDKs as the real event would, and none is stored', async (t) => {
  const upstream = await startUpstream(t, () => 'One two three four five six.')
  const { 'retry.test.js': example } = examplesOf('docs/scripting.md')
  const child = readFileSync(new URL('faults.child.js', import.meta.url), 'utf8')
  const project = createProject(
    { 'retry.test.js': example, 'a.test.js': `${child}\nawait import('./retry.test.js')` },
    { ...upstream.env, REAL_ERRORS: JSON.stringify(await errorsOfRealCut(t)) },
  )
  const run = (env) => project.node(['--import', 'llmh/register', 'a.test.js'], env)
  expectExit(await run(RECORD), 0)

  for (const sdk of ['openai', 'anthropic']) {
    const stored = (title) => {
      const path = `cassettes/a.test.js.d/${sdk}-${title}.yaml`
      const calls = project.exists(path) ? parse(project.read(path)).calls : []
      for (const { response, metadata } of calls) {
        assert.equal(response.status, 200)
        assert.equal(metadata.cutShort, undefined)
        assert.match(JSON.stringify(response), /One two three four five six\./)
      }
      return calls.length
    }
    const titles = ['statuses', 'retries', 'connection', 'cut', 'broken', 'answers']
    assert.deepEqual(titles.map(stored), [0, 2, 0, 1, 2, 2])
  }

  const { connections } = upstream
  assert.doesNotMatch(expectExit(await run({}), 0).output, /did not make/)
  assert.equal(upstream.connections, connections)
})

test('a bad fault is refused with its cause', () => {
  const cases = [
    [undefined, /must be an object/],
    [{}, /exactly one of status/],
    [{ status: 429, reset: true }, /exactly one/],
    [{ status: 200 }, /"status" must be a status from 400 to 599/],
    [{ status: 429, call: 0 }, /"call" must be a whole number from 1/],
    [{ cutAfter: 1 }, /"cutAfter" is not a field.*cutAfterEvents/],
    [{ reset: true, retryAfter: 1 }, /with "status" only/],
  ]
  for (const [fault, message] of cases)
    assert.throws(() => checkFault(fault), { code: 'LLMH_BAD_FAULT', message })
  assert.throws(() => injectFault({ status: 429 }), { code: 'LLMH_NOT_ACTIVE' })
})

test('two faults cannot claim one call, nor one that is past', () => {
  const plan = new FaultPlan()
  plan.next()
  assert.throws(() => plan.add({ call: 1, reset: true }), /call 1 has been made already/)
  plan.add({ status: 500, times: Infinity })
  assert.throws(
    () => plan.add({ call: 5, reset: true }),
    /call 5 already gets { status: 500, times: Infinity }/,
  )
  assert.throws(() => plan.add({ reset: true }), /call 2 already gets/)
})
