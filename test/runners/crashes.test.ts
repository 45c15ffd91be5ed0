import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ALL_RUNNERS, createRunnerSuite } from '../support/runners.ts'
import { RECORD } from '../support/upstream.ts'
import { trialOf } from '../trial/support.ts'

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
    assert.match(await report(), /1 passed[^]*a.test.js has changed since this run/)
    for (const hasState of [true, false]) {
      if (!hasState) suite.project.remove('.llmh')
      await suite.run(1)
      assert.match(await report(), /^1 test used llmh: 1 failed[^]*a.test.js[^]*(?:It broke|failed to load)/)
    }
  })

for (const runner of ['node', 'vitest', 'jest'])
  test(`${runner}: a trial is incomplete without a file that fails to load`, async (t) => {
    const suite = await createRunnerSuite(t, runner, {
      'a.test.js': `test('asks', () => ask('Hello'))`,
      'b.test.js': `test('asks too', () => ask('Hello again'))`,
      'c.test.js': `test.skip('waits', () => {})`,
    })
    await suite.run(0, RECORD)
    suite.project.edit('b.test.js', "test('asks too'", "throw new Error('It broke.')\ntest('asks too'")
    const { bin, args } = ALL_RUNNERS[runner]
    const command = [process.execPath, ...(bin ? [bin] : []), ...args]
    const { report } = await trialOf(suite.project, 3, ['large'], {}, command)
    assert.deepEqual(
      report.tests.filter(({ verdict }) => verdict === 'untried').map(({ file }) => file),
      ['b.test.js'],
    )
    assert.match((await suite.project.cli(['report'])).stdout, /b.test.js[^]*(?:It broke|failed to load)/)
  })

test('mocha: a file that fails to load stops the run, and so a trial before it pays', async (t) => {
  const suite = await createRunnerSuite(t, 'mocha', {
    'a.test.js': `test('asks', () => ask('Hello'))`,
    'b.test.js': `test('asks too', () => ask('Hello again'))`,
  })
  await suite.run(0, RECORD)
  suite.project.edit('b.test.js', "test('asks too'", "throw new Error('It broke.')\ntest('asks too'")
  const { bin, env } = ALL_RUNNERS.mocha
  const { stderr } = await trialOf(suite.project, 2, ['large'], env, [process.execPath, bin])
  assert.match(stderr, /The command failed[^]*It broke[^]*b.test.js/)
  assert.match(
    (await suite.project.cli(['report'])).stdout,
    /^2 tests used llmh: 2 failed[^]*b.test.js \(top level\)\n +It broke/,
  )
})
