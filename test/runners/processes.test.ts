// Children that are not Node, and servers in other processes.
import assert from 'node:assert/strict'
import { chmodSync } from 'node:fs'
import { test } from 'node:test'
import { fixturesOf } from '../support/fixtures.ts'
import { createRunnerSuite, vitestConfig } from '../support/runners.ts'
import { RECORD } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)
const filesOf = (...names) => Object.fromEntries(names.map((name) => [name, fixture(name)]))
const failed = ({ tests }) => Object.keys(tests).filter((title) => tests[title].status === 'failed')

test('a child in any language is recorded with its test, gets no real key in replay, and its shell text stays', async (t) => {
  const suite = await createRunnerSuite(
    t,
    'vitest',
    { 'a.test.js': fixture('languages.js') },
    { files: { ...filesOf('ask.py', 'codex.sh'), '.env': 'GROQ_API_KEY=dummy-groq-key-0001' } },
  )
  chmodSync(suite.project.path('codex.sh'), 0o755)
  const got = ({ said }) => said.match(/^got .*/gm)
  const { OPENAI_API_KEY } = RECORD
  assert.deepEqual(got(await suite.record()), [
    'got sync Re: sync',
    'got async Re: async',
    'got codex Re: codex',
    `got keys ${OPENAI_API_KEY}`,
  ])
  assert.deepEqual(
    suite.upstream.requests.map(({ headers }) => headers.authorization),
    Array(3).fill(`Bearer ${OPENAI_API_KEY}`),
  )
  assert.doesNotMatch(suite.project.read('cassettes/a.test.js.d/sync.yaml'), /dummy/)
  const replayed = await suite.run(1, { OPENAI_API_KEY, OWN_NAME: OPENAI_API_KEY, CHANGED: 'sync' })
  assert.deepEqual(got(replayed).slice(0, 3), [
    'got sync fallback',
    'got async Re: async',
    'got codex Re: codex',
  ])
  assert.match(got(replayed)[3], /^got keys( llmh-placeholder\S+){3}$/)
  assert.deepEqual(failed(replayed), ['sync'])
  assert.match(replayed.tests.sync.errors, /\(python3\): The request has changed/)
  assert.equal(suite.upstream.requests.length, 3)
})

async function assertRecordedByTest(suite, startUp, env = {}) {
  await suite.run(0, { ...RECORD, ...env })
  const prompts = ['a.test.js.d/one.yaml', 'a.test.js.d/two.yaml', startUp].map(suite.prompts)
  assert.deepEqual(prompts, [['one'], ['two'], ['start']])
  const { connections } = suite.upstream
  const replayed = await suite.run(1, { CI: '1', CHANGED: 'one', ...env })
  assert.deepEqual(failed(replayed), ['one'])
  assert.match(replayed.tests.one.errors, /The request has changed/)
  assert.equal(suite.upstream.connections, connections)
}

for (const runner of ['node', 'jest', 'mocha'])
  test(`${runner}: a server that a hook starts works for the test that asks it`, async (t) => {
    const suite = await createRunnerSuite(
      t,
      runner,
      { 'a.test.js': fixture('hook.js') + fixture('requests.js') },
      { files: filesOf('app.cjs') },
    )
    await assertRecordedByTest(suite, 'a.test.js.d/_top-level.yaml')
  })

test("calls that are stored with the server's hook, as by llmh 0.2.0, replay, and hybrid moves them to their tests", async (t) => {
  const suite = await createRunnerSuite(
    t,
    'node',
    { 'a.test.js': fixture('hook.js') + fixture('asked-by.js') },
    { files: filesOf('app.cjs') },
  )
  await suite.run(0, { ...RECORD, BY_CHILD: '1' })
  assert.deepEqual(suite.prompts('a.test.js.d/_top-level.yaml'), ['start', 'one'])
  assert.doesNotMatch((await suite.run(0)).said, /llmh:/)
  await suite.run(0, { ...RECORD, LLMH_MODE: 'hybrid' })
  assert.deepEqual(
    ['_top-level', 'one'].map((name) => suite.prompts(`a.test.js.d/${name}.yaml`)),
    [['start'], ['one']],
  )
  assert.equal(suite.upstream.requests.length, 2)
})

const GLOBAL_SETUPS = {
  vitest: {
    'vitest.config.js': vitestConfig({
      globalSetup: './up.js',
      server: { deps: { external: ['/dist/.*.js'] } },
    }),
  },
  jest: {
    'package.json': JSON.stringify({
      jest: {
        setupFilesAfterEnv: ['llmh/jest'],
        globalSetup: './up.js',
        globalTeardown: './down.js',
        transform: {},
      },
    }),
    'down.js': 'module.exports = () => globalThis.app.stop()',
  },
}
const UP = {
  vitest: `import up from './global-setup.cjs'\nexport default up`,
  jest: `module.exports = require('./global-setup.cjs')`,
}
const LINE = { vitest: `import 'llmh/register'\n`, jest: `require('llmh/register')\n` }
const withGlobalSetup = (t, runner, body) =>
  createRunnerSuite(
    t,
    runner,
    { 'a.test.js': body },
    { files: { ...filesOf('app.cjs', 'global-setup.cjs'), ...GLOBAL_SETUPS[runner], 'up.js': UP[runner] } },
  )

for (const runner of ['vitest', 'jest'])
  test(`${runner}: a server that the global set-up starts works for the test that asks it`, async (t) => {
    const suite = await withGlobalSetup(t, runner, fixture('requests.js'))
    const bare = await suite.run(0, { IS_BARE: '1' })
    assert.match(bare.said, /has no llmh\. If the global set-up starts it[^]*import 'llmh\/register'/)
    await assertRecordedByTest(suite, 'app.cjs.d/_top-level.yaml', { HOW: '--import llmh/register' })
    suite.project.write('up.js', LINE[runner] + UP[runner])
    for (const HOW of ['', 'here']) {
      suite.project.remove('cassettes')
      await assertRecordedByTest(suite, '_whole-run.yaml', { HOW })
    }
  })

test('tests that a global set-up skips for want of a key are named, and run once it has llmh', async (t) => {
  const suite = await withGlobalSetup(
    t,
    'vitest',
    `test.skipIf(process.env.HAS_NO_KEY)('greets', () => ask('hello'))`,
  )
  await suite.record()
  const skipped = await suite.run(0)
  assert.match(skipped.said, /1 test of a.test.js did not run[^]*greets[^]*import 'llmh\/register'/)
  suite.project.write('up.js', LINE.vitest + UP.vitest)
  await suite.run(0, { ...RECORD, LLMH_MODE: 'hybrid' })
  assert.equal((await suite.run(0)).tests.greets.status, 'passed')
})

test('a command that spells out a provider and its real key is refused', async (t) => {
  const body = `import { execSync } from 'node:child_process'
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env
    test('inline', () => execSync(\`OPENAI_BASE_URL=\${OPENAI_BASE_URL} OPENAI_API_KEY=\${OPENAI_API_KEY} python3 ask.py inline\`))`
  const suite = await createRunnerSuite(t, 'node', { 'a.test.js': body }, { files: filesOf('ask.py') })
  const { said } = await suite.run(1, { OPENAI_API_KEY: RECORD.OPENAI_API_KEY })
  assert.match(said, /holds the value of OPENAI_API_KEY[^]*It was not run/)
  assert.equal(suite.upstream.connections, 0)
})
