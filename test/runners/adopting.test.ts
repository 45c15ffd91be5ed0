// What a suite meets when it takes llmh up: an unknown runner, old recordings, a workspace, a compiler.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { namePattern } from '../../src/runners/commands.ts'
import { steadyTitle } from '../../src/runners/steady-title.ts'
import { workspacePackages } from '../../src/config/workspace-packages.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'
import { createRunnerSuite, PLAIN_CLIENT } from '../support/runners.ts'
import { echo } from '../support/suite.ts'
import { completion, RECORD, startUpstream } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

// As real runners do, it takes no notice of its worker's exit code, and sets its own at the last moment.
const RUNNER = fixture('runner.js')

test('under an unknown runner a miss fails the run, and nothing is deleted', async (t) => {
  const upstream = await startUpstream(t, echo)
  const project = createProject(
    {
      'client.js': PLAIN_CLIENT,
      'node_modules/other/package.json': '{}',
      'node_modules/other/cli.mjs': RUNNER,
    },
    { ...upstream.env, NODE_OPTIONS: '--import llmh/register' },
  )
  const run = async (code, env, ...prompts) =>
    expectExit(await project.node(['node_modules/other/cli.mjs', ...prompts], env), code).output
  assert.match(
    await run(0, RECORD, 'one', 'two'),
    /no test runner that llmh knows.*cassettes\/_whole-run\.yaml/,
  )
  await run(0, RECORD, 'in-worker', 'two', 'three')
  assert.deepEqual(project.list('cassettes'), ['cassettes/_whole-run.yaml'])
  assert.equal(upstream.requests.length, 3)
  assert.equal(await run(0, {}, 'three', 'one'), '')
  assert.match(await run(1, {}, 'four'), /\{\+four\+\}/)
  assert.match(await run(1, { CUT_SHORT: '1' }, 'in-worker', 'four'), /\{\+four\+\}/)
  assert.equal(upstream.requests.length, 3)
})

function nockFile(...exchanges) {
  const entries = exchanges.map(([content, text]) => {
    const body = { model: 'small', messages: [{ role: 'user', content }] }
    return {
      scope: 'https://api.openai.com:443',
      method: 'POST',
      path: '/v1/chat/completions',
      body,
      response: completion({ json: body, number: 1 }, { text }),
      rawHeaders: ['content-type', 'application/json'],
    }
  })
  return JSON.stringify(entries)
}

test('imported cassettes find their tests', async (t) => {
  const body = fixture('imported-cassettes-find.js')
  const files = {
    'fixtures/greets-coldly.json': nockFile(['hi', 'What?']),
    'fixtures/greets-warmly.json': nockFile(['hi', 'Welcome!'], ['more', 'More'], ['spare', 'Spare']),
    'fixtures/has_changed_since.json': nockFile(['old words', 'Old']),
    'fixtures/makes-no-call.json': '\uFEFF[ ]\r\n',
  }
  const { project, run, upstream } = await createRunnerSuite(t, 'node', { 'a.test.js': body }, { files })
  assert.match(
    expectExit(await project.cli(['import', 'fixtures']), 0).stdout,
    /makes-no-call\.json \(nock\.back\): empty[^]*Imported 3 of 4 files \(1 empty\)[^]*LLMH_UPDATE=1/,
  )
  const { tests } = await run(1)
  assert.match(
    tests['greets warmly'].errors,
    /imported cassette holds[^]*Imported +cassettes\/greets-warmly\.yaml[^]*LLMH_UPDATE=1/,
  )
  assert.match(tests['has changed since'].errors, /has_changed_since\.yaml[^]*\[-old-\]\{\+new\+\}/)
  assert.match(tests['is new'].errors, /There is no cassette/)

  await run(1, { LLMH_UPDATE: '1' })
  assert.deepEqual(project.list('cassettes/a.test.js.d'), [
    'cassettes/a.test.js.d/greets-coldly.yaml',
    'cassettes/a.test.js.d/greets-warmly.yaml',
  ])
  for (const name of ['greets-coldly', 'greets-warmly']) project.remove(`cassettes/${name}.yaml`)
  assert.doesNotMatch((await run(0, { CI: '1' }, ['--test-name-pattern=greets'])).said, /llmh/)
  assert.equal(upstream.connections, 0)
})

test('check and list cover every package of a workspace', async () => {
  const empty = 'version: 2\ntest: a\ncalls: []\n'
  const project = createProject({
    'package.json': '{ "workspaces": ["packages/*"] }',
    'packages/a/package.json': '{}',
    'packages/a/cassettes/one.yaml': empty,
    'packages/b/package.json': '{}',
    'packages/b/llmh.config.json': '{ "cassettesDir": "tapes" }',
    'packages/b/tapes/two.yaml': empty,
    'packages/b/tapes/two.yaml.new': empty,
    'packages/c/package.json': '{}',
  })
  assert.match(
    expectExit(await project.cli(['check']), 1).stdout,
    /packages\/b\/tapes\/two\.yaml\.new[^]*Checked 3 files: 1 problem/,
  )
  assert.match(
    expectExit(await project.cli(['list']), 0).stdout,
    /packages\/a\/cassettes\/one\.yaml[^]*packages\/b\/tapes\/two\.yaml/,
  )
})

test('a workspace is read as each package manager declares it', () => {
  const folders = ['apps/a', 'apps/a/node_modules/x', 'apps/old', 'libs/deep/b']
  const packagesOf = (files) => {
    const project = createProject({
      ...Object.fromEntries(folders.map((each) => [`${each}/package.json`, '{}'])),
      ...files,
    })
    return workspacePackages(project.dir).map((path) => path.slice(project.dir.length + 1))
  }
  const wanted = ['apps/a', 'libs/deep/b']
  assert.deepEqual(
    packagesOf({ 'pnpm-workspace.yaml': "\uFEFFpackages:\r\n- 'apps/**'\r\n- libs/*/*\r\n- '!**/old'\r\n" }),
    wanted,
  )
  assert.deepEqual(
    packagesOf({ 'package.json': '{ "workspaces": { "packages": ["./apps/a/", "libs/**"] } }' }),
    wanted,
  )
  assert.deepEqual(packagesOf({ 'lerna.json': '{ "packages": ["apps/a", "libs/deep/*"] }' }), wanted)
  assert.deepEqual(packagesOf({ 'pnpm-workspace.yaml': '# none\n' }), [])
  assert.throws(
    () => packagesOf({ 'pnpm-workspace.yaml': 'packages: [' }),
    /pnpm-workspace\.yaml: .*Mend the file/,
  )
})

test('a test file that a compiler from -r loads runs, and the suggested command keeps the flag', async (t) => {
  const files = {
    'package.json': '{}',
    'compiler.cjs': `require.extensions['.ts'] = (module, path) =>
      module._compile(require('node:fs').readFileSync(path, 'utf8').replace('UNCOMPILED', ''), path)`,
    'client.mjs': PLAIN_CLIENT,
    'a.test.ts': `UNCOMPILED require('node:test').test('typed', () => require('./client.mjs').ask(String(require.main === module)))`,
  }
  const suite = await createRunnerSuite(t, 'node', {}, { files })
  const { output } = expectExit(await suite.project.test({}, ['-r', './compiler.cjs', 'a.test.ts']), 1)
  const [command] = /LLMH_MODE=hybrid .*-r \.\/compiler\.cjs.*/.exec(output)
  expectExit(await suite.shell(command, { ...RECORD, LLMH_MODE: undefined }), 0)
  assert.deepEqual(suite.prompts('a.test.ts.d/typed.yaml'), ['true'])
})

test('a filter for a title that varies finds it in the next run', () => {
  const config = { testName: (title) => title.replace(/\d+/, '0') }
  const pattern = (...titles) =>
    new RegExp(
      namePattern(
        titles.map((given) => ({ given, steady: steadyTitle({ config }, given) })),
        ' ',
      ),
    )
  assert.match('(a) on port 99 at last', pattern('(a)', 'on port 01 at last'))
  assert.doesNotMatch('(a) on port 99 at first', pattern('(a)', 'on port 01 at last'))
  assert.match('adds, test_id=bbbbbbbbbbbbb', pattern('adds, test_id=aaaaaaaaaaaaa'))
  assert.doesNotMatch('adds more', pattern('adds'))
})

test('a testName that gives no text is named', () => {
  const attempt = (testName) => () => steadyTitle({ config: { testName } }, 'a')
  assert.throws(
    attempt(() => {}),
    /"testName".*For "a" it returned undefined/,
  )
  assert.throws(
    attempt(async (title) => title),
    /returned a promise/,
  )
  assert.throws(
    attempt((title) => title.nothing()),
    /it threw: .*nothing is not a function/,
  )
})
