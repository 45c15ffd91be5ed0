// How a process ends, and which tests it reports, differs by Node.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProject, expectExit, nodeMajor } from '../support/project.ts'

const FILE = `
import { test } from 'node:test'
const { STOP } = process.env
test('parent', async (t) => {
  if (STOP) throw new Error('early')
  await t.test('child', (t) => t.snapshotLLM('a'))
})
if (STOP === 'throw') throw new Error('while loading')
if (STOP === 'exit') process.exit(0)
if (STOP !== 'drop') test('last', (t) => t.snapshotLLM('b'))
`

test('a file that stops while it loads makes none of its later tests unused', async () => {
  const project = createProject({ 'a.test.js': FILE })
  const run = (env, ...flags) => project.node([...flags, '--import', 'llmh/register', 'a.test.js'], env)
  const unused = async () =>
    JSON.parse((await project.cli(['prune', '--json'])).stdout).unused.map(({ path }) => path)
  expectExit(await run({ LLMH_UPDATE: '1' }), 0)
  await run({ STOP: 'throw' })
  await run({ STOP: 'exit' })
  if (nodeMajor >= 22) await run({ STOP: 'throw' }, '--test', '--experimental-test-isolation=none')
  assert.deepEqual(await unused(), [])
  await run({ STOP: 'drop' }, '--test')
  assert.deepEqual(await unused(), ['golden/a.test.js.d/last.json'])
})
