import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect } from 'node:net'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { fixturesOf } from '../support/fixtures.ts'
import { expectExit } from '../support/project.ts'
import { RECORD } from '../support/upstream.ts'
import { NO_BROWSER } from '../viewer/browser.ts'
import { createApplication, freePort, PLAYWRIGHT } from './application.ts'

const fixture = fixturesOf(import.meta)
const SERVER = Object.fromEntries(['server.js', 'front.js', 'ask.js'].map((name) => [name, fixture(name)]))
const applicationOf = (t, spec, files = {}) =>
  createApplication(t, {
    ...SERVER,
    'playwright.config.js': fixture('config.js'),
    [`a.spec.${spec.split('.')[1]}`]: fixture(spec),
    ...files,
  })

const prompts = ({ project }) =>
  Object.fromEntries(
    project
      .list('cassettes')
      .map((path) => [
        path.replace(/^cassettes\/(?:a\.spec\.c?js\.d\/)?/, ''),
        [...project.read(path).matchAll(/content: "?Re: (.*?)"?$/gm)].map(([, text]) => text).join(),
      ]),
  )

test(
  'pages, sockets and requests keep their test, also behind a server without llmh, and nobody else learns of it',
  { skip: NO_BROWSER },
  async (t) => {
    const app = await applicationOf(t, 'pages.js')
    await app.record(0, { API_PORT: String(await freePort()) })
    assert.deepEqual(prompts(app), {
      'page.yaml': 'page',
      'request.yaml': 'request',
      'socket.yaml': 'socket',
    })
    app.project.remove('cassettes')
    await app.record()
    assert.deepEqual(prompts(app), {
      'page.yaml': 'page',
      'request.yaml': 'request',
      'socket.yaml': 'socket',
    })
    assert.ok(
      ['/picture', '/redirected'].every((path) => app.weather.requests.some(({ url }) => url === path)),
    )
    for (const { headers } of [...app.weather.requests, ...app.upstream.requests])
      assert.doesNotMatch(JSON.stringify(headers), /llmh|cookie|proxy/i)
  },
)

test('each test saves its own calls, and a swallowed miss fails that test alone', async (t) => {
  const app = await applicationOf(t, 'requests.js', { 'llmh.config.js': `export default { scrub: 'email' }` })
  await app.record(0, {}, ['--retries=1'])
  const { 'sees-what-a-scrubber-hides.yaml': scrubbed, ...others } = prompts(app)
  assert.doesNotMatch(scrubbed, /ann@/)
  assert.deepEqual(others, {
    '_top-level.yaml': 'hook',
    'after-the-response.yaml': 'later',
    'expects-to-fail.yaml': 'expects',
    'own-process.yaml': 'own,fetched',
    'second-attempt.yaml': 'again',
    'swallows.yaml': 'swallows',
  })
  assert.doesNotMatch((await app.replay(0, {}, ['--retries=1'])).output, /llmh:/)
  const CHANGED = 'swallows,expects,later,own'
  const missed = await app.replay(1, { CHANGED }, ['--grep-invert=second'])
  assert.deepEqual(missed.failed, ['after the response', 'expects to fail', 'own process', 'swallows'])
  assert.match(
    expectExit(await app.cli(['report']), 0).stdout,
    /2 passed, 4 failed[^]*hybrid npx playwright test --config test.config.js a.spec.js\n/,
  )

  const [command] = /LLMH_MODE=hybrid .*/.exec(missed.tests.swallows.said)
  const before = app.upstream.requests.length
  const line = `npx() { shift; node ${PLAYWRIGHT} "$@"; }; ${command} --retries=1`
  const shell = [
    '-e',
    `process.exit(child_process.spawnSync('sh', ['-c', process.argv[1]], { stdio: 'inherit' }).status)`,
    line,
  ]
  expectExit(await app.project.node(shell, { CHANGED: 'swallows' }), 0)
  assert.deepEqual(
    [prompts(app)['swallows.yaml'], app.upstream.requests.length],
    ['swallows changed', before + 1],
  )
})

test('the start-up has a cassette of its own, and a call that belongs to no test fails the run', async (t) => {
  const app = await applicationOf(t, 'start-up.js')
  const recorded = await app.record(0, { START: 'start', QUEUE: '1' })
  assert.match(recorded.output, /belongs to no test\. It was not recorded/)
  assert.deepEqual(prompts(app), { 'motto.yaml': 'motto', 'server.js.d/_top-level.yaml': 'start' })
  await app.replay(0, { START: 'start', FORGED: '1', NODE_OPTIONS: '--import llmh/register' })
  const stray = await app.replay(1, { START: 'start', QUEUE: '1' })
  assert.deepEqual(stray.failed, [])
  assert.match(stray.stdout, /made a call that belongs to no test: POST .*chat\/completions[^]*AsyncResource/)
  const changed = await app.replay(1, { START: 'another' })
  assert.match(changed.tests.motto.said, /As it started: [^]*another[^]*LLMH_MODE=hybrid npx playwright test/)
  await app.record(0, { START: 'another', LLMH_MODE: 'hybrid' })
  assert.equal(prompts(app)['server.js.d/_top-level.yaml'], 'another')
})

async function startByHand(t, app, flags, env) {
  const server = app.project.start([...flags, 'server.js'], env)
  const stop = () => (server.kill('SIGKILL'), server.done)
  t.after(stop)
  while (
    await once(connect(app.port, '127.0.0.1').resume().end(), 'close').then(
      () => false,
      () => true,
    )
  )
    await setTimeout(50)
  return stop
}

test('a server without llmh, in another mode or left over is named with its fix, and sends nothing live', async (t) => {
  const app = await applicationOf(t, 'start-up.js')
  const said = async (env) => (await app.replay(1, env)).tests.motto.said
  assert.match(
    await said({ COMMAND: 'node server.js' }),
    /has not loaded llmh[^]*NODE_OPTIONS: '--import llmh\/register'/,
  )
  assert.match(
    await said({ COMMAND: 'LLMH_MODE=record node --import llmh/register server.js' }),
    /mode record, and the tests run in the mode replay\. Set LLMH_MODE/,
  )
  await startByHand(t, app, ['--import', 'llmh/register'], {})
  if (process.platform === 'linux') assert.match(await said({}), /left over[^]*reuseExistingServer: false/)
})

test('a server that was started by hand serves one run, and no later one', async (t) => {
  const app = await applicationOf(t, 'start-up.js')
  app.project.edit('playwright.config.js', /^  webServer.*/m, '')
  const stop = await startByHand(t, app, [], {})
  assert.match((await app.replay(1)).tests.motto.said, /has not loaded llmh/)
  await stop()
  await startByHand(t, app, ['--import', 'llmh/register'], { ...RECORD, START: 'start' })
  await app.record()
  assert.match((await app.record(1)).tests.motto.said, /left over[^]*start one for each run/)
})

test("the fixtures extend a test of the user's own in CommonJS, and each project has its own files", async (t) => {
  const app = await applicationOf(t, 'own-test.cjs')
  await app.record(0, { PROJECTS: 'wide,narrow' })
  assert.deepEqual(prompts(app), {
    'narrow--own-test.yaml': 'own in narrow',
    'wide--own-test.yaml': 'own in wide',
  })
  assert.equal(app.project.list('golden').length, 2)
  await app.replay(0, { PROJECTS: 'wide,narrow' }, ['--project=narrow'])
})

test("a test file that has not taken llmh's test fails, and its calls are not taken for the start-up's", async (t) => {
  const forgetful = `import { test } from '@playwright/test'\ntest('forgets', ({ request }) => request.get('/ask?q=forgets').catch(() => {}))`
  const app = await applicationOf(t, 'start-up.js', { 'b.spec.js': forgetful })
  assert.match(
    (await app.record(0, { START: 'start' })).output,
    /not recorded[^]*import test from 'llmh\/playwright'/,
  )
  assert.equal(prompts(app)['server.js.d/_top-level.yaml'], 'start')
  const { output, failed } = await app.replay(1, { START: 'start' }, ['-g', 'forgets'])
  assert.deepEqual(failed, [])
  assert.match(output, /belongs to no test[^]*import test from 'llmh\/playwright'/)
})

test('a file that crashes as it loads is no pass in the report', async (t) => {
  const app = await applicationOf(t, 'pages.js')
  app.project.write(
    'a.spec.js',
    `import { test } from 'llmh/playwright'\ntest('asks', ({ request }) => request.get('/ask?q=hello'))`,
  )
  await app.record()
  const whole = app.project.read('a.spec.js')
  const report = async () => (await app.cli(['report'])).stdout
  // With the second, Playwright never loads llmh.
  for (const line of ["throw new Error('It broke.')", "import './missing.js'"]) {
    app.project.write('a.spec.js', `${line}\n${whole}`)
    await app.replay(1)
    assert.match(await report(), /^1 test used llmh: 1 failed[^]*The run as a whole[^]*output says why/)
    const trial = await app.cli(['try-model', 'large', '--', process.execPath, ...app.command])
    assert.match(expectExit(trial, 2).stderr, /ended with:[^]*a\.spec\.js/)
    app.project.write('a.spec.js', whole)
    await app.replay(0)
    assert.match(await report(), /^1 test used llmh: 1 passed/)
  }
})

test('a test that fails before it asks anything is in the report, until it passes', async (t) => {
  const app = await applicationOf(t, 'pages.js')
  app.project.write(
    'a.spec.js',
    `import { test } from 'llmh/playwright'
    test('asks', ({ request }) => request.get('/ask?q=hello'))
    test('adds', () => { if (process.env.BREAK) throw new Error('It broke.') })`,
  )
  const report = async () => (await app.cli(['report'])).stdout
  await app.record(1, { BREAK: '1' })
  assert.match(await report(), /^2 tests used llmh: 1 passed, 1 failed[^]*adds[^]*It broke/)
  await app.replay(0, {}, ['-g', 'adds'])
  assert.doesNotMatch(await report(), /failed/)
  app.project.write(
    'b.spec.js',
    `import { test } from '@playwright/test'\ntest('plain', () => { throw new Error('It broke.') })`,
  )
  await app.replay(1)
  assert.match(await report(), /^2 tests used llmh: 1 passed, 1 failed[^]*The run as a whole/)
})
