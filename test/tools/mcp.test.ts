import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createFrameworkProject } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'
import { fixtures, runFile, startShop } from './support.ts'

const stockIn = (output) => output.match(/^(?:stdio|http): \d+ of \w+/gm)

test('MCP, through the real SDK', async (t) => {
  const upstream = await startUpstream(t)
  const project = createFrameworkProject(
    {
      ...fixtures('mcp.test.js', 'closed-after.test.js', 'shop-server.js', 'shop-stdio.js'),
      'llmh.config.js': 'export default { services: { shop: process.env.SHOP }, failOnUnused: true }',
    },
    upstream.env,
  )
  const shop = await startShop(t, project)
  const run = (code, env, file = 'mcp.test.js') => runFile(project, file, code, { SHOP: shop.host, ...env })
  const starts = () => project.read('effects.log').split('\n').length - 1
  const stored = () => project.list('cassettes').map(project.read).join('\n')
  const recorded = await run(0, RECORD)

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

  await t.test('a client that is closed in t.after keeps no recording waiting', async () => {
    const output = await run(0, RECORD, 'closed-after.test.js')
    assert.doesNotMatch(output, /waits up to/)
    assert.match(project.read('cassettes/host.yaml'), /tools\/call/)
  })
})
