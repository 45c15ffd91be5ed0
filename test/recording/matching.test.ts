import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inMode } from '../../src/base/terminal/command.ts'
import { overrun } from '../../src/recording/refusals.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createSuite, echo, HEAD, LATER } from '../support/suite.ts'
import { sendJson } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const failed = ({ stdout }) => [...new Set(stdout.match(/(?<=^✖ ).*(?= \([\d.]+ms\))/gm))]

test('changing any one part of a request is a miss, even where the application swallows it', async (t) => {
  const suite = await createSuite(t, fixture('changing-any-one.js'))
  await suite.record()
  const result = await suite.replay(1)
  assert.deepEqual(failed(result), [
    'model',
    'system',
    'word',
    'schema',
    'description',
    'result',
    'choice',
    'format',
    'query',
    'header',
  ])
  assert.match(result.output, /messages\[0\]\.content\s+Be \[-brief-\]\{\+thorough\+\}\./)
  assert.match(result.output, /tools\[0\]\.function\.parameters\.required\[0\] \(gone\)/)
  assert.doesNotMatch(result.output, /ignoreFields/)
})

test('an SDK gives up on a miss at its first try, and a fallback does not save the test', async (t) => {
  const suite = await createSuite(t, fixture('sdk-gives-up.js'))
  const result = await suite.replay(1)
  assert.match(result.stdout, /^status 400 tries 1$/m)
  assert.deepEqual(failed(result), ['falls back'])
})

test('different requests match in any order, identical ones in theirs, on any host', async (t) => {
  const statuses = ['running', 'running', 'done']
  const suite = await createSuite(
    t,
    `test('different', async () => {
      const messages = [{ role: 'system', content: 'Be brief.' }, { role: 'user', content: 'same' }]
      const variants = [{ model: 'a' }, { model: 'b' }, { model: 'a', tools: [] }, { model: 'a', messages }].map((more, n) => [more, 'Answer ' + (n + 1)])
      for (const [more, answer] of process.env.LLMH_MODE ? variants : variants.reverse()) assert.equal(await ask('same', more), answer)
    })
    test('identical', async () => {
      for (const n of [5, 6, 7]) assert.equal(await ask('same'), 'Answer ' + n)
      for (const status of ${JSON.stringify(statuses)}) assert.equal((await openai.batches.retrieve('batch_1')).status, status)
    })`,
    {
      answer: ({ method, number }, out) =>
        method === 'GET' ? sendJson(out, 200, { status: statuses[number - 8] }) : `Answer ${number}`,
    },
  )
  await suite.record()
  await suite.replay(0, {
    OPENAI_BASE_URL: `${suite.upstream.url.replace('127.0.0.1', 'localhost')}/gateway/v1`,
  })
})

test('now, today and fresh UUIDs match on another day in another zone; fixed ones do not', async (t) => {
  const suite = await createSuite(t, fixture('now-today-fresh.js'), {
    answer: (request) => ({ text: echo(request), pieces: echo(request).match(/[^]{1,5}/g) }),
  })
  await suite.record(0, { TZ: 'Pacific/Auckland' })
  assert.match(suite.upstream.requests[0].json.messages[0].content, /^\d{4}-\d\d-\d\dT.*Z\n.*New Zealand/)
  suite.project.write('later.js', LATER)
  const env = { TZ: 'America/Los_Angeles', NODE_OPTIONS: '--import ./later.js' }
  const result = await suite.replay(1, env)
  assert.deepEqual(failed(result), [
    'birth date',
    'fixture id',
    'fixture id turned random',
    'one id turned two',
  ])
  assert.match(result.output, /Z born 1990-05-\[-01-\]\{\+02\+\}/, 'the report leaves the tolerated time out')
  suite.project.write('llmh.config.json', '{ "tolerate": [] }')
  assert.equal(failed(await suite.replay(1, env)).length, 7)
})

test('a call that hybrid adds uses the same UUID as the calls that it replayed', async (t) => {
  const body = fixture('call-hybrid-adds.js')
  const suite = await createSuite(t, body, { answer: echo })
  await suite.record(0, { ASK: 'a' })
  await suite.hybrid(0, { ASK: 'a b' })
  await suite.replay(0, { ASK: 'a b' })
})

test('what else varies needs the ignoreFields or ignorePatterns that the report suggests', async (t) => {
  const suite = await createSuite(
    t,
    `test('field', () => ask('hello', { metadata: { trace: 't' + Math.random().toFixed(9).slice(2) } }))
    test('pattern', () => ask('Ticket ' + (1e12 + Math.floor(Math.random() * 1e11)) + ' by us'))`,
  )
  await suite.record()
  const lines = new Set((await suite.replay(1)).output.match(/ignore(?:Fields|Patterns): .*/g))
  assert.equal(lines.size, 2)
  suite.project.write('llmh.config.mjs', `export default { ${[...lines].join(', ')} }`)
  await suite.replay()
})

test('an upload matches whatever its boundary, and misses with one byte changed', async (t) => {
  const suite = await createSuite(t, fixture('upload-matches-whatever.js'), {
    answer: ({ url }, out) =>
      url.endsWith('speech')
        ? out.setHeader('content-type', 'audio/mpeg').end(Buffer.from([0, 200, 13, 10]))
        : sendJson(out, 200, { text: 'Heard' }),
  })
  await suite.record(0, { BYTE: '1' })
  assert.match(suite.cassettes().join(), /blobs\/[\da-f]{32}\.wav/)
  await suite.replay(0, { BYTE: '1' })
  assert.match((await suite.replay(1, { BYTE: '2' })).output, /file\.content/)
})

test('each kind of miss reads differently', async (t) => {
  const long = `'word '.repeat(2000) + process.env.WORD + ' word'.repeat(2000)`
  const suite = await createSuite(
    t,
    `test('changed', async () => { await ask('short'); await ask(${long}) })
    test('used up', () => ask('once'))
    test('more', () => ask('first'))
    test('old name', () => ask('moved'))`,
  )
  await suite.record(0, { WORD: 'cat' })
  suite.project.write(
    'a.test.js',
    `${HEAD}test('changed', async () => { await ask('short'); await ask(${long}) })
    test('used up', async () => { await ask('once'); await ask('once') })
    test('more', async () => { await ask('first'); await ask('second') })
    test('new name', () => ask('moved'))
    test('absent', () => ask('once'))`,
  )
  const { output } = await suite.replay(1, { WORD: 'cut' })
  const reportOf = (name) => output.slice(output.lastIndexOf(`✖ ${name} (`)).split(/\ntest at /)[0]
  const changed = reportOf('changed')
  assert.match(
    changed,
    /request has changed since it was recorded[^]*cassettes\/a.test.js.d\/changed.yaml[^]*call 2 of 2, line \d+/,
  )
  assert.match(changed, /messages\[0\]\.content\s+….* \[-cat-\]\{\+cut\+\} .*…/)
  assert.match(
    changed,
    /LLMH_MODE=hybrid node --test --import llmh\/register --test-name-pattern='\^changed\$' a.test.js/,
  )
  assert.ok(changed.length < 1000, changed)
  const line = Number(/line (\d+)/.exec(changed)[1])
  assert.equal(
    suite
      .cassette('changed.yaml')
      .split('\n')
      .findLastIndex((each) => each === '  - request:'),
    line - 1,
  )
  assert.match(reportOf('used up'), /recorded once, and the test has now made it twice/)
  assert.match(reportOf('more'), /more calls than were recorded/)
  assert.match(reportOf('new name'), /seems to have been renamed[^]*old-name/)
  assert.match(reportOf('absent'), /no cassette for this test yet[^]*absent.yaml \(not found\)/)
})

test('a test that reads on where the recorded one stopped is a miss', async (t) => {
  const body = fixture('test-reads-on.js')
  const suite = await createSuite(t, body, {
    answer: (_request, out) =>
      void out.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: {"choices":[]}\n\n'),
  })
  await suite.record()
  assert.match((await suite.replay(1)).output, /waits for more of a reply than was recorded/)
})

test('pace replays events in their recorded rhythm', async (t) => {
  const body = fixture('pace-replays-events.js')
  const suite = await createSuite(t, body)
  await suite.record()
  const lastTime = (ms) => `eventsAtMs: [0, 0, 0, 0, ${ms}]`
  let count = 0
  suite.project.edit('cassettes/a.test.js.d/one.yaml', /eventsAtMs: \[.*?\]/g, () =>
    lastTime(count++ % 2 === 0 ? 500 : 0),
  )
  // The recorded order would contradict the edited times.
  suite.project.edit('cassettes/a.test.js.d/one.yaml', /\border: \[.*?\],?/g, '')
  assert.match((await suite.replay()).output, /order slow,quick/)
  suite.project.write('llmh.config.json', '{ "pace": 1 }')
  assert.match((await suite.replay()).output, /order quick,slow/)
})

test('reading on in a subtest says to delete the recording that hybrid would replay again', () => {
  const advice = (modeFor) =>
    overrun({
      settings: { cassettesDir: '.' },
      name: 'one',
      command: (mode) => inMode(modeFor(mode), { words: [] }),
    }).message
  assert.match(
    advice(() => 'hybrid'),
    /Delete one.yaml, and record/,
  )
  assert.doesNotMatch(
    advice((mode) => mode),
    /Delete/,
  )
})
