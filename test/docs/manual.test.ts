import assert from 'node:assert/strict'
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'yaml'
import { examplesOf } from '../support/docs.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit, repository } from '../support/project.ts'
import { createSuite } from '../support/suite.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const read = (path) => readFileSync(join(repository, path), 'utf8')
const pages = readdirSync(join(repository, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
const readme = examplesOf('README.md')

test('the README’s test records and replays', async (t) => {
  const upstream = await startUpstream(t, () => 'Hello!')
  const project = createProject({ 'greeting.test.mjs': readme['greeting.test.mjs'] }, upstream.env)
  expectExit(await project.test(RECORD), 0)
  assert.deepEqual(project.list('cassettes'), ['cassettes/greeting.test.mjs.d/greets.yaml'])
  assert.deepEqual(project.list('golden'), ['golden/greeting.test.mjs.d/greets.json'])
  upstream.close()
  expectExit(await project.test(), 0)
})

test('the demo replays, and with an edited prompt gives the README’s miss report', async () => {
  const project = createProject({}, { CI: '1' })
  for (const folder of ['examples/support-agent', 'cassettes', 'golden']) {
    cpSync(join(repository, folder), project.path(folder), { recursive: true })
  }
  const run = () => project.test({}, ['examples/support-agent/agent.test.js'])
  assert.match(expectExit(await run(), 0).output, /pass 3\n/)
  project.edit('examples/support-agent/agent.js', 'Be brief.', 'Be thorough.')
  const tidy = (text) => text.replaceAll(/^ +/gm, '').replace(/\d{4}-\d\d-\d\d/, 'DATE')
  const { output } = expectExit(await run(), 1)
  assert.ok(tidy(output).includes(tidy(readme['miss.txt'])), output)
})

function isPartOf(part, whole) {
  if (typeof part !== 'object') return part === whole
  if (Array.isArray(part)) return part.every((item) => whole?.some((each) => isPartOf(item, each)))
  return Object.keys(part).every((key) => isPartOf(part[key], whole?.[key]))
}

test('the README’s cassette is part of the demo’s', () => {
  const whole = parse(read('cassettes/examples/support-agent/agent.test.js.d/tracks-an-order.yaml'))
  assert.ok(isPartOf(parse(readme['excerpt.yaml']), whole))
})

test('the configs and the script of the pages on recording do what they say', async (t) => {
  const examples = {
    ...examplesOf('docs/recording.md'),
    ...examplesOf('docs/matching.md'),
    ...examplesOf('docs/secrets.md'),
  }
  const body = `const n = process.env.N
    test('one', () => ask('ticket-' + n + ' of a@example.com, ACCT-12', { metadata: { trace_id: n }, user: 'private' }))`
  const suite = await createSuite(t, body, {
    files: { 'llmh.config.js': examples['varying/llmh.config.js'], 'script.js': examples['script.js'] },
  })
  await suite.record(0, { N: '1' })
  await suite.replay(0, { N: '2' })
  suite.project.write('llmh.config.js', examples['scrubbing/llmh.config.js'])
  await suite.record(0, { N: '1' })
  assert.doesNotMatch(suite.cassette('one.yaml'), /example\.com|ACCT-12|private/)
  await suite.replay(0, { N: '1' })
  expectExit(await suite.project.node(['script.js'], RECORD), 0)
  suite.upstream.close()
  assert.equal(expectExit(await suite.project.node(['script.js']), 0).output, 'Answer 3\n')
})

test('the page on secrets shows what recording says, and its config frees the place', async (t) => {
  const examples = examplesOf('docs/secrets.md')
  const body = `import { recordTool } from 'llmh'
    test('shares', () => recordTool('share', () => ({ share_token: 'q7Zx41LmPa90Vt' }))())`
  const suite = await createSuite(t, body)
  const { output } = await suite.record()
  assert.ok(output.replaceAll('ℹ ', '').includes(examples['hidden.txt']), output)
  suite.project.write('llmh.config.js', examples['freed/llmh.config.js'])
  await suite.record()
  assert.match(suite.cassette('shares.yaml'), /q7Zx41LmPa90Vt/)
})

test('the handlers of the clients page answer, and its server attaches', async () => {
  const project = createProject(examplesOf('docs/clients.md'))
  const handlers = await project.node(['--import', 'llmh/register', 'handlers.test.js'])
  assert.match(expectExit(handlers, 0).output, /pass 1\n/)
  expectExit(await project.node(['--import', 'llmh/register', 'own-server.js']), 0)
})

test('the cassette of the formats page replays under the config of the reference', async (t) => {
  const body = fixture('cassette-formats-page.js')
  const suite = await createSuite(t, body, {
    files: { ...examplesOf('docs/formats.md'), ...examplesOf('docs/reference.md') },
  })
  assert.match((await suite.replay()).output, /pass 1\n/)
})

test('every link between pages leads somewhere, and the README leads to every page', () => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...pages].flatMap((page) =>
    [
      ...read(page)
        .replaceAll(/^```[^]*?^```/gm, '')
        .matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g),
    ]
      .filter(([, file, anchor]) => {
        const target = file === '' ? page : join(dirname(page), file)
        return !existsSync(join(repository, target)) || (anchor !== '' && !anchorsOf(target).includes(anchor))
      })
      .map(([link]) => `${page}: ${link}`),
  )
  assert.deepEqual(broken, [])
  assert.deepEqual(
    pages.filter((page) => !read('README.md').includes(`(${page}`)),
    [],
  )
})
