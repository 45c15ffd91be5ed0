import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createRunnerSuite } from '../support/runners.ts'
import { RECORD } from '../support/upstream.ts'

for (const runner of ['node', 'vitest', 'jest'])
  test(`${runner}: the report names a file that crashes as it loads, and not one that is skipped`, async (t) => {
    const suite = await createRunnerSuite(t, runner, {
      'a.test.js': `test('asks', () => ask('Hello'))`,
      'b.test.js': `test.skip('waits', () => {})`,
    })
    const report = async () => (await suite.project.cli(['report'])).stdout
    await suite.run(0, RECORD)
    await suite.run(0)
    assert.match(await report(), /^1 test used llmh: 1 passed/)
    suite.project.edit('a.test.js', "test('asks'", "throw new Error('It broke.')\ntest('asks'")
    for (const hasState of [true, false]) {
      if (!hasState) suite.project.remove('.llmh')
      await suite.run(1)
      assert.match(await report(), /^1 test used llmh: 1 failed[^]*a.test.js[^]*(?:It broke|failed to load)/)
    }
  })
