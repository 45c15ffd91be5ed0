import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

test('the metrics of requests give the same verdicts scripted, live and replayed', async (t) => {
  const upstream = await startUpstream(t)
  const files = {
    'a.test.js': readFileSync(new URL('fixtures/what-was-sent.js', import.meta.url)),
    'llmh.config.js': "import { Scrubbers } from 'llmh'\nexport default { scrub: [Scrubbers.email()] }",
  }
  const project = createProject(files, upstream.env)
  for (const [env, requests] of [
    [{ SCRIPTED: '1' }, 0],
    [RECORD, 8],
    [{}, 8],
  ] as const) {
    const { stdout } = expectExit(await project.node(['--import', 'llmh/register', 'a.test.js'], env), 0)
    const failures = [...stdout.matchAll(/FAILED (.*)/g)].map(([, list]) => JSON.parse(list))
    assert.deepEqual(
      failures.map((list) => list.length),
      [0, 3, 0, 3],
    )
    for (const [prefix, calls, sent] of [failures[1], failures[3]]) {
      assert.match(prefix, /^call 2 breaks the prefix of call 1 at the system prompt/)
      assert.equal(calls, '2 calls, over the budget of 1')
      assert.match(sent, /^call 2 sent a match of pattern 1 in user message 2/)
    }
    assert.doesNotMatch(stdout, /ann@/)
    assert.equal(upstream.requests.length, requests)
  }
})
