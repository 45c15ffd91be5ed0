import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import {
  assertBaseline,
  compareBaseline,
  evaluate,
  evaluateDataset,
  Metrics as M,
  saveBaseline,
} from '../../src/index.ts'
import { createProject, repository } from '../support/project.ts'

// These tests compare in this process, which must neither record nor approve.
for (const name of ['LLMH_MODE', 'LLMH_UPDATE', 'CI']) delete process.env[name]

const scored = (...scores) => ({
  scores: scores.map(([name, score, pass = true]) => ({ name, score, pass })),
})
const kinds = (changes) =>
  changes.map((change) =>
    [change.case, change.metricName, change.about, change.kind].filter(Boolean).join(' '),
  )

function against(before, after, tolerance) {
  const directory = createProject().dir
  saveBaseline('b', before, { directory })
  return compareBaseline('b', after, { directory, tolerance })
}

test('a move beyond the tolerance is a regression or an improvement', () => {
  const comparison = against(
    scored(['A', 0.8], ['B', 0.75], ['C', 0.5]),
    scored(['A', 0.7], ['B', 0.5], ['C', 0.75], ['D', 1]),
    0.1,
  )
  assert.equal(comparison.hasRegression, true)
  assert.deepEqual(comparison.regressions, [
    {
      metricName: 'B',
      kind: 'score-fell',
      baseline: 0.75,
      current: 0.5,
      delta: -0.25,
      baselinePassRate: 1,
      currentPassRate: 1,
    },
  ])
  assert.deepEqual([kinds(comparison.improvements), kinds(comparison.added)], [['C score-rose'], ['D added']])
})

test('no tolerance hides a pass turned fail or a vanished metric', () => {
  const comparison = against(
    scored(['A', 0.71], ['B', 1], ['C', 0.69, false]),
    scored(['A', 0.69, false], ['C', 0.71]),
    1,
  )
  assert.deepEqual(
    [kinds(comparison.regressions), kinds(comparison.improvements)],
    [['A now-fails', 'B vanished'], ['C now-passes']],
  )
})

test('metrics of one name are told apart, even when reordered or removed', async () => {
  const [a, b] = [M.contains('a'), M.contains('b')]
  const before = await evaluate('a', [a, b])
  assert.equal(against(before, await evaluate('a', [b, a])).hasRegression, false)
  assert.deepEqual(kinds(against(before, await evaluate('b', [a, b])).regressions), [
    'Contains "a" now-fails',
  ])
  assert.deepEqual(kinds(against(before, await evaluate('a', [b])).regressions), ['Contains "a" vanished'])
  assert.deepEqual(kinds(against(scored(['A', 1], ['A', 1]), scored(['A', 1], ['A', 0.9])).regressions), [
    'A score-fell',
  ])
})

test('a data set is compared case by case, although its average is the same', async () => {
  const rates = (passes) =>
    evaluateDataset(
      Object.keys(passes).map((id) => ({ id })),
      ({ id }, { repeat }) => (repeat <= passes[id] ? 'yes' : ''),
      { metrics: [M.notEmpty()], repeats: 5 },
    )
  const comparison = against(
    await rates({ a: 5, b: 2, c: 5, d: 4, gone: 5 }),
    await rates({ fresh: 5, d: 5, c: 4, b: 5, a: 2 }),
    0.2,
  )
  assert.deepEqual(kinds(comparison.regressions), ['a NotEmpty pass-rate-fell', 'gone NotEmpty vanished'])
  assert.deepEqual(
    [kinds(comparison.improvements), kinds(comparison.added)],
    [['b NotEmpty pass-rate-rose'], ['fresh NotEmpty added']],
  )
})

test('the asserting form shows the changes and how to approve them', async () => {
  const project = createProject()
  const metrics = [M.contains('Paris'), M.similarity('Paris', 0)]
  saveBaseline('capital', await evaluate('Paris', metrics), { directory: project.dir })
  const worse = await evaluate('Parma', metrics)
  assert.throws(() => assertBaseline('capital', worse, { directory: project.dir }), {
    code: 'LLMH_REGRESSION',
    message: `2 regressions from the baseline ${project.path('capital.json')}:

  Metric                 Baseline  Now         Change
  Contains "Paris"       1 (pass)  0 (fail)    now fails: "Paris" is missing
  Similarity to "Paris"  1 (pass)  0.6 (pass)  score fell

To approve it, run "npx llmh review", or run again with LLMH_UPDATE=1.`,
  })
  assert.deepEqual(project.list(), ['capital.json', 'capital.json.new', 'package.json'])
})

test('the frozen sample is what is written, and reads the same however it is saved', async () => {
  const frozen = readFileSync(join(repository, 'test/frozen/baselines/capitals.json'), 'utf8')
  const result = await evaluateDataset(
    [{ id: 'peru' }],
    (_, { repeat }) => (repeat === 1 ? 'Lima' : 'Cusco'),
    { metrics: [M.contains('Lima'), M.notEmpty()], repeats: 2 },
  )
  const project = createProject()
  assert.equal(readFileSync(saveBaseline('capitals', result, { directory: project.dir }), 'utf8'), frozen)
  for (const content of [frozen, Buffer.from(`\uFEFF${frozen.replaceAll('\n', '\r\n')}`, 'utf16le')]) {
    project.write('capitals.json', content)
    assert.deepEqual(compareBaseline('capitals', result, { directory: project.dir }), {
      hasRegression: false,
      regressions: [],
      improvements: [],
      added: [],
    })
  }
})

test('a missing, damaged or newer baseline is an error, and the file stays', () => {
  for (const [content, code, message] of [
    [undefined, 'LLMH_MISSING_BASELINE', /There is no baseline .*b\.json/],
    ['{\n"version": 2,\n"scores": oops\n}', 'LLMH_BAD_BASELINE', /b\.json:3: the baseline is not JSON/],
    ['[]', 'LLMH_BAD_BASELINE', /not a baseline/],
    ['{\n<<<<<<< ours\n', 'LLMH_BAD_BASELINE', /b\.json:2: the baseline has a merge conflict/],
    [
      '{"version":2,"scores":[{"metric":"A","score":"1","passRate":1}]}',
      'LLMH_BAD_BASELINE',
      /entry 1 needs/,
    ],
    ['{"version":3}', 'LLMH_NEWER_FORMAT', /Upgrade llmh/],
  ]) {
    const project = createProject(content === undefined ? {} : { 'b.json': content })
    assert.throws(() => compareBaseline('b', scored(['A', 1]), { directory: project.dir }), { code, message })
    assert.equal(project.exists('b.json') ? project.read('b.json') : undefined, content)
  }
})

test('a name cannot leave the folder, and a result must be one', () => {
  const directory = createProject().dir
  for (const name of ['../x', '/x', ''])
    assert.throws(() => saveBaseline(name, scored(), { directory }), /name/)
  assert.doesNotMatch(saveBaseline('CON', scored(), { directory }), /con\.json$/i)
  assert.throws(() => saveBaseline('b', evaluate('a', []), { directory }), /Await it first/)
})

test('any scores survive their file', () => {
  const directory = createProject().dir
  const scores = fc.array(
    fc.tuple(
      fc.string({ unit: 'binary', maxLength: 2 }),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.boolean(),
    ),
  )
  fc.assert(
    fc.property(scores, (all) => {
      saveBaseline('b', scored(...all), { directory })
      const { regressions, improvements, added } = compareBaseline('b', scored(...all), { directory })
      return regressions.length + improvements.length + added.length === 0
    }),
    { seed: 5, numRuns: 30 },
  )
})

test('assertBaseline refuses a result with no scores, which could never regress', () => {
  const directory = createProject().dir
  saveBaseline('b', scored(), { directory })
  assert.throws(() => assertBaseline('b', scored(), { directory }), {
    code: 'LLMH_BAD_ARGUMENT',
    message: /no scores, so nothing would be checked/,
  })
})
