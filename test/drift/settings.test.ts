import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runCorpus, tryModel } from '../../src/index.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'

const fixture = fixturesOf(import.meta)

test('runCorpus follows the config, and shares its database with the commands', async () => {
  const project = createProject({
    'llmh.config.json': '{ "scrub": "email" }',
    'model.js': `export const getCaller = () => async () => 'Write to private@example.com'`,
    'deep/run.js': fixture('run-corpus-follows-deep-run.js'),
  })
  assert.equal(expectExit(await project.node(['deep/run.js']), 0).stdout, 'false\n')
  assert.match(expectExit(await project.cli(['inspect', 'a']), 0).stdout, /Write to \[REDACTED\]/)
})

test('a misspelt option stops a run before it pays for anything', async () => {
  const caller = async () => assert.fail('no call may be made')
  await assert.rejects(runCorpus({ version: 'a', caller, sample: 1 }), /Did you mean "samples"/)
  await assert.rejects(tryModel({ modell: 'large' }), /Did you mean "model"/)
})
