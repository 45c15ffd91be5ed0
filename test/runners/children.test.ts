import assert from 'node:assert/strict'
import { mkdirSync, readdirSync } from 'node:fs'
import { test } from 'node:test'
import { fixturesOf } from '../support/fixtures.ts'
import { expectExit } from '../support/project.ts'
import { createRunnerSuite } from '../support/runners.ts'
import { createSuite, echo } from '../support/suite.ts'
import { RECORD } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const files = { 'ask.cjs': fixture('ask.cjs'), 'ways.cjs': fixture('ways.cjs') }

/** A node:test suite whose tests can start children, and which loads no SDK. */
const suiteOf = (t, body, more = {}, answer) =>
  createSuite(
    t,
    `import ways from './ways.cjs'
    import * as cp from 'node:child_process'
    import { once } from 'node:events'
    import { Worker } from 'node:worker_threads'
    const got = (label, value) => console.log('got', label, String(value).trim())
    ${body}`,
    { files: { ...files, 'client.js': 'export let ask, chat, openai', ...more }, answer },
  )
const got = ({ stdout }) => stdout.match(/^got .*/gm)
const only = (title) => [`--test-name-pattern=^${title}$`]

const SOME = ['fork with flags', 'execSync', 'eval worker']

for (const runner of ['node', 'vitest', 'jest']) {
  test(`${runner}: children are recorded and replayed, and a miss that one swallows fails its test`, async (t) => {
    const body = `import ways from './ways.cjs'\nimport { execFileSync } from 'node:child_process'
      for (const name of ${runner === 'node' ? 'Object.keys(ways)' : JSON.stringify(SOME)})
        test(name, async () => {
          const prompt = process.env.CHANGED?.split(',').includes(name) ? 'changed' : name
          assert.ok(['Re: ' + name, 'fallback'].includes(await ways[name](prompt)))
        })
      test('has a key', () => assert.match(String(execFileSync(process.execPath, ['-p', 'process.env.OPENAI_API_KEY'])), /dummy|placeholder/))`
    const suite = await createRunnerSuite(t, runner, { 'a.test.js': body }, { files })
    await suite.record()
    const { connections, requests } = suite.upstream
    assert.equal(requests.length, runner === 'node' ? 13 : SOME.length)
    assert.equal(suite.project.list('cassettes/a.test.js.d').length, requests.length)
    assert.deepEqual(suite.prompts('a.test.js.d/eval-worker.yaml'), ['eval worker'])
    const CHANGED = ['fork with flags', 'eval worker', 'grandchild', 'worker with flags']
    const { tests, said } = await suite.run(1, { CI: '1', CHANGED: CHANGED.join() })
    for (const [title, { status, errors }] of Object.entries<any>(tests)) {
      assert.equal(status, CHANGED.includes(title) ? 'failed' : 'passed', `${title}: ${errors}`)
      if (status === 'failed') assert.match(errors, /In a worker or a child process[^]*has changed/)
    }
    assert.doesNotMatch(said, /did not make/)
    assert.equal(suite.upstream.connections, connections)
  })
}

test('tests and siblings that start one script keep their own answers, and the command in a miss works', async (t) => {
  const suite = await createRunnerSuite(
    t,
    'node',
    {
      'a.test.js': fixture('tests-siblings-start.js'),
    },
    { files },
  )
  suite.upstream.answer = ({ number }) => `Answer ${number}`
  const answers = async (run) => {
    suite.project.write('answers', '')
    await run()
    return suite.project.read('answers').trim().split('\n')
  }
  const recorded = await answers(() => suite.record())
  assert.deepEqual(await answers(() => suite.run(0)), recorded)
  assert.deepEqual(await answers(() => suite.run(0, {}, suite.filter('two'))), ['Answer 5'])
  await suite.run(1, { TWICE: '1' }, suite.filter('two'))
  const { said } = await suite.run(1, { PROMPT: 'more' }, suite.filter('two'))
  const [command] = /LLMH_MODE=hybrid .*/.exec(said)
  expectExit(await suite.shell(command, { PROMPT: 'more' }), 0)
  assert.deepEqual(await answers(() => suite.run(0, { PROMPT: 'more' })), [recorded[0], 'Answer 6'])
})

test('a worker that one test starts and later ones use serves each of them alone', async (t) => {
  const suite = await suiteOf(t, fixture('worker-one-test.js'), {
    'pool.cjs': `require('node:worker_threads').parentPort.on('message', (prompt) => require('./ask.cjs').main([prompt]))`,
  })
  assert.deepEqual(got(await suite.record()), ['got one Answer 1', 'got two Answer 2'])
  assert.deepEqual(got(await suite.replay(0, {}, only('two'))), ['got two Answer 2'])
  assert.deepEqual(got(await suite.replay(0, { ORDER: 'two one' })), ['got two Answer 2', 'got one Answer 1'])
  assert.match((await suite.replay(1, { ORDER: 'one three' })).output, /After "one" had ended: In a worker/)
})

test("a child that 0.1.0 recorded replays, and hybrid moves its calls to the test's cassette", async (t) => {
  const suite = await suiteOf(t, `test('one', async () => got('one', await ways.fork('hello')))`, {
    'cassettes/ask.cjs.d/_top-level.yaml': fixture('child-of-0.1.0.yaml'),
  })
  assert.deepEqual(got(await suite.replay()), ['got one Answer 1'])
  assert.deepEqual(suite.cassettes(), ['cassettes/ask.cjs.d/_top-level.yaml'])
  await suite.hybrid()
  suite.project.remove('cassettes/ask.cjs.d')
  assert.deepEqual(got(await suite.replay()), ['got one Answer 1'])
  assert.equal(suite.upstream.connections, 0)
})

test('a killed child loses no call, a failed test leaves them pending, and hybrid pays for none again', async (t) => {
  const suite = await suiteOf(
    t,
    fixture('killed-child-loses.js'),
    {
      'killed.cjs': fixture('killed-child-loses-killed.js'),
    },
    (request, response) => (request.json ? echo(request) : response.end(request.body)),
  )
  await suite.record(1, { FAIL: '1' })
  assert.ok(suite.cassettes().includes('one.yaml.new'))
  await suite.hybrid()
  assert.equal(suite.upstream.requests.length, 3)
  assert.deepEqual(got(await suite.replay()), ['got one 0,255,1,Re: a,Re: b'])
})

test('children that make no LLM call find nothing of llmh, and leave nothing', async (t) => {
  const suite = await suiteOf(t, fixture('children-make-no.js'))
  const flags = ['--max-old-space-size=900', '--title', 'tests', '--no-deprecation']
  const TMPDIR = suite.project.path('tmp')
  mkdirSync(TMPDIR)
  const before = suite.project.list()
  const without = expectExit(await suite.project.node([...flags, '--test-reporter=spec', 'a.test.js']), 0)
  const recorded = await suite.record(0, { TMPDIR }, flags)
  assert.equal(got(without).length, 6)
  assert.deepEqual(got(recorded), got(without))
  assert.doesNotMatch(recorded.output, /llmh/)
  assert.deepEqual([suite.project.list(), readdirSync(TMPDIR)], [before, []])
})

test('a nested runner with llmh keeps its own cassettes and failures, and one without works for the test', async (t) => {
  const suite = await suiteOf(t, fixture('nested-runner-llmh.js'), {
    'inner.js': fixture('nested-runner-llmh-inner.js'),
  })
  assert.deepEqual(got(await suite.record()), ['got with 0', 'got without 0'])
  assert.deepEqual(suite.cassettes(), [
    'without.yaml',
    'cassettes/inner.js.d/_top-level.yaml',
    'cassettes/inner.js.d/inner.yaml',
  ])
  assert.deepEqual(got(await suite.replay(0, { PROMPT: 'c' })), ['got with 1', 'got without 0'])
})

test('a script that exits at once keeps its child’s calls, and a launcher takes none of its script’s', async (t) => {
  const suite = await suiteOf(t, '', {
    'script.js': fixture('script-exits-once-script.js'),
  })
  const run = async (env, flags = ['--import', 'llmh/register']) =>
    expectExit(await suite.project.node([...flags, 'script.js'], env), 0).output
  await run(RECORD)
  await run(RECORD)
  assert.equal(await run({}), 'Answer 2\n')
  assert.deepEqual(suite.project.list('cassettes'), ['cassettes/script.js.d/_top-level.yaml'])
  await run({ ...RECORD, NODE_OPTIONS: '--import llmh/register' }, [])
  assert.ok(suite.project.exists('cassettes/ask.cjs.d/_top-level.yaml'))
})

test('withCassette hands its options to its children, and says where a function belongs', async (t) => {
  const suite = await suiteOf(t, '', {
    'script.cjs': fixture('cassette-hands-options-script.js'),
  })
  const run = async (code, options, env) =>
    expectExit(await suite.project.node(['script.cjs', options], env), code)
  await run(0, '0', RECORD)
  assert.doesNotMatch(suite.project.read('cassettes/a.yaml'), /ann@/)
  assert.equal((await run(0, '0', {})).output, 'Answer 1,Answer 2\n')
  assert.match((await run(1, '1', RECORD)).stderr, /"scrub" option .* Move the option to llmh.config.js/)
  assert.equal(suite.upstream.requests.length, 2)
  suite.project.write(
    'llmh.config.js',
    `import { Scrubbers } from 'llmh'\nexport default { scrub: Scrubbers.email() }`,
  )
  await run(0, '2', RECORD)
  assert.doesNotMatch(suite.project.read('cassettes/a.yaml'), /ann@/)
})

test('a child that loses NODE_OPTIONS is recorded through the proxy, and passthrough lets one go live', async (t) => {
  const suite = await suiteOf(
    t,
    `test('one', () => got('one', cp.execSync(process.env.PREFIX + ' "' + process.execPath + '" ask.cjs hello')))`,
    {
      'script.cjs': `const { Worker } = require('node:worker_threads')
        require('llmh').withCassette('a', () => require('events').once(new Worker('./ask.cjs', { workerData: ['hi'] }), 'message'))`,
    },
  )
  assert.deepEqual(got(await suite.run(0, { PREFIX: 'LLMH_MODE=passthrough' })), ['got one Answer 1'])
  assert.deepEqual(suite.cassettes(), [])
  for (const PREFIX of [
    'unset NODE_OPTIONS;',
    'NODE_OPTIONS="$NODE_OPTIONS --no-warnings"',
    'NODE_OPTIONS="--import llmh/register"',
    `true && export NODE_OPTIONS='--no-warnings --title=a';`,
  ]) {
    const recorded = await suite.record(0, { PREFIX })
    assert.deepEqual([recorded.stderr, suite.cassettes()], ['', ['one.yaml']], PREFIX)
    assert.deepEqual(got(await suite.replay(0, { PREFIX: '' })), got(recorded))
    suite.project.remove('cassettes')
  }
  assert.match((await suite.project.node(['script.cjs'], RECORD)).stderr, /Run with --import llmh\/register/)
  assert.equal((await suite.project.node(['--import', 'llmh/register', 'script.cjs'], RECORD)).output, '')
  assert.match(suite.project.read('cassettes/a.yaml'), /content: hi/)
})
