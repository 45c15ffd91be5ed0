import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createFrameworkProject } from '../support/project.ts'
import { RECORD } from '../support/upstream.ts'
import { fixtures, runFile } from './support.ts'

test('a stdio server that a framework starts by itself is recorded by its command, with the test that asks it', async () => {
  const project = createFrameworkProject(
    {
      ...fixtures('shop-server.js', 'shop-stdio.js', 'mcp-commands.test.js'),
      'llmh.config.js': `export default { mcpCommands: { shop: 'shop-stdio.js' } }`,
    },
    { LANGSMITH_TRACING: 'false' },
  )
  const run = (code, env, flags?) => runFile(project, 'mcp-commands.test.js', code, env, flags)
  const got = (output) => output.match(/^got .*/gm)
  const recorded = got(await run(0, RECORD))
  assert.equal(project.list('cassettes').length, 3)
  project.remove('effects.log')
  assert.deepEqual(got(await run(0, {})), recorded)
  assert.deepEqual(got(await run(0, {}, ['--test-name-pattern=second'])), recorded.slice(1))
  assert.match(await run(1, { ID: '9' }), /✖ first[^]*has changed[^]*✔ second/)
  assert.equal(project.exists('effects.log'), false)
  assert.match(await run(1, { TWICE: '1' }), /"shop" in mcpCommands fits two servers/)
  assert.match(await run(1, { ...RECORD, COMMAND: 'no-such-program' }), /ENOENT/)
})
