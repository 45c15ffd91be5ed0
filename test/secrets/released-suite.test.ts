import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { test } from 'node:test'
import { createFrameworkProject, expectExit } from '../support/project.ts'
import { startUpstream } from '../support/upstream.ts'

async function frozenSuite(t) {
  const upstream = await startUpstream(t)
  const project = createFrameworkProject({}, { ...upstream.env, LLMH_HOSTS: new URL(upstream.url).host })
  cpSync(new URL('../frozen/suite-0.1', import.meta.url), project.dir, { recursive: true })
  const stored = () =>
    ['cassettes', 'golden']
      .flatMap((folder) => project.list(folder))
      .map((path) => [path, project.read(path)])
  const before = stored()
  const replay = async (file, env, code = 0) => {
    const { output } = expectExit(
      await project.node(['--test-reporter=spec', '--import', 'llmh/register', file], env),
      code,
    )
    assert.equal(upstream.connections, 0)
    assert.deepEqual(stored(), before)
    return output
  }
  return { project, replay, recordedWith: JSON.parse(project.read('recorded-with.json')) }
}

test('a suite that 0.1.0 recorded replays untouched, with its credentials, others or none', async (t) => {
  const { replay, recordedWith } = await frozenSuite(t)
  const others = JSON.parse(JSON.stringify(recordedWith).replaceAll('0001', '0009'))
  for (const env of [recordedWith, others, {}])
    assert.match(await replay('calls.suite.js', env), /ℹ pass 11\n/)
})

test('an agent’s run that 0.1.0 recorded with its trace upload replays untouched', async (t) => {
  const { replay } = await frozenSuite(t)
  const output = await replay('agent.suite.js', {})
  assert.match(output, /ℹ pass 1\n/)
  assert.doesNotMatch(output, /did not make/)
})

test('what 0.1.0 stored in clear is found by check, and not quoted by a miss', async (t) => {
  const { project, replay, recordedWith } = await frozenSuite(t)
  const { stdout } = expectExit(await project.cli(['check', '--json']), 1)
  const found = JSON.parse(stdout).problems.map(
    ({ kind, path }) => `${kind} ${path.replace(/\/.*\/|_.*/g, ' ').trim()}`,
  )
  assert.deepEqual(found, [
    'secret cassettes in-clear-a-database',
    'secret cassettes in-clear-a-hosted-tool',
    'secret golden in-clear-a-hosted-tool',
  ])
  project.edit('calls.suite.js', 'https://mcp.example/sse', 'https://mcp.example/other')
  const output = await replay('calls.suite.js', { ...recordedWith, MCP_LOGIN: 'made-up-mcp-login-0009' }, 1)
  assert.match(output, /ℹ fail 1\n[^]*The request has changed[^]*other/)
  assert.doesNotMatch(stdout + output, /made-up|login-000/)
})
