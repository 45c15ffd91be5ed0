// A model upgrade from start to end, through the real SDK. Both models are scripts on loopback.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { examplesOf } from '../../support/docs.ts'
import { createProject, expectExit } from '../../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../../support/upstream.ts'
import { filesOf } from './support.ts'

const fixture = (name) => readFileSync(new URL(`fixtures/shop/${name}`, import.meta.url))
const TESTS = ['--import', 'llmh/register', 'agent.test.js']

function shopModels() {
  let askedForThird = 0
  return ({ url, json, number }, response) => {
    if (url.endsWith('/embeddings'))
      return sendJson(response, 200, {
        data: [{ embedding: [1, number / 1e6] }],
        usage: { prompt_tokens: 1 },
      })
    const isNew = json.model === 'gpt-4.1-mini'
    const [{ content: question }, , result] = json.messages
    const id = Number(/order (\d)/.exec(question)?.[1])
    if (question.startsWith('Grade')) return '{"reason": "It is.", "score": 1}'
    if (isNew && question === 'Hello') return 'Hi there'
    if (!id) return `${question}${isNew ? '!' : '.'}`
    if (result) return `Order ${id} is in ${JSON.parse(result.content).city}${isNew ? ' now' : ''}.`
    if (isNew && id === 3 && [1, 3].includes(askedForThird++ % 5)) return 'It is on its way.'
    return { toolCalls: [{ name: 'find_order', arguments: isNew && id === 2 ? { id: '#2' } : { id } }] }
  }
}

test('a model that breaks 2 of 10 tests, and one 40% of the time, is reported as just that', async (t) => {
  const upstream = await startUpstream(t, shopModels())
  const project = createProject(
    { 'agent.js': fixture('agent.js'), 'agent.test.js': fixture('agent.test.js') },
    { ...upstream.env, OPENAI_API_KEY: RECORD.OPENAI_API_KEY },
  )
  expectExit(await project.node(TESTS, RECORD), 0)
  const recorded = filesOf(project)
  upstream.requests.length = 0

  const page = examplesOf('docs/upgrade-a-model.md')
  const words = [...page['upgrade.sh'].split('\n')[1].split(' ').slice(2, -2), process.execPath, ...TESTS]
  // Either variable would have the tests write files.
  const { stdout } = expectExit(await project.cli(words, { LLMH_MODE: 'record', LLMH_UPDATE: '1' }), 1)
  const report = JSON.parse(project.read('.llmh/last-trial.json'))

  assert.deepEqual(
    report.tests
      .slice(0, 3)
      .map(({ title, verdict, passed, runs, failures }) => [
        `${title}: ${verdict} ${passed}/${runs}`,
        ...failures.map(
          ({ samples, divergence }) => `${samples.join()} at ${divergence.call}: ${divergence.kind}`,
        ),
      ]),
    [
      ['orders > tracks order 2: broken 0/5', '1,2,3,4,5 at 1: tool_arguments'],
      ['greets: broken 0/5', '1,2,3,4,5 at 1: text'],
      ['orders > tracks order 3: flaky 3/5', '2,4 at 1: tool_calls'],
    ],
  )
  assert.deepEqual(
    report.tests.slice(3).map(({ passed }) => passed),
    Array(7).fill(5),
  )
  const steady = (text) => text.replace(/[\d,.]+ m?s$/gm, '')
  for (const line of steady(page['report.txt']).split('\n'))
    assert.ok(line === '…' || steady(stdout).includes(line), `${line}\n${stdout}`)

  // The tools have not run again, since look-ups.txt is among the files.
  const { 'trial.md': markdown, ...files } = filesOf(project)
  assert.deepEqual(files, recorded)
  assert.match(
    markdown,
    /^\| FLAKY \| 3\/5 \| 60% \(23–88%\) \| `agent.test.js > orders > tracks order 3` \|$/m,
  )
  const askedOf = (model) => upstream.requests.filter(({ json }) => json.model === model)
  assert.deepEqual(
    askedOf('gpt-4o').map(({ json }) => json.messages[0].content.slice(0, 5)),
    Array(5).fill('Grade'),
  )
  assert.deepEqual(
    askedOf('text-embedding-3-small').map(({ json }) => json.input),
    Array(5).fill('Bye!'),
  )
})
