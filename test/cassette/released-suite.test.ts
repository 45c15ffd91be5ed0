import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { createProject, expectExit, link, repository } from '../support/project.ts'
import { LATER } from '../support/suite.ts'
import { startUpstream } from '../support/upstream.ts'

test('a suite that 0.2.0 recorded replays, with its tools, its golden and its judges', async (t) => {
  const [provider, depot] = [await startUpstream(t), await startUpstream(t)]
  const project = createProject({}, { ...provider.env, DEPOT_URL: depot.url, CI: '1' })
  cpSync(new URL('../frozen/suite-0.2', import.meta.url), project.dir, { recursive: true })
  // The next major of this SDK sends another request.
  link(join(repository, 'test/node_modules/openai'), project.path('node_modules/openai'))
  const args = ['--test-reporter=spec', '--import', 'llmh/register', 'agent.suite.js']
  assert.match(expectExit(await project.node(args), 0).output, /pass 2\n/)
  assert.equal(provider.connections + depot.connections, 0)
})

test('a suite that 0.3.0 recorded replays on a later day, its samples hold, and its decision is undone', async (t) => {
  const [provider, depot] = [await startUpstream(t), await startUpstream(t)]
  const project = createProject({ 'later.cjs': LATER }, { ...provider.env, DEPOT_URL: depot.url })
  cpSync(new URL('../frozen/suite-0.3', import.meta.url), project.dir, { recursive: true })
  const args = [
    '--test-reporter=spec',
    '--require',
    './later.cjs',
    '--import',
    'llmh/register',
    'shop.suite.js',
  ]
  assert.match(expectExit(await project.node(args, { CI: '1' }), 0).output, /pass 5\n/)
  assert.equal(provider.connections + depot.connections, 0)
  const { cassettes } = JSON.parse(expectExit(await project.cli(['list', '--json', 'week']), 0).stdout)
  assert.equal(cassettes[0].samples, 2)

  cpSync(project.path('decisions'), project.path('.llmh/decisions'), { recursive: true })
  expectExit(await project.cli(['review', '--undo']), 0)
  project.remove('.llmh')
  assert.match(expectExit(await project.cli(['review', '--accept']), 0).stdout, /1 test: 1 accepted/)
  expectExit(await project.node(args, { CI: '1', MOTTO: 'Slowly, say the motto.' }), 0)
})
