import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { decidePending } from '../../src/project/review/decide.ts'
import { pendingTests } from '../../src/project/review/review.ts'
import { afterKill, answersIn, beginTest, settingsIn, temporaryRoot } from '../support/scopes.ts'

/** Test files `a`, `b` and `c`, which all use the cassette `common`. */
function project(t) {
  const root = temporaryRoot(t)
  const path = join(root, 'cassettes/common.yaml')
  for (const file of 'abc') writeFileSync(join(root, `${file}.test.js`), '')
  /** `calls` maps each prompt to the answer that it gets if it goes live. */
  async function begin(file, mode, calls, facts = {}) {
    const usedBy = `${file}.test.js.d/one`
    const begun = await beginTest(settingsIn(root, mode), { name: 'common', usedBy, ...facts })
    const got = []
    for (const [prompt, text] of Object.entries(calls)) got.push(await begun.ask(prompt, text))
    return { ...begun, got }
  }
  async function use(...given) {
    const begun = await begin(...given)
    assert.deepEqual(begun.end(), { failures: [], warnings: [] })
    return begun
  }
  const stored = () => [answersIn(path)?.join(), answersIn(`${path}.new`)?.join()]
  const accept = () => decidePending(settingsIn(root), pendingTests(settingsIn(root)), 'accept')
  return { root, path, begin, use, stored, accept }
}

for (const mode of ['record', 'hybrid']) {
  test(`in ${mode}, each test file replaces its own calls, in turn or at once`, async (t) => {
    const { begin, use, stored } = project(t)
    await use('b', mode, { b1: 'B1' })
    await use('a', mode, { a1: 'A1' })
    assert.deepEqual(stored(), ['A1,B1', undefined])
    const both = [await begin('a', mode, { a2: 'A2' }), await begin('b', mode, { b2: 'B2' })]
    assert.deepEqual(stored(), ['A1,B1', undefined])
    for (const { end } of both) assert.deepEqual(end(), { failures: [], warnings: [] })
    assert.deepEqual(stored(), ['A2,B2', undefined])
    assert.deepEqual((await use('b', 'replay', { b2: 'live' })).got, ['B2'])
  })
}

test('two files that are killed while they record each leave their calls pending, beside the other’s', async (t) => {
  const { root, begin, use, stored } = project(t)
  await use('b', 'record', { b1: 'B1' })
  await begin('a', 'record', { a2: 'A2' })
  await begin('b', 'record', { b2: 'B2' })
  afterKill(root)
  assert.deepEqual(stored(), ['B1', 'A2,B2'])
})

test('each file replays its own answer to a request that both make, and only once', async (t) => {
  const { use, begin } = project(t)
  await use('a', 'record', { same: 'A' })
  await use('b', 'record', { same: 'B' })
  const { got, ask } = await begin('b', 'replay', { same: 'live' })
  assert.deepEqual(got, ['B'])
  assert.match(await ask('same'), /^llmh: /)
})

test('a call that hybrid replayed from another file outlives that file’s next recording', async (t) => {
  const { use, stored } = project(t)
  await use('a', 'record', { same: 'A' })
  await use('b', 'record', { other: 'B' })
  assert.deepEqual((await use('b', 'hybrid', { same: 'live' })).paid, [])
  await use('a', 'record', { changed: 'A2' })
  assert.deepEqual(stored(), ['A2,A', undefined])
})

test('one file’s pending calls outlive another’s save, and accepting them keeps that save', async (t) => {
  const { use, begin, stored, accept } = project(t)
  await use('a', 'record', { a1: 'A1' })
  ;(await begin('a', 'record', { a2: 'A2' })).end('failed')
  await use('b', 'record', { b1: 'B1' })
  await use('b', 'hybrid', { b2: 'B2' }, { coverage: { isLaterUse: true } })
  assert.deepEqual(stored(), ['A1,B1,B2', 'A2,B1,B2'])
  accept()
  assert.deepEqual(stored(), ['A2,B1,B2', undefined])
})

test('the calls of a test file that is gone go with the next recording', async (t) => {
  const { root, use, stored } = project(t)
  await use('a', 'record', { a1: 'A1' })
  await use('b', 'record', { b1: 'B1' })
  rmSync(join(root, 'b.test.js'))
  await use('a', 'record', { a2: 'A2' })
  assert.deepEqual(stored(), ['A2', undefined])
})

test('calls that name no test file stay for a file that spells out the name, until it records', async (t) => {
  const { root, path, use, stored } = project(t)
  writeFileSync(join(root, 'a.test.js'), "test('one', () => withCassette('common', ask))")
  await use('a', 'record', { a1: 'A1' }, { usedBy: undefined })
  assert.doesNotMatch(readFileSync(path, 'utf8'), /usedBy/)
  await use('b', 'record', { b1: 'B1' })
  assert.deepEqual(stored(), ['A1,B1', undefined])
  await use('a', 'record', { a2: 'A2' })
  assert.deepEqual(stored(), ['A2,B1', undefined])
})

test('a file that makes no call removes nothing of the others', async (t) => {
  const { use, stored, path } = project(t)
  await use('a', 'record', { a1: 'A1' })
  await use('b', 'record', {})
  assert.deepEqual(stored(), ['A1', undefined])
  assert.ok(existsSync(path))
})

test('recording one test by a filter keeps the calls of another test in its file', async (t) => {
  const { use, stored } = project(t)
  await use('a', 'record', { a1: 'A1' })
  await use('a', 'record', { a2: 'A2' }, { coverage: { isFiltered: true } })
  await use('a', 'record', { two: 'Two' }, { coverage: { isFiltered: true }, usedBy: 'a.test.js.d/two' })
  assert.deepEqual(stored(), ['A2,Two', undefined])
})

test('a call that went live before a filter showed takes the place of its old recording, and the others stay', async (t) => {
  const root = temporaryRoot(t)
  const begin = () => beginTest(settingsIn(root, 'record'), { isShared: true })
  const first = await begin()
  for (const prompt of ['early', 'other']) await first.ask(prompt, `old ${prompt}`)
  first.end()
  const second = await begin()
  await second.ask('early', 'new early')
  second.scope.learn({ isFiltered: true })
  second.end()
  assert.deepEqual(answersIn(join(root, 'cassettes/a.test.js.d/one.yaml')), ['old other', 'new early'])
})
