// The change of prompt in docs/did-it-get-worse.md, step by step.
import assert from 'node:assert/strict'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { resolveSettings } from '../../src/config/settings.ts'
import { findChanges } from '../../src/project/changes/find-changes.ts'
import { amendTest, findAmendments } from '../../src/project/last-run/amend.ts'
import { readLastRun } from '../../src/project/last-run/read-last-run.ts'
import { summarise } from '../../src/project/upkeep/summarise.ts'
import { outlineChanges } from '../../src/reports/changes-outline.ts'
import { outlineRun } from '../../src/reports/run-outline.ts'
import { toTerminal } from '../../src/reports/terminal.ts'
import { examplesOf } from '../support/docs.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit, repository } from '../support/project.ts'
import { PLAIN_CLIENT } from '../support/runners.ts'
import { RECORD } from '../support/upstream.ts'
import { commit, createShop } from './shop.ts'

const fixture = fixturesOf(import.meta)

const guide = examplesOf('docs/did-it-get-worse.md')
const REPORTER = ['--import', 'llmh/register', '--test-reporter', 'llmh/reporter']
const settingsOf = (project) => resolveSettings(project.dir, {})
const reportOn = async (project, folders) =>
  toTerminal(outlineRun(await readLastRun(settingsOf(project), folders)))

test('one edit to the prompt of 30 tests is one cause, and an SDK’s new field is amended', async (t) => {
  const { project, upstream } = await createShop(t)
  const diff = async () => toTerminal(outlineChanges(await findChanges(settingsOf(project))))
  expectExit(await project.test(RECORD), 0)
  assert.match(
    await reportOn(project),
    /^30 tests used llmh: 30 passed\. 60 calls went to a provider, and took \$0\.00029 and/,
  )
  commit(project)

  project.edit('agent.js', 'Be brief.', 'Be thorough.')
  const { output } = expectExit(await project.node(['--test', ...REPORTER]), 1)
  assert.ok(output.endsWith(`\nllmh: ${guide['report.txt']}`), output)
  assert.equal(output.match(/\[-brief-\]/g).length, 1)
  assert.match(output, /✖ tracks order 30 [^]*ℹ fail 30/)
  assert.equal(output.match(/report at the end says why/g).length, 30)

  const [{ command, id }] = JSON.parse((await project.cli(['report', '--json'])).stdout).causes
  const shell = `require('child_process').execSync(process.argv[1].replace(' node ', ' "' + process.execPath + '" '))`
  expectExit(await project.node(['-e', shell, command], { OPENAI_API_KEY: RECORD.OPENAI_API_KEY }), 0)
  const { stdout } = expectExit(await project.cli(['diff', '--out', 'diff.md', '--out', 'diff.json']), 0)
  assert.equal(stdout, `${guide['diff.txt']}Wrote diff.md.\nWrote diff.json.\n`)
  assert.deepEqual(project.read('diff.md').match(/tracks order \d+/g), ['tracks order 7', 'tracks order 23'])
  assert.equal(JSON.parse(project.read('diff.json')).causes[0].id, id)
  commit(project)

  project.edit('agent.js', 'function: { name,', 'function: { name, strict: false,')
  const asked = upstream.requests.length
  expectExit(await project.test(), 1)
  assert.match(
    expectExit(await project.cli(['amend', '--accept'], { CI: '1' }), 2).stderr,
    /only with LLMH_UPDATE=1/,
  )
  assert.match(expectExit(await project.cli(['amend']), 1).stdout, /or add --accept/)
  assert.equal(await diff(), 'No change in behaviour since HEAD.')
  const [stale] = (await findAmendments(settingsOf(project))).tests
  project.write('terminal.js', 'process.stdin.isTTY = true')
  const child = project.start([
    '--import',
    './terminal.js',
    join(repository, 'dist/cli.js'),
    'amend',
    'STRICT',
  ])
  child.stdin.end('a\n')
  const said = expectExit(await child.done, 0).stdout
  assert.ok(said.startsWith(guide['amend.txt']), said)
  assert.match(said, /Amended 58 calls in 30 cassettes/)
  assert.equal(amendTest(settingsOf(project), stale), undefined)
  assert.equal((await findAmendments(settingsOf(project))).outdated.length, 30)

  expectExit(await project.node(['--import', 'llmh/register', 'a.test.js']), 0)
  assert.equal(upstream.requests.length, asked)
  assert.match(
    await reportOn(project),
    /^15 tests used llmh: 15 passed\. 29 calls replayed, which saved \$0\.00014 and/,
  )
  assert.match(await diff(), /^tools\[\*\]\.function\.strict: added false, in 30 tests\. 30 are amended/)
  assert.equal((await summarise(project.path(stale.id))).amended, 2)
  commit(project)
  assert.match(await diff(), /^No change[^]*30 cassettes hold replies that were given to other requests/)

  // The same answers again, with other ids and times, change nothing but the mark.
  expectExit(await project.node(['--import', 'llmh/register', 'a.test.js'], RECORD), 0)
  assert.match(await diff(), /^No change[^]*15 cassettes hold/)

  assert.match(
    await reportOn(project, [project.path('.llmh')]),
    /^30 tests used llmh, in 2 runs: 15 passed, 15 failed/,
  )
})

test('failed checks are reported with their answers, also to GitHub, and no note holds a credential', async (t) => {
  const checks = readFileSync(new URL('fixtures/shop/checks.js', import.meta.url), 'utf8')
  const { project } = await createShop(t, {
    'checks.test.js': checks,
    'llmh.config.json': '{ "scrub": "email" }',
  })
  const run = (env) => project.node([...REPORTER, 'checks.test.js'], { ...RECORD, ...env })
  assert.match(
    expectExit(await run(), 0).stdout,
    /llmh: 4 tests used llmh: 4 passed[^]*names a city \(checks.test.js\) passes: Contains 1/,
  )
  expectExit(await run({ LLMH_MODE: 'replay', WORSE: '1' }), 1)

  const github = {
    GITHUB_ACTIONS: 'true',
    GITHUB_STEP_SUMMARY: project.path('summary.md'),
    GITHUB_WORKSPACE: project.dir,
  }
  const { stdout } = expectExit(await project.cli(['report', '--all', '--out', 'run.json'], github), 0)
  for (const part of [
    /User message: added Ask \S+ for \[REDACTED\].*, in 1 test\n/,
    /--test-name-pattern='\^asks\$' checks.test.js/,
    /There is no cassette yet, in 1 test\n +asks in a child/,
    /greets \(checks.test.js\)\n +The value does not match its golden/,
    /Contains +75% +0.75 +100% +1\n +Against the baseline capitals: 1 regression/,
    /Case peru passes 1\/2\n.*"Lima" is missing\n +Answer: Ask /,
    /2 tests wait for review/,
    /^::error file=checks.test.js,line=16,title=names a city::Contains "Paris": "Paris" is missing$/m,
  ])
    assert.match(stdout, part)
  assert.deepEqual(new Set(stdout.match(/^\s*::\w+/gm)), new Set(['::error']))
  assert.match(project.read('summary.md'), /^### llmh: Test run\n[^]*Case `peru` passes 1\/2/)
  const {
    checks: [dataset],
  } = JSON.parse(project.read('run.json')).tests.find(({ title }) => title === 'knows capitals')
  assert.deepEqual(dataset.inputs.peru, { input: 'Peru, [REDACTED]', expected: 'Lima' })
  const written = [stdout, ...['summary.md', ...project.list('.llmh')].map(project.read)].join()
  assert.doesNotMatch(written, new RegExp(`${RECORD.OPENAI_API_KEY}|ida@example`))
})

test('a note of format 1 still reads, beside notes that are missing, damaged or newer', async () => {
  const project = createProject()
  const { output } = expectExit(await project.cli(['report']), 2)
  assert.match(output, /No test run has left notes here yet\. Run the tests/)
  assert.match(
    expectExit(await project.cli(['diff', '--out', 'a.txt']), 2).output,
    /--out must be a name that ends in/,
  )

  cpSync(join(repository, 'test/frozen/last-run-1'), project.path('shards/one'), { recursive: true })
  const [note] = project.list('shards').map(project.read)
  const damaged = [note.slice(0, 99), note.replace('"misses":[', '"misses":[7,0]},{"x":['), '{"version":2}']
  damaged.forEach((text, index) => project.write(`shards/two/${String(index).repeat(24)}.json`, text))
  const { tests, causes, problems } = await readLastRun(
    settingsOf(project),
    ['shards', 'typo'].map(project.path),
  )
  assert.deepEqual([tests.length, causes.length], [5, 2])
  const expected = [
    /is not JSON.*Run the tests again/,
    /not a note of a run/,
    /version 2.*Upgrade/,
    /typo is not a folder/,
  ]
  assert.equal(problems.length, expected.length)
  for (const [index, { message }] of problems.entries()) assert.match(message, expected[index])
})

test('a judge’s miss that follows from a swallowed one is no cause, and its verdict is never amended', async (t) => {
  const body = fixture('judges-miss-follows.js')
  const { project, upstream } = await createShop(t, { 'a.test.js': body, 'client.js': PLAIN_CLIENT })
  upstream.answer = ({ number }) => (number === 1 ? 'Lima.' : '{"reason": "It is.", "score": 1}')
  const run = async (code, env) =>
    expectExit(await project.node(['--import', 'llmh/register', 'a.test.js'], env), code)
  const PROMPT = 'Be kind.'
  await run(0, RECORD)
  await run(1, { PROMPT })
  assert.match(expectExit(await project.cli(['amend', '--accept']), 0).stdout, /^\[1\/1\][^]*Amended 1 call/)
  await run(0, { PROMPT })
  await run(1, { PROMPT, MORE: ' Or not.' })
  assert.match(expectExit(await project.cli(['amend', '--accept']), 1).stdout, /cannot keep a reply/)
})

test('more failures than GitHub shows give nine annotations and a count', async () => {
  const project = createProject({
    'a.test.js': `import { test } from 'node:test'
      for (let at = 0; at < process.env.TESTS; at++) test('case ' + at, (t) => t.snapshotLLM('No golden.'))`,
  })
  async function annotations(TESTS) {
    expectExit(await project.node(['--import', 'llmh/register', 'a.test.js'], { TESTS, CI: '1' }), 1)
    return (await project.cli(['report'], { GITHUB_ACTIONS: 'true' })).stdout.match(/^::error.*/gm)
  }
  const [ten, twelve] = [await annotations('10'), await annotations('12')]
  assert.deepEqual([ten.length, twelve.length], [10, 10])
  assert.match(ten[9], /title=case 9::/)
  assert.match(twelve[9], /::3 more tests failed/)
})
