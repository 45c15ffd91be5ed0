import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createFrameworkProject, createProject, expectExit } from '../support/project.ts'
import { createRunnerSuite, RUNNERS } from '../support/runners.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const child = (name) => readFileSync(new URL(`${name}.child.js`, import.meta.url), 'utf8')

/** Runs a project's tests with no key, against a port on which nothing listens. */
async function passOffline(t, create, files, count) {
  const upstream = await startUpstream(t)
  upstream.close()
  const project = create(files, { ...upstream.env, CLOSED_URL: upstream.url })
  assert.match(expectExit(await project.test(), 0).output, new RegExp(`pass ${count}\\n`))
  assert.deepEqual(project.list('cassettes'), [])
}

test('a scripted tool loop runs through each vendor’s SDK', (t) =>
  passOffline(t, createProject, { 'sdks.test.js': child('sdks') }, 42))

test('a scripted tool loop runs through the AI SDK, LangGraph and the Agents SDK', (t) =>
  passOffline(t, createFrameworkProject, { 'frameworks.test.js': child('frameworks') }, 45))

test('the scripted tests of the README and the manual pass with no key', (t) => {
  const files = {
    'agent.js': examplesOf('docs/tutorial.md')['agent.js'],
    'orders.test.js': examplesOf('docs/scripting.md')['orders.test.js'],
    'scripted.test.mjs': examplesOf('README.md')['scripted.test.mjs'],
  }
  return passOffline(t, createProject, files, 4)
})

test('scripts answer in every mode, under faults and beside a cassette, and are never stored', async (t) => {
  const upstream = await startUpstream(t, () => 'Live.')
  const project = createProject({ 'modes.test.js': child('modes') }, upstream.env)
  const stored = () => project.list('cassettes').map(project.read).join('')
  expectExit(await project.test(RECORD), 0)
  const recorded = stored()
  assert.equal(project.list('cassettes').length, 1)
  assert.match(recorded, /Live\./)
  assert.doesNotMatch(recorded, /Scripted|Aside/)
  for (const LLMH_MODE of ['replay', 'hybrid', 'passthrough'])
    expectExit(await project.test({ ...RECORD, LLMH_MODE }), 0)
  assert.equal(stored(), recorded)
  assert.deepEqual(
    upstream.requests.map(({ json }) => json.messages[0].content),
    ['Hi', 'Hi'],
  )
})

const BODY = fixture('body.js')

for (const runner of Object.keys(RUNNERS)) {
  test(`under ${runner}, a script belongs to its test`, async (t) => {
    const suite = await createRunnerSuite(t, runner, { 'a.test.js': BODY })
    const { tests } = await suite.run(1)
    for (const title of ['slow', 'quick', 'one', 'two', 'nested', 'under way', 'outside'])
      assert.equal(tests[title].status, 'passed', tests[title].errors)
    assert.match(tests.unused.errors, /1 queued reply unused\.\s+reply 2: { text: 'Unheard' }/)
    assert.match(tests['runs out'].errors, /cassette[^]*mockLLM answered 1 call and has no reply/i)
    assert.match(tests.throws.errors, /A wrong prompt/)
    assert.equal(suite.upstream.requests.length, 0)
  })
}
