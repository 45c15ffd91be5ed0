// The agents are here too, so that one process loads the MCP server for both.
import assert from 'node:assert/strict'
import { randomInt } from 'node:crypto'
import { test } from 'node:test'
import { createFrameworkProject } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { fixtures, hostOf, runFile, startShop } from './support.ts'

const stockIn = (output) => output.match(/^(?:stdio|http): \d+ of \w+/gm)

test('MCP, through the real SDK', async (t) => {
  const upstream = await startUpstream(t)
  const project = createFrameworkProject(
    {
      ...fixtures('mcp.test.js', 'shop-server.js', 'shop-stdio.js'),
      'llmh.config.js': 'export default { services: { shop: process.env.SHOP }, failOnUnused: true }',
    },
    upstream.env,
  )
  const shop = await startShop(t, project)
  const run = (code, env) => runFile(project, 'mcp.test.js', code, { SHOP: shop.host, ...env })
  const starts = () => project.read('effects.log').split('\n').length - 1
  const stored = () => project.list('cassettes').map(project.read).join('\n')
  const recorded = await run(0, RECORD)

  await t.test('a client that is closed in t.after keeps no recording waiting', () => {
    assert.doesNotMatch(recorded, /waits up to/)
    assert.match(project.read('cassettes/host.yaml'), /tools\/call/)
    project.remove('cassettes/host.yaml')
  })

  await t.test('errors, progress, notifications and requests of the server replay without it', async () => {
    const { connections } = shop
    const output = await run(0)
    assert.equal(stockIn(output).length, 2)
    assert.deepEqual(stockIn(output), stockIn(recorded))
    assert.doesNotMatch(output + recorded, /llmh:/)
    assert.deepEqual([starts(), shop.connections, upstream.requests.length], [1, connections, 1])
    assert.match(stored(), /within: local/)
    for (const id of [...shop.sessions.keys(), shop.host]) assert.ok(!stored().includes(id), id)
  })

  await t.test('frozen tools answer more pings, and no new call or other reply', async () => {
    const { connections } = shop
    const env = { LLMH_MODE: 'passthrough', LLMH_TOOLS: 'replay', PINGS: '3' }
    const output = await run(1, { ...env, ITEMS: 'teapot,cup', REPLY: 'It is square.' })
    // The pings have shifted every id.
    assert.deepEqual(stockIn(output), stockIn(recorded))
    assert.match(output, /fail 4\n/)
    assert.match(output, /Called +stock \{"item":"cup"\}\n +Nearest +stock \{"item":"teapot"\}, line \d+/)
    assert.match(output, /It is \[-round-\]\{\+square\+\}/)
    assert.deepEqual([starts(), shop.connections], [1, connections])
  })

  await t.test('hybrid opens a real session for a new call, and keeps the others', async () => {
    const output = await run(0, { LLMH_TOOLS: 'hybrid', ITEMS: 'teapot,cup' })
    assert.deepEqual(
      stockIn(output).filter((line) => line.endsWith('teapot')),
      stockIn(recorded),
    )
    assert.equal(starts(), 2)
    for (const line of stockIn(output)) assert.ok(stored().includes(line.replace(/.*: /, '')), line)
    assert.match(stored(), /within: local/)
  })
})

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

test('a stdio server of the Agents SDK is not started in replay, nor when a miss’s command records again', async (t) => {
  const model = await startUpstream(t, (request) => {
    const said = scriptedModel(request)
    return said.toolCalls ? { toolCalls: said.toolCalls.slice(2) } : said
  })
  const files = fixtures('agents-stdio.test.js', 'shop-server.js', 'shop-stdio.js')
  const project = createFrameworkProject(files, model.env)
  const run = (code, env = {}) => runFile(project, 'agents-stdio.test.js', code, env)
  const stock = async (env) => /Stock: \d+/.exec(await run(0, env))[0]
  const recorded = await stock(RECORD)
  project.remove('effects.log')
  assert.equal(await stock({}), recorded)
  const [, LLMH_MODE] = / {2}LLMH_MODE=(\w+) node/.exec(await run(1, { PROMPT: 'Be kind.' }))
  assert.equal(await stock({ ...RECORD, LLMH_MODE, PROMPT: 'Be kind.' }), recorded)
  assert.equal(project.exists('effects.log'), false)
})
