import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expectExit } from '../support/project.ts'
import { ALL_RUNNERS, createRunnerSuite, vitestConfig } from '../support/runners.ts'
import { RECORD } from '../support/upstream.ts'
import { shown, trialOf, verdictsOf } from '../trial/support.ts'

for (const runner of ['node', 'vitest', 'jest'])
  test(`${runner}: the report names a file that crashes as it loads, and not one that is skipped`, async (t) => {
    const suite = await createRunnerSuite(t, runner, {
      'a.test.js': `test('asks', () => ask('Hello'))`,
      'b.test.js': `test.skip('waits', () => {})`,
    })
    await suite.run(0, RECORD)
    await suite.run(0)
    assert.match(await suite.report(), /^1 test used llmh: 1 passed/)
    suite.project.edit('a.test.js', "test('asks'", "throw new Error('It broke.')\ntest('asks'")
    assert.match(await suite.report(), /1 passed[^]*a.test.js has changed since this run/)
    for (const hasState of [true, false]) {
      if (!hasState) suite.project.remove('.llmh')
      await suite.run(1)
      assert.match(
        await suite.report(),
        /^1 test used llmh: 1 failed[^]*a.test.js[^]*(?:It broke|failed to load)/,
      )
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
    const { report } = await trialOf(suite.project, 3, ['large'], {}, suite.command)
    assert.deepEqual(
      report.tests.filter(({ verdict }) => verdict === 'untried').map(({ file }) => file),
      ['b.test.js'],
    )
    assert.match(await suite.report(), /b.test.js[^]*(?:It broke|failed to load)/)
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
  assert.match(stderr, /No test ran in [^]*It broke[^]*b.test.js/)
  assert.match(await suite.report(), /^2 tests used llmh: 2 failed[^]*b.test.js \(top level\)\n +It broke/)
})

for (const runner of ['node', 'vitest', 'jest', 'mocha'])
  test(`${runner}: a test that fails before its first call counts in the report, and leaves a trial incomplete`, async (t) => {
    const suite = await createRunnerSuite(t, runner, {
      'a.test.js': `const breaks = (place) => { if (process.env.BREAK === place) throw new Error('It broke: ' + place) }
        beforeAll(() => breaks('start'))
        afterAll(() => breaks('end'))
        test('asks', () => ask('Hello'))
        test('adds', () => {})
        describe('group', () => {
          beforeAll(() => breaks('hook'))
          afterAll(() => breaks('last'))
          test('asks too', async () => { breaks('test'); if (process.env.BREAK !== 'call') await ask('Hello again') })
        })`,
    })
    await suite.run(0, RECORD)
    for (const BREAK of ['test', 'hook']) {
      await suite.run(1, { BREAK })
      assert.match(
        await suite.report(),
        RegExp(`^2 tests used llmh: 1 passed, 1 failed[^]*group[^]*It broke: ${BREAK}`),
      )
    }
    for (const BREAK of ['start', 'last', 'end']) {
      assert.notEqual((await suite.start({ BREAK })).code, 0)
      assert.match(
        await suite.report(),
        RegExp(`^.* failed[^]*(?:It broke: ${BREAK}|failed outside its tests)`),
      )
    }
    await suite.run(0, { BREAK: 'call' })
    assert.match(await suite.report(), /^2 tests used llmh: 2 passed. 1 call replayed/)

    const trial = await trialOf(suite.project, 3, ['large'], { BREAK: 'test' }, suite.command)
    assert.match(
      shown(trial.report),
      /1 failing in replay[^]*Some tests fail in replay, so the check is incomplete/,
    )
  })

test('a failing todo fails neither the report nor a trial', async (t) => {
  const suite = await createRunnerSuite(t, 'node', {
    'a.test.js': `test('asks', () => ask('Hello'))
      test('one day', { todo: true }, () => { throw new Error('Not yet.') })
      test('another day', { todo: true }, async () => { await ask('Later'); throw new Error('Not yet.') })`,
  })
  await suite.run(0, RECORD)
  await suite.run(0)
  assert.match(await suite.report(), /^2 tests used llmh: 1 passed, 1 skipped/)
  await trialOf(suite.project, 0, ['large'])
})

test('a syntax error is named as the cause by a trial, and an edited config dates the report', async (t) => {
  const suite = await createRunnerSuite(t, 'node', { 'a.test.js': `test('asks', () => ask('Hello'))` })
  await suite.run(0, RECORD)
  suite.project.write('vitest.config.js', 'const = ;')
  assert.match(await suite.report(), /vitest.config.js has changed since this run/)
  suite.project.write('client.js', 'const = ;')
  assert.match(
    (await trialOf(suite.project, 2, ['large'])).stderr,
    /No test ran in a.test.js. It failed to load/,
  )
  assert.match(await suite.report(), /Unexpected token[^]*output has its file and line/)
})

const RETRIES = { vitest: ['--retry=1'], jest: [], mocha: ['--retries=1'] }

for (const [runner, flags] of Object.entries(RETRIES))
  test(`${runner}: neither a failed first attempt nor another file's failure counts against a file`, async (t) => {
    const suite = await createRunnerSuite(t, runner, {
      'a.test.js': `${runner === 'jest' ? 'tools.retryTimes(1)' : ''}
        let attempts = 0
        test('asks', async () => { if (++attempts === 1) throw new Error('Once.'); await ask('Hello') })`,
      'b.test.js': `test('adds', () => { if (process.env.BREAK) throw new Error('It broke.') })`,
    })
    await suite.run(0, RECORD, flags)
    await suite.run(0, {}, flags)
    assert.match(await suite.report(), /^1 test used llmh: 1 passed/)
    await suite.run(1, { BREAK: '1' }, flags)
    assert.match(await suite.report(), /^2 tests used llmh: 1 passed, 1 failed/)
  })

test('vitest: a run that fails outside its tests is no pass, in the report or in a trial', async (t) => {
  const suite = await createRunnerSuite(
    t,
    'vitest',
    {
      'a.test.js': `test('asks', async () => { if (process.env.BREAK === 'promise') Promise.reject(new Error('It broke.')); await ask('Hello') })`,
    },
    {
      files: {
        'vitest.config.js': vitestConfig({ globalSetup: ['./up.js'] }),
        'up.js': `export default () => { if (process.env.BREAK === 'set-up') throw new Error('It broke.') }`,
      },
    },
  )
  const start = (env) => suite.start(env, ['--reporter=llmh/reporter'])
  await suite.run(0, RECORD)
  assert.match(
    expectExit(await start({ BREAK: 'promise' }), 1).stdout,
    /llmh: .*1 passed, 1 failed[^]*The run as a whole/,
  )
  expectExit(await start({}), 0)
  assert.match(await suite.report(), /^1 test used llmh: 1 passed/)
  expectExit(await start({ BREAK: 'set-up' }), 1)
  assert.match(await suite.report(), /^1 test used llmh: 1 failed[^]*The run as a whole/)

  const command = [process.execPath, ALL_RUNNERS.vitest.bin, 'run']
  const { report: trial } = await trialOf(suite.project, 3, ['large'], { BREAK: 'promise' }, command)
  assert.deepEqual(verdictsOf(trial), ['the command as a whole failed-before 0/0', 'asks passed 1/1'])
})

test('a filtered run does not make the run before it green', async (t) => {
  const suite = await createRunnerSuite(t, 'node', {
    'a.test.js': `test('asks', () => ask('Hello'))`,
    'b.test.js': `test('mended', () => { if (process.env.BREAK) throw new Error('It broke.') })
      test('left', () => { throw new Error('It broke.') })`,
  })
  await suite.run(1, { ...RECORD, BREAK: '1' })
  await suite.run(0, {}, [...suite.filter('mended'), 'b.test.js'])
  assert.match(await suite.report(), /^No test of the last run used llmh/)
})

test('an error that a test expects is no failure, and a skip after a live call is named', async (t) => {
  const suite = await createRunnerSuite(t, 'node', {
    'a.test.js': `test('expects', () => llmh.withCassette('own', async () => { await ask('Hello'); throw new Error('On purpose.') }).catch(() => {}))
      test('skips', async (t) => { await ask('Hello'); t.skip() })`,
  })
  const { output } = expectExit(
    await suite.project.node(['--import', 'llmh/register', 'a.test.js'], RECORD),
    0,
  )
  assert.match(output, /A skipped test is not recorded/)
  assert.match(await suite.report(), /^2 tests used llmh: 1 passed, 1 skipped/)
})
