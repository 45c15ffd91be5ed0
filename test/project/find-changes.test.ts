import assert from 'node:assert/strict'
import { renameSync } from 'node:fs'
import { test } from 'node:test'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { readCalls } from '../../src/cassette/changes/pair-calls.ts'
import { runOfText } from '../../src/compare/run.ts'
import { basisOf, writeSamples } from '../../src/compare/samples.ts'
import { resolveSettings } from '../../src/config/settings.ts'
import { formatBaseline } from '../../src/eval/baseline/file.ts'
import { formatGolden } from '../../src/golden/golden-file.ts'
import {
  openCassettes,
  readConversation,
  readExchanges,
  readImage,
} from '../../src/project/changes/conversation.ts'
import { findChanges } from '../../src/project/changes/find-changes.ts'
import { decidePending } from '../../src/project/review/decide.ts'
import { pendingTests } from '../../src/project/review/review.ts'
import { outlineChanges } from '../../src/reports/changes-outline.ts'
import { toMarkdown } from '../../src/reports/markdown.ts'
import { toTerminal, withoutCiCommands } from '../../src/reports/terminal.ts'
import { createProject } from '../support/project.ts'
import { ask, call, lookUp } from './recordings.ts'
import { commit, git } from './shop.ts'

/** `below` puts the project into a folder of its repository. */
function create(below = '') {
  const project = createProject()
  const idOf = (name) => `cassettes/a.test.js.d/${name}`
  return {
    project,
    settings: resolveSettings(project.path(below), {}),
    record: (name, calls, ending = '.yaml') =>
      writeCassette(project.path(below + idOf(name) + ending), { test: name, calls: [calls].flat() }),
    golden: (name, value, options = {}) =>
      project.write(`golden/a.test.js.d/${name}`, formatGolden({ value, options, automatic: true })),
  }
}

const shown = (changes, all = false) => toTerminal(outlineChanges(changes, all), { all })

test('tests, goldens and baselines are compared with a commit, the worst first', async () => {
  const { project, settings, record, golden } = create()
  const baseline = (score) =>
    project.write(
      'golden/baselines/tone.json',
      formatBaseline('tone', [{ metric: 'Judge', score, passRate: 1 }]),
    )
  for (const name of ['again', 'gone', 'old name', 'declines', 'saved on Windows'])
    record(name, ask(name, 'It is here.'))
  record('tools', lookUp())
  golden('again.json', { text: 'Hello there' })
  golden('old.json', 'moved')
  golden('loosened.json', 'kept')
  baseline(0.9)
  commit(project)
  assert.equal(shown(await findChanges(settings)), 'No change in behaviour since HEAD.')

  record('again', ask('again', 'It is here.'))
  project.edit('cassettes/a.test.js.d/saved on Windows.yaml', /\n/g, '\r\n')
  for (const name of ['gone', 'old name']) project.remove(`cassettes/a.test.js.d/${name}.yaml`)
  record('new name', ask('old name', 'It is here.'))
  record('added', ask('added', 'Yes.'))
  record('tools', lookUp({ name: 'refund', said: "I'm sorry, but I can't help with that." }))
  record('declines', ask('declines', { status: 400, json: { error: { message: 'Too long' } } }), '.yaml.new')
  golden('again.json', { text: 'Hello here' })
  golden('loosened.json', 'kept', { mode: 'fuzzy' })
  renameSync(project.path('golden/a.test.js.d/old.json'), project.path('golden/a.test.js.d/new.json'))
  baseline(0.6)
  const changes = await findChanges(settings)
  assert.deepEqual(
    changes.tests.map(({ title, status, behaviour }) => [title, status, behaviour]),
    [
      ['declines', 'changed', 'fails'],
      ['tools', 'changed', 'refuses'],
      ['new name', 'renamed', 'same'],
      ['gone', 'removed', undefined],
      ['added', 'added', undefined],
    ],
  )
  assert.equal(changes.goldens[0].test, 'cassettes/a.test.js.d/again.yaml')
  const text = shown(changes)
  for (const part of [
    '1 test now gets an error, 1 now refuses. 1 test added, 1 test removed, 1 test renamed. 3 goldens changed, 1 baseline changed, with 1 regression. Tokens -25%',
    '+ HTTP 400: Too long',
    'tools (a.test.js) now refuses\n    The model now refuses\n',
    'The model no longer calls find_order, and now calls refund',
    'renamed: old name → new name (a.test.js)',
    'new.json: renamed from golden/a.test.js.d/old.json',
    'mode: [-exact-]{+fuzzy+}',
    'Judge   0.9 (pass)  0.6 (pass)  score fell',
    '1 test waits for review',
  ])
    assert.ok(text.includes(part), `${part}\nis not in\n${text}`)
  assert.equal(git(project, 'diff', '--cached', '--name-only'), '')
})

test('a conversation has each message once, with its images, in a project below its repository', async () => {
  const { project, settings, record } = create('packages/shop/')
  const png = (size) => Buffer.concat([Buffer.from('89504e470d0a1a0a0000', 'hex'), Buffer.alloc(size, 7)])
  const look = (bytes) => {
    const image = {
      type: 'image_url',
      image_url: { url: `data:image/png;base64,${bytes.toString('base64')}` },
    }
    return call({ messages: [{ role: 'user', content: [{ type: 'text', text: 'Look' }, image] }] }, 'A cat.')
  }
  record('one', [...lookUp(), look(png(30_000))])
  commit(project)
  project.remove('packages/shop/cassettes')
  record('one', [...lookUp(), look(png(10))])
  const { tests, causes } = await findChanges(settings)
  assert.match(causes[0].edit.before, /^<40\d+ characters of base64, \w{8}>$/)
  const cassettes = openCassettes(settings.root, [tests[0].before, tests[0].after])
  const { rows } = await readConversation(cassettes, settings, tests[0])
  assert.deepEqual(
    rows.map(({ differs }) => differs),
    [false, false, true],
  )
  const { continues, system, messages, answer, usage } = rows[1].after
  assert.deepEqual(
    [continues, system, messages, answer.text, usage.inputTokens],
    [1, undefined, [{ role: 'tool', text: 'shipped', tool: 'find_order' }], 'It has shipped.', 100],
  )
  for (const [side, size] of [
    ['before', 30_000],
    ['after', 10],
  ]) {
    const [{ blob }] = rows[2][side].messages[0].media
    assert.deepEqual(readImage(cassettes, tests[0][side], blob), { type: 'image/png', bytes: png(size) })
  }
  assert.equal(readExchanges(cassettes, tests[0].before)[1].request.json.messages.length, 4)
  cassettes.close()
})

test('without git, a ref or a whole file, the cause and the fix are given and the rest is shown', async (t) => {
  const { project, settings, record } = create()
  record('one', ask('Q', 'It takes 3 days.'))
  record('one', ask('Q', 'It takes 5 days.'), '.yaml.new')
  const problemOf = async (ref, own = settings) =>
    (await findChanges(own, ref)).problems.map(({ message }) => message).join('\n')
  assert.match(await problemOf(), /in no git repository.*git init/)
  assert.match(
    shown(await findChanges(settings)),
    /^Undecided as a whole: 1 test is too few.* 1 test says something else/,
  )
  git(project, 'init', '--quiet', '--initial-branch=main')
  assert.match(await problemOf(), /no commit yet/)

  project.write('cassettes/a.test.js.d/was-damaged.yaml', 'version: 3\ncalls: 7\n')
  commit(project)
  git(project, 'checkout', '--quiet', '-b', 'topic')
  commit(project)
  assert.match(await problemOf('mian'), /knows no commit mian.*git fetch/)
  assert.match(await problemOf('--output=x'), /knows no commit/)
  assert.equal((await findChanges(settings, 'main...')).commit, git(project, 'rev-parse', 'main').trim())
  const clone = createProject()
  git(clone, 'clone', '--quiet', '--depth=1', `file://${project.dir}`, 'shallow')
  assert.match(
    await problemOf('HEAD^', resolveSettings(clone.path('shallow'), {})),
    /is shallow.*fetch-depth: 0/,
  )

  record('was-damaged', ask('Q', 'A'))
  project.write('golden/cut.json', '{ "version": 1,')
  const { problems, tests } = await findChanges(settings)
  assert.match(
    problems[0].message,
    /^In commit \w{7}: cassettes\/a.test.js.d\/was-damaged.yaml:2: .* another commit\.$/,
  )
  assert.match(problems[1].message, /golden\/cut.json.* is damaged/)
  assert.equal(tests.length, 1)

  const { PATH } = process.env
  t.after(() => (process.env.PATH = PATH))
  process.env.PATH = project.dir
  assert.match(await problemOf(), /git is not on the PATH/)
})

test('cassettes in a submodule are compared, also from a git hook in a worktree', async (t) => {
  const { project: store } = create()
  writeCassette(store.path('a.test.js.d/one.yaml'), { test: 'one', calls: [ask('Q', 'It takes 3 days.')] })
  commit(store)
  const { project } = create()
  commit(project)
  const allowed = ['-c', 'protocol.file.allow=always']
  git(project, ...allowed, 'submodule', 'add', '--quiet', store.dir, 'cassettes')
  commit(project)
  const tree = createProject({}, {}, project.path('tree'))
  tree.remove('package.json')
  git(project, 'worktree', 'add', '--quiet', '--detach', 'tree')
  git(tree, ...allowed, 'submodule', 'update', '--quiet', '--init')
  const { env } = process
  t.after(() => (process.env = env))
  const hook = {
    GIT_DIR: project.path('.git/worktrees/tree'),
    GIT_INDEX_FILE: project.path('.git/worktrees/tree/index'),
  }
  for (const [own, variables] of [
    [project, {}],
    [tree, hook],
  ]) {
    writeCassette(own.path('cassettes/a.test.js.d/one.yaml'), {
      test: 'one',
      calls: [ask('Q', 'It takes 5 days.')],
    })
    process.env = { ...env, ...variables }
    const { tests } = await findChanges(resolveSettings(own.dir, {}))
    assert.deepEqual(
      tests.map(({ changes }) => changes[0]?.summary),
      ['The answer: 3 → 5'],
    )
  }
})

test('samples of the ref fold what the model varies in, and those that do not hold are named', async () => {
  const { project, settings, record } = create()
  const pathOf = (name) => project.path(`cassettes/a.test.js.d/${name}.samples.json`)
  const names = ['sampled', 'bare', 'outdated', 'other', 'damaged']
  for (const name of names) {
    record(name, ask(name, 'Call it Tom.'))
    const sampled = ask(name === 'outdated' ? 'Old' : name, '', name === 'other' ? { model: 'o3' } : {})
    const runs = [runOfText('Call it Luna.', true)]
    if (name !== 'bare')
      writeSamples(pathOf(name), {
        ...basisOf(readCalls([sampled]), settings),
        sampledAt: '2026-01-06',
        runs,
      })
  }
  project.edit('cassettes/a.test.js.d/damaged.samples.json', '"passed": true', '"passed": 1')
  commit(project)
  for (const name of names) record(name, ask(name, 'Call it Felix.', { system: 'Be kind.' }))
  const changes = await findChanges(settings)
  assert.deepEqual(
    changes.tests.filter(({ behaviour }) => behaviour === 'reworded').map(({ title }) => title),
    ['sampled'],
  )
  assert.match(
    shown(changes),
    /damaged.samples.json is damaged: runs\[0\].passed[^]*other.samples.json is from o3, and the recording from gpt-4o-mini[^]*outdated.samples.json is out of date.*serve only the next change/,
  )
})

test('a pending test that changed since it was shown is not accepted', () => {
  const { project, settings, record } = create()
  record('one', ask('Q', 'A'), '.yaml.new')
  const before = pendingTests(settings)
  record('one', ask('Q', 'B'), '.yaml.new')
  assert.throws(() => decidePending(settings, before, 'accept'), /changed since they were shown/)
  decidePending(settings, pendingTests(settings), 'accept')
  assert.deepEqual(project.list('cassettes'), ['cassettes/a.test.js.d/one.yaml'])
})

test('a model’s text is never markup or a CI command, and a credential in an old file is not quoted', async () => {
  const { project, settings, record } = create()
  const secret = 'q8Zr2LmX0pTn4VbK7sWd'
  const title = '<img src=x> @team `a`'
  record(title, ask('Q', `Use ${secret} there.`, { stream: true, extra: { api_key: secret } }))
  commit(project)
  const said = '\u001b[2J\n::error::one\n``````\n<script>\n ##[error]two ##vso[x] \u2028# Three'
  record(title, ask('Q', said, { stream: true }))
  const changes = await findChanges(settings)
  assert.doesNotMatch(JSON.stringify(changes), new RegExp(secret))
  for (const all of [false, true]) {
    const text = shown(changes, all)
    assert.match(text, /Three/)
    assert.ok(!text.includes('\u001b'))
    assert.doesNotMatch(text, /^\s*::|##\w*\[/m)
    const markdown = toMarkdown(outlineChanges(changes, all), [], all)
    const prose = markdown
      .replace(/^ *(`{3,})\w+\n[^]*?\n *\1$/gm, '')
      .replace(/(`+)(?!`).*?(?<!`)\1(?!`)/g, '')
    assert.doesNotMatch(prose, /<|@|Three|`/)
  }
  assert.equal(withoutCiCommands('a\n  ::stop'), 'a\n  \\u003a:stop')
  assert.deepEqual(
    JSON.parse(withoutCiCommands(JSON.stringify(changes))),
    JSON.parse(JSON.stringify(changes)),
  )

  const [test] = changes.tests
  const long = { ...test, changes: [{ ...test.changes[0], after: '語'.repeat(20_000) }] }
  const many = { ...changes, amended: [test.id], tests: Array.from({ length: 1000 }, () => long) }
  const markdown = toMarkdown(outlineChanges(many, true), [], true)
  assert.ok(Buffer.byteLength(markdown) < 60_000)
  assert.match(markdown, /… and 99\d more\.[^]*#### Amended/)
})
