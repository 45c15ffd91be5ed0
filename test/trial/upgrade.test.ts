// A model upgrade from start to end, through the real SDK. Both models are scripts on loopback.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { filesOf, verdictsOf } from './support.ts'

const fixture = (name) => readFileSync(new URL(`fixtures/shop/${name}`, import.meta.url))
const TESTS = ['--import', 'llmh/register', 'agent.test.js']

function shopModels() {
  let askedForThird = -1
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
    // Both models skip this look-up at times, though not for the recording.
    if (id === 3 && [0, 1, 5].includes(askedForThird++)) return 'It is on its way.'
    return { toolCalls: [{ name: 'find_order', arguments: isNew && id === 2 ? { id: '#2' } : { id } }] }
  }
}

test('a model that breaks 2 of 10 tests is blamed for those, and not for one that is flaky', async (t) => {
  const upstream = await startUpstream(t, shopModels())
  const project = createProject(
    { 'agent.js': fixture('agent.js'), 'agent.test.js': fixture('agent.test.js') },
    { ...upstream.env, OPENAI_API_KEY: RECORD.OPENAI_API_KEY },
  )
  expectExit(await project.node(TESTS, RECORD), 0)
  const recorded = filesOf(project)
  upstream.requests.length = 0

  const page = examplesOf('docs/did-it-get-worse.md')
  const words = [...page['upgrade.sh'].split('\n')[1].split(' ').slice(2, -2), process.execPath, ...TESTS]
  // Either variable would have the tests write files.
  const { stdout } = expectExit(await project.cli(words, { LLMH_MODE: 'record', LLMH_UPDATE: '1' }), 1)
  const report = JSON.parse(project.read('.llmh/last-trial.json'))

  assert.deepEqual(
    report.tests
      .slice(0, 3)
      .map(({ title, verdict, failures }) => `${title}: ${verdict}, ${failures[0].changes[0].kind}`),
    [
      'orders > tracks order 2: broken, other-arguments',
      'greets: broken, other-answer',
      'orders > tracks order 3: flaky, other-tools',
    ],
  )
  assert.deepEqual(
    verdictsOf(report)
      .slice(3)
      .map((each) => each.slice(-10)),
    Array(7).fill('passed 1/1'),
  )
  const steady = (text) => text.replace(/[\d,.]+ m?s$/gm, '')
  for (const line of steady(page['trial.txt']).split('\n'))
    assert.ok(line === '…' || steady(stdout).includes(line), `${line}\n${stdout}`)

  // The tools have not run again, since look-ups.txt is among the files.
  const { 'trial.md': markdown, ...files } = filesOf(project)
  assert.deepEqual(files, recorded)
  assert.match(markdown, /\| BROKEN \| 0\/5 \| 0% \(0–43%\) \| 5\/5 live \| `agent.test.js > greets` \|$/m)
  const askedOf = (model) => upstream.requests.filter(({ json }) => json.model === model)
  assert.deepEqual(
    new Set(
      askedOf('gpt-4o').map(({ json }) => json.messages[0].content.slice(0, 16).replace(/^(Grade).*/s, '$1')),
    ),
    new Set(['Grade', 'Hello', 'Where is order 2', 'Where is order 3']),
  )
  assert.deepEqual(
    askedOf('text-embedding-3-small').map(({ json }) => json.input),
    ['Bye!'],
  )
})
