import assert from 'node:assert/strict'
import { test } from 'node:test'
import { recordTool } from '../../src/tools/functions/record-tool.ts'
import { recordMcp } from '../../src/tools/mcp/record-mcp.ts'
import { toolRuns } from '../../src/tools/tool-runs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { PLAIN_CLIENT } from '../support/runners.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'
import { fixtures, runFile } from './support.ts'

const AGENT = 'cassettes/functions.test.js.d/agent.yaml'
const drawnIn = (output) => output.match(/^(?:order \d+|child): [\d.]+/gm)

test('recordTool', async (t) => {
  const upstream = await startUpstream(t)
  const project = createProject(
    {
      ...fixtures('functions.test.js', 'unstorable.test.js'),
      'client.js': PLAIN_CLIENT,
      'llmh.config.js': `export default { scrub: 'email' }`,
    },
    upstream.env,
  )
  const run = (code, env, flags) => runFile(project, 'functions.test.js', code, env, flags)
  const agent = (code, env) => run(code, env, ['--test-name-pattern=^agent$'])
  const cli = async (code, ...args) => expectExit(await project.cli(args), code).output
  const stored = () => project.list('cassettes').map(project.read).join('\n')
  /** The tools that ran and the number of live LLM calls during `work`. */
  async function liveIn(work) {
    project.write('effects.log', '')
    const { length } = upstream.requests
    await work()
    return [project.read('effects.log').split('\n').slice(0, -1), upstream.requests.length - length]
  }
  const recorded = await run(0, RECORD)

  await t.test('a replay runs no tool, and leaves no call unused', async () => {
    const live = await liveIn(async () => {
      const output = await run(0)
      assert.equal(drawnIn(output).length, 2)
      assert.deepEqual(drawnIn(output), drawnIn(recorded))
      assert.doesNotMatch(output + recorded, /llmh:/)
    })
    assert.deepEqual(live, [[], 0])
    assert.match(project.read(AGENT), /url: tool:\/\/find_order\n[^]*chat\/completions/)
    assert.doesNotMatch(stored(), /ann@example/)
  })

  await t.test('hybrid keeps what a replayed tool once asked a model', async () => {
    const before = stored()
    assert.deepEqual(await liveIn(() => run(0, { ...RECORD, LLMH_MODE: 'hybrid' })), [[], 0])
    assert.equal(stored(), before)
  })

  await t.test('other arguments are a miss, even if it is swallowed', async () => {
    const output = await agent(1, { ORDERS: '8' })
    assert.match(
      output,
      /The call to a tool has changed[^]*call 1: find_order \{"id":8\}[^]*\[-7-\]\{\+8\+\}/,
    )
  })

  await t.test('frozen tools answer a live model, and a new call diverges', async () => {
    const frozen = { ...RECORD, LLMH_TOOLS: 'replay' }
    assert.deepEqual(await liveIn(() => agent(0, frozen)), [[], 1])
    const live = await liveIn(async () => {
      const output = await agent(1, { ...frozen, LLMH_MODE: 'passthrough', ORDERS: '7,7,8' })
      assert.match(
        output,
        /diverged from its recording at the tool find_order: the recordings of this call are used up/,
      )
      assert.match(output, /Called +find_order \{"id":8\}\n +Nearest +find_order \{"id":7\}, line \d+/)
      assert.match(output, /LLMH_TOOLS=hybrid[^]*LLMH_DIVERGED/)
    })
    assert.deepEqual(live, [[], 3])
  })

  await t.test('tools that pass through run, and leave their recordings alone', async () => {
    const before = stored()
    const env = { LLMH_MODE: 'hybrid', LLMH_TOOLS: 'passthrough' }
    assert.deepEqual(await liveIn(() => run(0, env, ['--test-name-pattern=^values$'])), [
      ['echo/ü 1', 'nothing'],
      0,
    ])
    assert.equal(stored(), before)
  })

  await t.test('a failed run leaves its tools pending, for review and for reuse', async () => {
    const env = { ...RECORD, LLMH_MODE: 'hybrid', ORDERS: '7,8' }
    assert.deepEqual(await liveIn(() => agent(1, { ...env, FAIL: '1' })), [['find_order'], 1])
    assert.match(await cli(1, 'review'), /Call 3 \(new\): the tool find_order\n[^]*"id":8[^]*parcel/)
    assert.deepEqual(await liveIn(() => agent(0, env)), [[], 0])
  })

  await t.test('prune drops an unused run and no call of a used one; list prices no tool', async () => {
    assert.match(await run(0), /did not make 2 calls of the 4/)
    await cli(0, 'prune', '--delete')
    assert.doesNotMatch(project.read(AGENT), /id: 8/)
    assert.match(stored(), /within: summarise/)
    const { cassettes } = JSON.parse(await cli(0, 'list', '--json', 'agent', 'values'))
    assert.deepEqual(
      cassettes.map(({ calls, unpriced }) => [calls, unpriced]),
      [
        [2, 1],
        [2, 0],
      ],
    )
  })

  await t.test('what cannot be stored fails its test, by tool and path', async () => {
    const output = await runFile(project, 'unstorable.test.js', 1, RECORD)
    assert.match(output, /fail 3\n/)
    assert.match(output, /"download" cannot be recorded: result\.body is a stream/)
    assert.match(output, /"query" cannot be recorded: result\.rows\[0\]\.table is a cycle/)
    assert.match(output, /"pay" cannot be recorded: input\.price is an instance of Money/)
    assert.deepEqual(project.list('cassettes/unstorable.test.js.d'), [])
  })
})

test('outside a test, both wrappers only call through', async () => {
  const owner = {
    own: new AbortController(),
    get: recordTool('get', function () {
      return this.own
    }),
  }
  assert.equal(await owner.get(), owner.own)
  assert.throws(toolRuns, { code: 'LLMH_NOT_ACTIVE' })

  const sent = []
  const real = {
    pid: 7,
    start: async () => void sent.push('start'),
    close: async () => real.onclose(),
    send: async ({ id }) => real.onmessage({ jsonrpc: '2.0', id, result: {} }),
  }
  const transport = recordMcp('real', real)
  transport.onmessage = ({ id }) => sent.push(id)
  transport.onclose = () => sent.push('closed')
  await transport.start()
  await transport.send({ jsonrpc: '2.0', id: 4, method: 'ping' })
  await transport.close()
  assert.deepEqual([transport.pid, sent], [7, ['start', 4, 'closed']])
})

test('wrong arguments are refused at once', () => {
  const run = () => {}
  for (const args of [
    [run],
    [' ', run],
    ['a'],
    ['a', run, { key: 'id' }],
    ['a', run, { keys: run }],
    ['a', run, run],
  ])
    assert.throws(() => recordTool(...args), { code: 'LLMH_BAD_ARGUMENT' })
  assert.throws(() => recordMcp('a', { connect: run }), { code: 'LLMH_BAD_ARGUMENT' })
})
