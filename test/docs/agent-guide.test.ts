// The model and the weather service are scripts on loopback.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { createFrameworkProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'

const TURNS = [
  { toolCalls: [{ name: 'weather', arguments: { city: 'Leeds' } }] },
  { toolCalls: [{ name: 'ship', arguments: { order: 7 } }] },
  'Order 7 is on its way.',
]

test('the agent of the guide records, replays with no key, and records again with frozen tools', async (t) => {
  const model = await startUpstream(t, ({ json }) => TURNS[(json.messages.length - 1) / 2])
  const weather = await startUpstream(t, (_, response) => sendJson(response, 200, { rain: false }))
  const files = Object.entries(examplesOf('docs/tools.md')).map(([name, text]) => [
    name,
    text.replace('https://', 'http://').replace('api.weather.example', new URL(weather.url).host),
  ])
  const project = createFrameworkProject(Object.fromEntries(files), model.env)
  const run = async (env) =>
    expectExit(await project.node(['--import', 'llmh/register', 'agent.test.js'], env), 0)

  await run({ ...RECORD, WEATHER_KEY: 'dummy-weather-key-0001' })
  assert.doesNotMatch(project.read(project.list('cassettes')[0]), /dummy-weather/)
  await run({})
  await run({ ...RECORD, LLMH_TOOLS: 'replay' })
  assert.deepEqual(
    [model.requests.length, weather.requests.length, project.read('shipped.txt')],
    [6, 1, '7\n'],
  )
})
