// The examples of docs/runners.md. Vitest's major, and the way Node loads modules for Jest, differ by Node.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const examples = examplesOf('docs/runners.md')
const only = (...names) => Object.fromEntries(names.map((name) => [name, examples[name]]))

test('Vitest records the example', async (t) => {
  const project = createProject(only('vitest.config.js', 'greeting.test.js'), (await startUpstream(t)).env)
  const { output } = expectExit(await project.node(['../node_modules/vitest/vitest.mjs', 'run'], RECORD), 0)
  assert.match(project.read('cassettes/greeting.test.js.d/greets.yaml'), /Answer 1/)
  assert.match(project.read('golden/greeting.test.js.d/greets.json'), /Answer 1/)
  assert.doesNotMatch(output, /Warning/)
})

test('Jest records the example', async (t) => {
  const files = { 'package.json': '{}', ...only('jest.config.js', 'farewell.test.js') }
  const project = createProject(files, (await startUpstream(t)).env)
  const args = ['../node_modules/jest/bin/jest.js', '--cacheDirectory=../jest-cache', '--transform={}']
  const { output } = expectExit(await project.node(args, RECORD), 0)
  assert.match(project.read('cassettes/farewell.test.js.d/says-goodbye.yaml'), /Answer 1/)
  assert.match(project.read('golden/farewell.test.js.d/says-goodbye.json'), /Answer 1/)
  assert.doesNotMatch(output, /Warning/)
})
