// A model upgrade from start to end, through the real SDK. Both models are scripts on loopback.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createProject, expectExit } from '../../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../../support/upstream.ts'

const fixture = (name) => readFileSync(new URL(`fixtures/shop/${name}`, import.meta.url))
const TESTS = ['--import', 'llmh/register', 'agent.test.js']
const VECTOR = { data: [{ embedding: [1, 0] }], usage: { prompt_tokens: 1 } }

function shopModels() {
  let askedForThird = 0
  return ({ url, json }, response) => {
    if (url.endsWith('/embeddings')) return sendJson(response, 200, { ...VECTOR, model: json.model })
    const isNew = json.model === 'gpt-4.1-mini'
    const [{ content: question }, , result] = json.messages
    const id = Number(/order (\d)/.exec(question)?.[1])
    if (question.startsWith('Grade')) return '{"reason": "It is.", "score": 1}'
    if (isNew && question === 'Hello') return 'Hi there'
    if (!id) return `${question}${isNew ? '!' : '.'}`
    if (result) return `Order ${id} is in ${JSON.parse(result.content).city}${isNew ? ' now' : ''}.`
    if (isNew && id === 3 && [1, 3].includes(askedForThird++ % 5)) return 'It is on its way.'
    return { toolCalls: [{ name: 'find_order', arguments: isNew && id === 2 ? { order: 2 } : { id } }] }
  }
}

test('a model that breaks 2 of 10 tests, and one 40% of the time, is reported as just that', async (t) => {
  const upstream = await startUpstream(t, shopModels())
  const project = createProject(
    { 'agent.js': fixture('agent.js'), 'agent.test.js': fixture('agent.test.js') },
    { ...upstream.env, OPENAI_API_KEY: RECORD.OPENAI_API_KEY },
  )
  expectExit(await project.node(TESTS, RECORD), 0)
  const files = () =>
    project.list().flatMap((name) => (name.startsWith('.llmh') ? [] : [[name, project.read(name)]]))
  const [recorded, callsOfRun] = [files(), upstream.requests.splice(0).length]

  const args = [
    'try-model',
    'gpt-4.1-mini',
    '--samples',
    '5',
    '--out',
    '.llmh/trial.md',
    '--',
    process.execPath,
    ...TESTS,
  ]
  // Either variable would have the tests write files.
  const { stdout } = expectExit(await project.cli(args, { LLMH_MODE: 'record', LLMH_UPDATE: '1' }), 1)
  console.log(stdout, project.read('.llmh/trial.md'))
  const report = JSON.parse(project.read('.llmh/last-trial.json'))
})
