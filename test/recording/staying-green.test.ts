// A test that is recorded and not edited must pass on a later day, under other timing and after a merge.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { sidesOf } from '../../src/base/files/conflict.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { expectExit } from '../support/project.ts'
import { createRunnerSuite } from '../support/runners.ts'
import { echo } from '../support/suite.ts'
import { completionEvents, RECORD, sendJson, startUpstream } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)
const configOf = (more = '') =>
  `export default { services: { weather: new URL(process.env.WEATHER).host }, ${more} }`
const failed = ({ tests }) => Object.keys(tests).filter((title) => tests[title].status === 'failed')
const days = (DAYS) => ({ DAYS: String(DAYS), NODE_OPTIONS: '--require ./later.cjs' })
const inTime = async (text) => sleep(Number(/\bin[ =](\d+)/.exec(text)?.[1] ?? 0))

async function suiteOf(t, runner, name, service = (_request, response) => response.end('Dry.')) {
  const weather = await startUpstream(t, service)
  const files = { 'later.cjs': fixture('later.js'), 'llmh.config.js': configOf() }
  const suite = await createRunnerSuite(t, runner, { 'a.test.js': fixture(name) }, { files })
  const run = (code, env = {}, args?) => suite.run(code, { WEATHER: weather.url, ...env }, args)
  /** Applies the setting that a message suggests. */
  const follow = (said) =>
    suite.project.write('llmh.config.js', configOf(/put this in llmh.config.js:\n +(.*)/.exec(said)[1]))
  const paste = async (said, env = {}) =>
    expectExit(
      await suite.shell(/\S*LLMH_MODE=.*/.exec(said)[0], {
        WEATHER: weather.url,
        ...RECORD,
        LLMH_MODE: '',
        ...env,
      }),
      0,
    )
  return { ...suite, weather, run, follow, paste }
}

for (const runner of ['node', 'vitest', 'jest'])
  test(`${runner}: values that move with the clock are named, and last under the recorded clock`, async (t) => {
    const suite = await suiteOf(t, runner, 'clock.js')
    const all = ['window', 'tomorrow', 'since', 'epoch', 'zone', 'child']
    const recorded = await suite.run(0, RECORD)
    assert.equal(recorded.said.match(/If that moves with the clock/g).length, all.length, recorded.said)
    // Jest's tests have a Date of their own, which the preload does not reach.
    if (runner !== 'jest') {
      const later = await suite.run(1, days(40))
      assert.deepEqual(failed(later), all)
      for (const title of all)
        assert.match(later.tests[title].errors, /seems to move with the clock[^]*clock: 'recorded'/, title)
    }
    suite.follow(recorded.said)
    await suite.run(0, { DELAY: '1100' })
    await suite.run(0, days(40))
    assert.deepEqual(failed(await suite.run(1, { ...days(40), WINDOW: '8' })), ['window', 'since', 'epoch'])
  })

test('fake timers start from the recorded clock, a test without a recording has the real one, and an import says so', async (t) => {
  const suite = await suiteOf(t, 'vitest', 'ignored.js')
  suite.project.edit(
    'a.test.js',
    /test\('folder'[^]*/,
    `test('fake', async () => {
    tools.useFakeTimers({ toFake: ['Date'] }).advanceTimersByTime(86_400_000)
    await ask(new Date().toISOString().slice(0, 10) + new Intl.DateTimeFormat('fr').format(Date.now())).finally(tools.useRealTimers)
  })
  test('format', () => ask(new Intl.DateTimeFormat('de', { dateStyle: 'long', timeZone: 'UTC' }).format()))
  test('none', () => console.error('year', new Date().getFullYear()))`,
  )
  suite.project.write('llmh.config.js', configOf(`clock: 'recorded'`))
  const year = ({ said }) => Number(/year (\d+)/.exec(said)[1])
  const recorded = year(await suite.run(0, RECORD))
  assert.ok(year(await suite.run(0, days(800))) > recorded)
  suite.project.edit('cassettes/a.test.js.d/fake.yaml', 'rules: 3', 'hiding: 3')
  assert.match((await suite.run(0)).said, /fake.yaml was imported[^]*real clock/)
})

test('a login replays as a stand-in of its shape, outlasts its expiry, and never goes live', async (t) => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url')
  const secrets = [
    'Zk3v9QpLm2Xw8RtYb6NcJd4HsGa7UeOi1VfKq5TnBxM',
    '9f2c4e7a1b8d3f6052c9e4a7b1d8f306',
    'Qm7Xv2Lp9Kd4Ws8Rt3Yh6BnZ',
  ]
  const suite = await suiteOf(t, 'node', 'logins.js', ({ url }, response) => {
    if (url !== '/login')
      return response
        .writeHead(200, { 'set-cookie': [`sid=${secrets[2]}; Path=/; HttpOnly`, 'theme=dark'] })
        .end()
    const access_token = `${part({ alg: 'HS256' })}.${part({ sub: 'ann', role: 'editor' })}.${secrets[0]}`
    return sendJson(response, 200, {
      access_token,
      refresh_token: `rt_${secrets[1]}`,
      expires_on: Math.floor(Date.now() / 1000) + 3600,
    })
  })
  assert.match((await suite.run(0, RECORD)).said, /says when it expires/)
  for (const secret of [...secrets, 'eyJ'])
    assert.ok(!suite.project.read('cassettes/a.test.js.d/login.yaml').includes(secret))
  await suite.run(0)
  const { said } = await suite.run(1, days(1))
  assert.match(said, /A replayed login has expired/)
  suite.follow(said)
  await suite.run(0, days(40))

  const { length } = suite.weather.requests
  const stopped = await suite.run(1, { ...RECORD, LLMH_MODE: 'hybrid', PATH_ASKED: '/snow' })
  assert.match(stopped.said, /would log in with a stand-in/)
  assert.equal(suite.weather.requests.length, length)
  assert.match((await suite.run(1, { PATH_ASKED: '/snow' })).said, /LLMH_MODE=record/)
  await suite.paste(stopped.said, { PATH_ASKED: '/snow' })
  await suite.run(0, { PATH_ASKED: '/snow', ...days(40) })
})

test('random agents with concurrent calls replay alike, under random delays and on later days', async (t) => {
  const suite = await suiteOf(
    t,
    'node',
    'order.js',
    async ({ url }, response) => (await inTime(url), response.end('Dry.')),
  )
  suite.upstream.answer = async (request) => (await inTime(request.json.messages[0].content), echo(request))
  suite.project.write('llmh.config.js', configOf(`clock: 'recorded', failOnUnused: true`))
  await suite.run(0, { ...RECORD, DELAYS: '1' })
  for (const seed of [2, 33, 444]) await suite.run(0, { DELAYS: String(seed * 104_729), ...days(seed) })
  for (const path of suite.project.list('cassettes'))
    suite.project.write(path, suite.project.read(path).replaceAll(/, order: \[.*?\]/g, ''))
  assert.ok(
    failed(await suite.run(1, { DELAYS: '2' })).length > 6,
    'Without their order, most of them must miss.',
  )
})

test('a stream stops where the application left it, a race keeps its winner, and no call waits for one that is gone', async (t) => {
  const suite = await suiteOf(t, 'node', 'streams.js')
  suite.upstream.answer = async (request, response) => {
    if (!request.json.stream) return (await inTime(request.json.messages[0].content), echo(request))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const events = completionEvents(request, { text: 'one two three' })
    for (const [at, event] of events.entries())
      await sleep(at === 2 ? 1500 : 30).then(() => response.write(event))
    return response.end()
  }
  await suite.run(0, RECORD)
  await suite.run(0)
  await suite.run(0, { ALONE: '1' })
})

test('a reply that repeats an ignored value gets the new one, and its golden holds', async (t) => {
  const suite = await suiteOf(t, 'node', 'ignored.js')
  suite.upstream.answer = ({ json }) => `Saved as ${/out\/run-\d+/.exec(json.messages[0].content)[0]}/a.txt`
  suite.project.write('llmh.config.js', configOf(String.raw`ignorePatterns: [/(?<=into out\/run-)\d+/]`))
  await suite.run(0, RECORD)
  await suite.run(0, days(40))
})

test('after a merge, one command mends every file and pays only for what neither side has', async (t) => {
  const suite = await suiteOf(t, 'node', 'merged.js')
  const { project, upstream } = suite
  const git = (line) =>
    execSync(`git -c user.name=Test -c user.email=test@example.com ${line}`, {
      cwd: project.dir,
      stdio: 'pipe',
    })
  upstream.answer = ({ number }) => `Answer ${number}`
  project.write('.gitignore', '.llmh\n')
  project.write('prompts.js', `export const prompts = {\n  tone: 'Be kind.',\n\n\n  form: 'Be brief.',\n}\n`)
  async function commit(from, to) {
    if (from) project.edit('prompts.js', from, to)
    await suite.run(0, { ...RECORD, LLMH_UPDATE: '1' })
    git('add -A')
    git('commit -qm edit')
  }
  git('init -qb main')
  await commit()
  git('checkout -qb other')
  await commit('kind', 'warm')
  git('checkout -q main')
  await commit('brief', 'thorough')
  assert.throws(() => git('merge other'))

  // Another runner's file cannot go into this runner's command.
  const browsers = ['b.spec.js', 'cassettes/b.spec.js.d/chats.yaml']
  project.write(browsers[0], `import { test } from 'llmh/playwright'`)
  project.write(browsers[1], project.read('cassettes/a.test.js.d/both-edits.yaml'))
  const { said } = await suite.run(1)
  assert.doesNotMatch(said, /b\.spec\.js/)
  for (const path of browsers) project.remove(path)
  assert.match(said, /both-edits.yaml:\d+: this cassette holds merge-conflict markers/)
  const { length } = upstream.requests
  await suite.paste(said)
  assert.deepEqual(
    upstream.requests.slice(length).map(({ json }) => json.messages.at(-1).content),
    ['one'],
  )
  assert.doesNotMatch((await suite.run(0, days(40))).said, /llmh:/)

  // Without git, the markers alone give the sides. Those that cannot be read leave the file as it is.
  project.remove('.git')
  const path = 'cassettes/a.test.js.d/one-each.yaml'
  const whole = project.read(path)
  project.write(path, `<<<<<<< ours\n${whole.replace('Be warm', 'Be cold')}=======\n${whole}`)
  const broken = project.read(path)
  assert.match(
    (await suite.run(1, RECORD, suite.filter('one each'))).said,
    /one-each.yaml:1: this merge conflict cannot be read/,
  )
  assert.equal(project.read(path), broken)
  project.write(path, `${broken}>>>>>>> theirs\n`)
  await suite.run(0, RECORD, suite.filter('one each'))
  assert.equal(upstream.requests.length, length + 1)
  assert.doesNotMatch(project.read(path), /<<<<<<<|Be cold/)
})

test('the sides of a conflict leave out its base, and a marker out of place gives its line', () => {
  assert.deepEqual(sidesOf('a\n<<<<<<< x\nb\n||||||| base\nc\n======= \nd\n>>>>>>> y\ne'), [
    'a\nb\ne',
    'a\nd\ne',
  ])
  assert.equal(sidesOf('a\n<<<<<<< x\n<<<<<<< y\n=======\n>>>>>>> z'), 3)
  assert.equal(sidesOf('a\n======='), 2)
})
