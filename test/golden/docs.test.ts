import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readGolden } from '../../src/golden/golden-file.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

test('the examples of the snapshots page do what it says', async (t) => {
  const upstream = await startUpstream(
    t,
    ({ number }) => `We ${number === 1 ? 'can' : 'cannot'} refund order 7 to your card this week.`,
  )
  const project = createProject(examplesOf('docs/snapshots.md'), upstream.env)
  const record = () =>
    project.node(['--test-reporter=spec', '--import', 'llmh/register', 'support.test.js'], RECORD)
  expectExit(await record(), 0)
  const { output } = expectExit(await record(), 1)
  for (const line of project.read('mismatch.txt').split('\n'))
    assert.ok(output.includes(line), `${line}\n${output}`)

  const { stdout } = expectExit(await project.node(['check.js']), 0)
  assert.match(stdout, /^false the meaning changed \(number\): "\$40" became "\$45"[^]*passed: true/)
  assert.equal(
    readGolden(project.path('golden/example.json')).value,
    'Hello Ann,\nYour refund is on its way.',
  )
})
