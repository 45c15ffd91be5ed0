import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seededRandom } from '../../src/compare/stats/random.ts'
import { rankResults } from '../../src/index.ts'
import { rankingProject, resultOf } from './results.ts'

const passing = (count, cases = 20) => resultOf(Array.from({ length: cases }, (_, at) => [at < count]))

test('only a difference that outlasts the correction for all pairs is real', () => {
  const { standings, best, pairs, parting } = rankResults({
    low: passing(8),
    mid: passing(14),
    top: passing(20),
    twin: passing(20),
  })
  assert.deepEqual(
    standings.map(({ place, name, betterThan }) => [place, name, ...betterThan].join(' ')),
    ['1 top low', '1 twin low', '3 mid', '4 low'],
  )
  // Six cases one way would be enough between two results alone.
  assert.equal(pairs.find(({ higher, lower }) => higher === 'mid' && lower === 'low').pValue, 4 / 32)
  assert.deepEqual([best, parting.length], [['top', 'twin', 'mid'], 12])
})

test('results of one chance are seldom told apart', () => {
  const random = seededRandom(3)
  const draw = () => resultOf(Array.from({ length: 40 }, () => [random() < 0.6, random() < 0.6]))
  const found = Array.from({ length: 300 }, () => rankResults({ a: draw(), b: draw(), c: draw(), d: draw() }))
  assert.ok(found.filter(({ hasDifference }) => hasDifference).length <= 18)
})

test('what cannot be ranked is refused with its fix', () => {
  for (const given of [[passing(1), passing(2)], passing(1), { one: passing(1) }])
    assert.throws(() => rankResults(given), /give 2 to 50 results by name/)
  assert.throws(() => rankResults({ a: passing(1), b: Promise.resolve() }), /b is a promise/)
  assert.throws(
    () => rankResults({ a: passing(1), b: passing(1), c: passing(1, 21) }),
    /Of c and a, only c has 1 case: "c20"/,
  )
})

test('a replay gives cost and latency, and the report has the cases with their questions', async (t) => {
  const { project, run } = await rankingProject(t)
  const { output } = await run()
  assert.match(
    output,
    /1 +large +100% +1 +\$0\.00008 +\d+ ms +terse\n.*2 +plain +91\.7% +0\.9167 +\$0\.0000048/,
  )
  const { stdout } = await project.cli(['report'])
  assert.match(
    stdout,
    /Rankings\n.*"large" and "plain" cannot be told apart[^]*"large" is better than "terse"/,
  )
  assert.match(stdout, /c3 +What is <b>3<\/b> and one\? +1\/1 +1\/1 +0\/1/)
})
