import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProject, expectExit } from '../support/project.ts'

test('two runs at once share one SQLite file, and compare into a PNG', async () => {
  const project = createProject({ 'model.ts': 'export const getCaller = () => (prompt: string) => prompt' })
  const run = (tag) => project.cli(['run', '--version', tag, '--module', 'model.ts', '--quick'])
  for (const result of await Promise.all([run('a'), run('b')])) {
    assert.match(expectExit(result, 0).stdout, /has 30 of 30 answers/)
    assert.doesNotMatch(result.stderr, /warning/i)
  }
  assert.match(
    expectExit(await project.cli(['compare', 'a', 'b', '--out', 'chart.png']), 0).stdout,
    /Unconfirmed: too few samples in 5 of 5/,
  )
  assert.deepEqual(project.list('.llmh'), ['.llmh/.gitignore', '.llmh/results.db'])
  assert.ok(project.read('.llmh/results.db').startsWith('SQLite format 3\0'))
  assert.equal(project.read('chart.png').slice(1, 4), 'PNG')
})
