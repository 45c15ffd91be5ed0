import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { parse } from 'yaml'
import { fixturesOf } from '../support/fixtures.ts'
import { expectExit, nodeMajor, repository } from '../support/project.ts'
import { createSuite, echo, HEAD } from '../support/suite.ts'
import { RECORD } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const promptsIn = (text) => parse(text).calls.map(({ request }) => request.json.messages[0].content)
const promptsByFile = (project) =>
  Object.fromEntries(
    project.list('cassettes').map((path) => [path.slice(10, -5), promptsIn(project.read(path))]),
  )

const SHELL = `require('child_process').execSync(process.argv[1], { stdio: 'inherit' })`

const EVERY_PLACE = fixture('every-place.js')
const filed = (file) => ({
  [`${file}.d/_top-level`]: ['top', 'root before', 'root after'],
  [`${file}.d/callback`]: ['callback'],
  [`${file}.d/fake-timers`]: ['fake timers'],
  [`${file}.d/outer--_hooks`]: ['suite before', 'suite after'],
  [`${file}.d/outer--one`]: ['before one', 'one', 'after one', 'own after'],
  [`${file}.d/parent--child`]: ['child'],
  [`${file}.d/parent`]: ['parent first', 'parent last'],
})

for (const isolation of ['process', 'none']) {
  const skip = isolation === 'none' && nodeMajor < 22 && 'Node 20 always isolates test files'
  test(
    `calls from tests, subtests, hooks and the top level are filed rightly (isolation: ${isolation})`,
    { skip },
    async (t) => {
      const { project, upstream } = await createSuite(t, EVERY_PLACE, {
        files: { 'b.test.js': HEAD + EVERY_PLACE },
      })
      const flags =
        isolation === 'none' ? [`--${nodeMajor < 24 ? 'experimental-' : ''}test-isolation=none`] : []
      expectExit(await project.test(RECORD, flags), 0)
      assert.deepEqual(promptsByFile(project), { ...filed('a.test.js'), ...filed('b.test.js') })
      assert.deepEqual(
        project.list('golden'),
        ['a', 'b'].flatMap((file) =>
          ['parent--child', 'parent'].map((name) => `golden/${file}.test.js.d/${name}.json`),
        ),
      )
      assert.doesNotMatch(project.read('cassettes/a.test.js.d/fake-timers.yaml'), /1970/)
      upstream.close()
      assert.doesNotMatch(
        expectExit(await project.test({}, flags), 0).output,
        /llmh|Warning: (?!The MockTimers)/,
      )
    },
  )
}

test('concurrent tests keep their own answers, and a late call stays with its test', async (t) => {
  const suite = await createSuite(t, fixture('concurrent-tests-keep.js'), {
    answer: async ({ number }) => sleep(Math.random() * 30, `Answer ${number}`),
  })
  const answers = ({ stdout }) => new Set(stdout.match(/^got .*/gm))
  const recorded = answers(await suite.record())
  assert.equal(recorded.size, 22)
  const prompts = promptsByFile(suite.project)
  assert.equal(Object.keys(prompts).length, 22)
  assert.deepEqual(prompts['a.test.js.d/all--starts-one-late'], ['late'])
  assert.deepEqual(prompts['a.test.js.d/all--leaves-one-running'], ['running'])
  const replayed = await suite.replay()
  assert.deepEqual(answers(replayed), recorded)
  assert.doesNotMatch(replayed.output, /llmh/)
})

test('a miss fails the run wherever it is swallowed', async (t) => {
  const swallow = `const swallow = () => ask('hello').catch(() => 'fallback')\n`
  const child = `import { ask } from './client.js'\nawait ask('hello').catch(() => {})\nprocess.exit(0)`
  const cases = {
    'in a test': `test('x', swallow)`,
    'by skipping': `test('x', (t) => ask('hello').catch(() => t.skip('no provider')))`,
    'in t.after': `test('x', (t) => t.after(swallow))`,
    'in a suite hook': `describe('x', () => { before(swallow); test('y', () => {}) })`,
    'at the top level': `await swallow(); test('x', () => {})`,
    'after the test': `test('x', () => void setTimeout(swallow, 50))`,
    'in a fork': `import { fork } from 'node:child_process'
      test('x', () => new Promise((resolve) => fork('child.js', { stdio: 'ignore' }).on('exit', () => resolve())))`,
    'in a worker': `import { Worker } from 'node:worker_threads'
      test('x', () => new Promise((resolve) => new Worker('./child.js').on('exit', () => resolve())))`,
  }
  const suite = await createSuite(t, '', { files: { 'child.js': child } })
  for (const [place, body] of Object.entries(cases)) {
    await t.test(place, async () => {
      suite.project.write('a.test.js', HEAD + swallow + body)
      assert.match((await suite.replay(1)).output, /There is no cassette for this test yet/)
    })
  }
})

test("a worker and a forked process reach the test's own fake server", async (t) => {
  const child = `import OpenAI from 'openai'
    await new OpenAI({ baseURL: process.argv[2] }).chat.completions.create({ model: 'small', messages: [] })`
  const suite = await createSuite(t, fixture('worker-forked-process.js'), { files: { 'child.js': child } })
  await suite.replay()
})

test('the command in a miss keeps the hosts that its run was given', async (t) => {
  const suite = await createSuite(t, `test('x', () => ask('hello'))`)
  const { output } = await suite.replay(1, { LLMH_HOSTS: 'a.test,*.b.test' })
  assert.match(output, /LLMH_HOSTS='a\.test,\*\.b\.test' LLMH_MODE=hybrid node --test/)
})

test('the command in a miss keeps a loader that its run had in NODE_OPTIONS', async (t) => {
  const suite = await createSuite(t, `test('x', () => ask(globalThis.greeting.trim()))`, {
    files: { 'set up.js': `globalThis.greeting = 'hello'` },
  })
  const { output } = expectExit(await suite.project.test({ NODE_OPTIONS: '--import "./set up.js"' }), 1)
  const [command] = /LLMH_MODE=hybrid node --test .*/.exec(output)
  expectExit(await suite.project.node(['-e', SHELL, command], { ...RECORD, LLMH_MODE: undefined }), 0)
  assert.match(suite.cassette('x.yaml'), /content: hello/)
})

test('the command in a miss records just that test, beside a before hook', async (t) => {
  const suite = await createSuite(t, fixture('command-miss-records.js'))
  await suite.record()
  const untouched = ['the-shop--_hooks.yaml', 'the-shop--other.yaml']
  const before = untouched.map(suite.cassette)
  suite.project.edit('a.test.js', 'first on', 'FIRST on')
  const { output } = expectExit(await suite.project.test(), 1)
  const [command] = /LLMH_MODE=hybrid node --test .*/.exec(output)
  expectExit(await suite.project.node(['-e', SHELL, command], { ...RECORD, LLMH_MODE: undefined }), 0)
  assert.deepEqual(
    suite.upstream.requests.slice(3).map(({ json }) => json.messages[0].content),
    ['FIRST on Answer 1'],
  )
  assert.deepEqual(untouched.map(suite.cassette), before)
  await suite.replay()
})

test('equal and unsafe titles get short, distinct, portable files', async (t) => {
  const titles = [
    'x'.repeat(399) + 'a',
    'x'.repeat(399) + 'b',
    '../x',
    'a:b?',
    'CON',
    'con',
    'Foo',
    'foo',
    'same',
    'same',
    '日本語',
    '🙂',
  ]
  const suite = await createSuite(
    t,
    `for (const [n, title] of ${JSON.stringify(titles)}.entries()) test(title, async () => assert.equal(await ask('p' + n), 'Re: p' + n))
    for (const n of [1, 2]) describe('twin', () => test('inner', async () => assert.equal(await ask('t' + n), 'Re: t' + n)))`,
    { answer: echo },
  )
  await suite.record()
  const names = suite.cassettes()
  assert.equal(new Set(names.map((name) => name.toLowerCase())).size, titles.length + 2)
  for (const name of names) assert.match(name, /^(?!con\.)[\p{L}\p{N}_~-]{1,100}\.yaml$/iu)
  await suite.replay()
})

test('every way of loading llmh replays the same cassette', async (t) => {
  const body = `test('greets', async () => assert.equal(await ask('hello'), 'Re: hello'))`
  const { project, upstream, record } = await createSuite(t, body, { answer: echo })
  await record()
  upstream.close()
  const passes = async (args, env) => {
    const { output } = expectExit(await project.node(args, env), 0)
    assert.match(output, /pass 1\b/)
    assert.doesNotMatch(output, /llmh:/)
  }
  const bin = (path) => join(repository, 'node_modules', path)
  await t.test('NODE_OPTIONS', () =>
    passes(['--test', 'a.test.js'], { NODE_OPTIONS: '--import llmh/register' }),
  )
  await t.test('c8', () =>
    passes([
      bin('c8/bin/c8.js'),
      '--temp-directory=.c8',
      process.execPath,
      '--test',
      '--import',
      'llmh/register',
    ]),
  )
  await t.test('a first import, with a config that imports llmh', () => {
    project.write('a.test.js', `import 'llmh/register'\nimport { llmCalls } from 'llmh'\n${HEAD}${body}`)
    project.write(
      'llmh.config.js',
      `import { defineConfig } from 'llmh'\nexport default defineConfig({ failOnUnused: true })`,
    )
    return passes(['--test'])
  })
  project.remove('llmh.config.js')
  const move = (file, source) => {
    project.write(`cassettes/${file}.d/greets.yaml`, project.read('cassettes/a.test.js.d/greets.yaml'))
    project.write(file, source)
  }
  await t.test('a first require', () => {
    move(
      'b.cjs',
      `require('llmh/register')\nconst { ask } = require('./client.js'), assert = require('assert'), { test } = require('node:test')\n${body}`,
    )
    return passes(['--test', 'b.cjs'])
  })
  await t.test('tsx, with a config in TypeScript', () => {
    move('c.ts', `${HEAD}const typed: number = 1\n${body}`)
    project.write(
      'llmh.config.ts',
      `import { type Config, defineConfig } from 'llmh'\nconst config: Config = defineConfig({ pace: 0 })\nexport default config`,
    )
    return passes([bin('tsx/dist/cli.mjs'), '--test', '--import', 'llmh/register', 'c.ts'])
  })
})

test('--watch records once for each edit, and its own files start no run', async (t) => {
  const { project, upstream, cassette } = await createSuite(t, `test('greets', () => ask('hello'))`)
  const child = project.start(
    ['--test', '--watch', '--test-reporter=spec', '--import', 'llmh/register'],
    RECORD,
  )
  t.after(() => child.kill('SIGKILL'))
  const recorded = async (prompt) => {
    while (
      !project.exists('cassettes/a.test.js.d/greets.yaml') ||
      !cassette('greets.yaml').includes(prompt)
    ) {
      assert.equal(child.exitCode ?? child.signalCode, null, child.seen.output)
      await sleep(50)
    }
    await sleep(700)
  }
  await recorded('hello')
  project.edit('a.test.js', 'hello', 'goodbye')
  await recorded('goodbye')
  assert.equal(upstream.requests.length, 2)
})

test('a plain script is recorded, and prints no test report', async (t) => {
  const { project, upstream } = await createSuite(t, '', {
    files: { 'script.js': `import { ask } from './client.js'\nconsole.log(await ask('hello'))` },
  })
  const run = (env) => project.node(['--import', 'llmh/register', 'script.js'], env)
  assert.equal(expectExit(await run(RECORD), 0).output, 'Answer 1\n')
  upstream.close()
  assert.equal(expectExit(await run(), 0).output, 'Answer 1\n')
})

test('a Node whose runner llmh cannot follow stops with a clear error', async (t) => {
  const blind = fixture('node-whose-runner-blind.js')
  const { project, upstream } = await createSuite(t, `test('greets', () => ask('hello'))`, {
    files: { 'blind.js': blind },
  })
  const result = await project.node(
    ['--import', './blind.js', '--import', 'llmh/register', 'a.test.js'],
    RECORD,
  )
  assert.notEqual(result.code, 0)
  assert.match(result.output, /cannot tell which test is running on Node/)
  assert.equal(upstream.connections, 0)
})

test('the calls of an app under test belong to the test that sent it the request', async (t) => {
  const suite = await createSuite(t, fixture('calls-app-under.js'), { answer: echo })
  await suite.record()
  assert.deepEqual(
    suite.cassettes(),
    ['one--fetch', 'one--http', 'two--fetch', 'two--http'].map((name) => `app--${name}.yaml`),
  )
  assert.match((await suite.replay(1)).output, /pass 3\n. fail 1[^]*app--two--fetch\.yaml/)
})
