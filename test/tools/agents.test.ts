import assert from 'node:assert/strict'
import { randomInt } from 'node:crypto'
import { test } from 'node:test'
import { createFrameworkProject } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { fixtures, hostOf, runFile, startShop } from './support.ts'

/** Calls all three tools at once, and then repeats the numbers in their results. */
function scriptedModel({ json: { messages } }) {
  const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.stringify(content))
  if (results.length > 0) return results.join().match(/\d+/g).sort().join(' ')
  return { toolCalls: ['weather', 'ship', 'stock'].map((name) => ({ name, arguments: { item: 'teapot' } })) }
}

test('agents of three frameworks are recorded once, and replay 20 times with every server stopped', async (t) => {
  const model = await startUpstream(t, scriptedModel)
  const weather = await startUpstream(t, (_, response) => sendJson(response, 200, { rain: randomInt(1e9) }))
  const project = createFrameworkProject(
    {
      ...fixtures('agents.test.js', 'shop-server.js', 'shop-stdio.js'),
      'llmh.config.js': `const { SHOP, WEATHER } = process.env
        export default { services: { shop: SHOP, weather: WEATHER }, failOnUnused: true }`,
    },
    { ...model.env, LANGSMITH_TRACING: 'false', LANGSMITH_ENDPOINT: model.url },
  )
  const shop = await startShop(t, project)
  const env = { SHOP: shop.host, WEATHER: hostOf(weather) }
  const answersIn = (output) => output.match(/^[a-z-]+: \d+ \d+ \d+$/gm)
  const key = 'dummy0weather0key0001'

  const recorded = answersIn(
    await runFile(project, 'agents.test.js', 0, { ...env, ...RECORD, WEATHER_KEY: key }),
  )
  assert.equal(recorded.length, 3)
  assert.ok(!project.list('cassettes').some((path) => project.read(path).includes(key)))
  for (const server of [model, weather, shop]) server.close()

  const output = await runFile(project, 'agents.test.js', 0, { ...env, ROUNDS: '20' })
  assert.deepEqual(
    answersIn(output),
    recorded.flatMap((answer) => Array(20).fill(answer)),
  )
  assert.equal(
    project.read('effects.log'),
    'server started\nai-sdk shipped\nagents-sdk shipped\nlanggraph shipped\n',
  )
})
