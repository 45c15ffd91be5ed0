import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { createProject, expectExit, link, repository } from '../support/project.ts'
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
