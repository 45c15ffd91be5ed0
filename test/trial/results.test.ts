// What the journals of a command's runs say of each test.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { toMarkdown } from '../../src/reports/markdown.ts'
import { outlineTrial } from '../../src/reports/trial-outline.ts'
import { buildReport } from '../../src/trial/build-report.ts'
import { evidenceOf, resultsOf } from '../../src/trial/command/test-results.ts'
import { nodesOf } from '../../src/trial/command/test-tree.ts'
import { shown, verdictsOf } from './support.ts'
import { attemptsIn } from '../../src/trial/command/attempts.ts'

let clock = 0
const said = (text) => ({ text, toolCalls: [] })
const call = (test, reply, more = {}) => ({
  kind: 'call',
  test,
  at: ++clock,
  key: `${clock}`,
  role: 'answer',
  status: 200,
  durationMs: 10,
  cost: 1,
  reply,
  charge: { usage: { inputTokens: 2, outputTokens: 3 } },
  ...more,
})
const failed = (test, status, key = 'same') =>
  call(test, { ...said(''), error: `Status ${status}` }, { status, key })
const end = (test, outcome = 'passed', more = {}) => ({
  kind: 'end',
  test,
  title: test,
  path: '/p/a.js',
  outcome,
  ...more,
})
const top = (outcome, more = {}) => end('top', outcome, { isShared: true, ...more })

/** The first journal is the replay's. No run has a control. */
function reportOf(...journals) {
  const [replay, ...runs] = journals.map((entries) => ({
    passed: true,
    isWhole: entries.every(({ kind }) => kind !== 'stop' && kind !== 'refused'),
    attempts: attemptsIn(entries),
  }))
  const evidence = nodesOf(replay).map((node) => {
    const test = evidenceOf(node, replay, '/p')
    for (const result of test.excuse ? [] : runs.flatMap((run) => resultsOf(node, run, 'live'))) {
      if (result.error) test.live.errors.push(result.error)
      else test.live.runs.push(result.run)
    }
    return test
  })
  const form = {
    kind: 'tests',
    evidence,
    unusedSamples: [],
    plan: { replaced: [], notes: [] },
    spent: () => 0,
  }
  return buildReport(form, { kind: 'tests', isSwapped: false }, { config: {} })
}
const verdicts = async (...journals) => verdictsOf(await reportOf(...journals))

test('a test that fails or is skipped in replay is no regression', async () => {
  assert.deepEqual(
    await verdicts(
      [end('a', 'failed'), end('b', 'skipped'), end('c', 'skipped')],
      [end('a', 'failed'), end('b', 'failed')],
    ),
    ['a failed-before 0/0'],
  )
})

test('a long failure is cut with a count of its lines, unless all is asked for', async () => {
  const failure = Array.from({ length: 12 }, (_, at) => `Line ${at + 1}.`).join('\n\n')
  const report = await reportOf([end('a')], [end('a', 'failed', { message: failure })])
  assert.match(shown(report), /Line 8\.\n +… and 4 more lines\n/)
  assert.match(shown(report, true), /Line 11\.\n +Line 12\./)
})

test('each retry of a test is a run', async () => {
  assert.deepEqual(await verdicts([end('a')], [end('a', 'failed'), end('a')]), ['a flaky 1/2'])
})

test('a test that a crash kept from ending has failed, and one that was stopped has not', async () => {
  const replay = [call('a', said('Yes')), end('a'), end('b')]
  const [crashed] = (await reportOf(replay, [call('a', said('No'))])).tests
  assert.deepEqual([crashed.passed, crashed.failures[0].changes[0].summary], [0, 'The answer: yes → no'])
  assert.deepEqual(await verdicts(replay, [end('a'), { kind: 'stop' }, end('b', 'failed')]), [
    'b untried 0/0',
    'a passed 1/1',
  ])
})

test("a provider's fault does not count, unless the recording has it too or the model refused the request", async () => {
  const replay = [call('a', said('Yes')), end('a')]
  assert.deepEqual(await verdicts(replay, [failed('a', 503), end('a', 'failed')]), ['a untried 0/0'])
  assert.deepEqual(await verdicts(replay, [failed('a', 503), end('a')]), ['a untried 0/0'])
  assert.deepEqual(await verdicts(replay, [failed('a', 400), end('a', 'failed')]), ['a undecided 0/1'])
  assert.deepEqual(await verdicts([failed('a', 404), end('a')], [failed('a', 404), end('a', 'failed')]), [
    'a undecided 0/1',
  ])
  const retried = [failed('a', 429), call('a', said('No'), { key: 'same' }), end('a', 'failed')]
  assert.deepEqual(await verdicts(replay, retried), ['a undecided 0/1'])
})

test('what stands around tests is listed only for a failure of its own, or where it is all there is', async () => {
  const tests = (outcome) => [
    end('inner', outcome, { parent: 'outer' }),
    end('outer', outcome, { parent: 'top' }),
  ]
  const replay = [...tests('passed'), top()]
  assert.deepEqual(await verdicts(replay, [...tests('failed'), top('failed')]), ['inner undecided 0/1'])
  assert.deepEqual(await verdicts(replay, [...tests('passed'), top('failed')]), [
    'top undecided 0/1',
    'inner passed 1/1',
  ])
  assert.deepEqual(await verdicts([call('top', said('Yes')), top()], [top()]), ['top passed 1/1'])
  assert.deepEqual(await verdicts([top()], [top('failed')]), [])
})

test("usage is that of one run, with hooks' and late calls and without a judge's", async () => {
  const run = (cost) => [
    call('top', said('Yes'), { cost }),
    call('a', said('Good'), { role: 'judge' }),
    end('a', 'passed', { parent: 'top' }),
    call('a', said('Late'), { cost }),
    top(),
  ]
  const { before, after } = await reportOf(run(1), run(2), run(4))
  assert.deepEqual(before, {
    calls: 2,
    inputTokens: 4,
    outputTokens: 6,
    cost: 2,
    unpriced: 0,
    durationMs: 20,
  })
  assert.deepEqual(after, { ...before, cost: 6 })
  assert.equal((await reportOf(run(1), run(undefined))).after.unpriced, 2)
})

test("a model's and a test's text stays text", async () => {
  const title = '\u001B[2J|`<img>\n@all'
  const ending = (outcome) => end('a', outcome, { title, message: '```\n<script>' })
  const found = await reportOf(
    [call('a', said('Yes')), ending('passed')],
    [call('a', said(title)), ending('failed')],
  )
  const report = { ...found, model: title }
  assert.ok(!shown(report).includes('\u001B'))
  const outsideCode = toMarkdown(outlineTrial(report), [], false).replace(/(`+)[^]*?(?<!`)\1(?!`)/g, '')
  assert.doesNotMatch(outsideCode, /[<@]/)
})
