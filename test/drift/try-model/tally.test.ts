import assert from 'node:assert/strict'
import { test } from 'node:test'
import { formatTestTrial } from '../../../src/drift/report/test-trial.ts'
import { trialToMarkdown } from '../../../src/drift/report/trial-markdown.ts'
import { firstDivergence } from '../../../src/drift/try-model/test-trial/divergence.ts'
import { attemptsIn } from '../../../src/drift/try-model/test-trial/read-run.ts'
import { tally } from '../../../src/drift/try-model/test-trial/tally.ts'

let clock = 0
const said = (text) => ({ text, toolCalls: [] })
const used = (name, args = {}) => ({ text: '', toolCalls: [{ name, arguments: args }] })
const call = (test, step, more = {}) => ({
  kind: 'call',
  test,
  at: ++clock,
  key: `${clock}`,
  role: 'answer',
  status: 200,
  durationMs: 10,
  cost: 1,
  step,
  charge: { usage: { inputTokens: 2, outputTokens: 3 } },
  ...more,
})
const failed = (test, status, key = 'same') => call(test, { error: `Status ${status}` }, { status, key })
const end = (test, outcome = 'passed', more = {}) => ({
  kind: 'end',
  test,
  title: test,
  path: '/p/a.js',
  outcome,
  ...more,
})
const top = (outcome, more = {}) => end('top', outcome, { isShared: true, ...more })

function tallyOf(...journals) {
  const [replay, ...runs] = journals.map((entries, sample) => ({
    sample,
    passed: true,
    isWhole: entries.every(({ kind }) => kind !== 'stop' && kind !== 'refused'),
    attempts: attemptsIn(entries),
  }))
  return tally(replay, runs, '/p')
}
const verdicts = (...journals) =>
  tallyOf(...journals).tests.map(
    ({ title, verdict, passed, runs }) => `${title} ${verdict} ${passed}/${runs}`,
  )

test('the first divergence is the first change of course, and else of wording', () => {
  const where = (recorded, live) => {
    const [before, after] = [recorded, live].map((steps) =>
      steps.map((step) => (step.kind ? step : call('a', step))),
    )
    const found = firstDivergence(before, after)
    return found && `${found.call} ${found.kind}`
  }
  const [one, other] = ['1', '2'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`)
  const keyed = (key, text) => call('a', said(text), { key })
  const judged = (text) => call('a', said(text), { role: 'judge' })
  assert.equal(where([said('A plan'), used('find')], [said('My plan'), used('delete')]), '2 tool_calls')
  assert.equal(where([used('find', { id: 1 })], [used('find', { id: 2 })]), '1 tool_arguments')
  assert.equal(
    where([used('find'), said('Yes')], [{ ...used('find'), text: 'Let me see' }, said('No')]),
    '2 text',
  )
  assert.equal(where([said('{"a":1}')], [said('Here: {"a":1}')]), '1 json_shape')
  assert.equal(where([said('Yes')], [{ error: 'Status 400' }]), '1 error')
  assert.equal(where([said('Yes')], [said('Yes'), said('Again')]), '2 more_calls')
  assert.equal(where([said('Yes'), said('Again')], [said('Yes')]), '2 fewer_calls')
  assert.equal(where([said('Yes'), judged('Good')], [said('Yes'), judged('Bad')]), '1 judge')
  assert.equal(where([used('find', { id: one })], [used('find', { id: other })]), undefined)
  assert.equal(where([keyed('x', 'X'), keyed('y', 'Y')], [keyed('y', 'Y'), keyed('x', 'X')]), undefined)
})

test('a test that fails or is skipped in replay is no regression', () => {
  assert.deepEqual(
    verdicts(
      [end('a', 'failed'), end('b', 'skipped'), end('c', 'skipped')],
      [end('a', 'failed'), end('b', 'failed')],
    ),
    ['a failed-before 0/1', 'b failed-before 0/1'],
  )
})

test('each retry of a test is a run', () => {
  assert.deepEqual(verdicts([end('a')], [end('a', 'failed'), end('a')]), ['a flaky 1/2'])
})

test('a test that a crash kept from ending has failed, and one that was stopped has not', () => {
  const replay = [call('a', said('Yes')), end('a'), end('b')]
  const [crashed] = tallyOf(replay, [call('a', said('No'))]).tests
  assert.deepEqual([crashed.verdict, crashed.failures[0].divergence.kind], ['broken', 'text'])
  assert.deepEqual(verdicts(replay, [end('a'), { kind: 'stop' }, end('b', 'failed')]), [
    'b untried 0/0',
    'a passed 1/1',
  ])
})

test("a provider's fault does not count, unless the recording has it too or the model refused the request", () => {
  const replay = [call('a', said('Yes')), end('a')]
  assert.deepEqual(verdicts(replay, [failed('a', 503), end('a', 'failed')]), ['a untried 0/0'])
  assert.deepEqual(verdicts(replay, [failed('a', 503), end('a')]), ['a untried 0/0'])
  assert.deepEqual(verdicts(replay, [failed('a', 400), end('a', 'failed')]), ['a broken 0/1'])
  assert.deepEqual(verdicts([failed('a', 404), end('a')], [failed('a', 404), end('a', 'failed')]), [
    'a broken 0/1',
  ])
  const retried = [failed('a', 429), call('a', said('No'), { key: 'same' }), end('a', 'failed')]
  assert.deepEqual(verdicts(replay, retried), ['a broken 0/1'])
})

test('what stands around tests is listed only for a failure of its own, or where it is all there is', () => {
  const tests = (outcome) => [
    end('inner', outcome, { parent: 'outer' }),
    end('outer', outcome, { parent: 'top' }),
  ]
  const replay = [...tests('passed'), top()]
  assert.deepEqual(verdicts(replay, [...tests('failed'), top('failed')]), ['inner broken 0/1'])
  assert.deepEqual(verdicts(replay, [...tests('passed'), top('failed')]), [
    'top broken 0/1',
    'inner passed 1/1',
  ])
  assert.deepEqual(verdicts([call('top', said('Yes')), top()], [top()]), ['top passed 1/1'])
  assert.deepEqual(verdicts([top()], [top('failed')]), [])
})

test("usage is that of one run, with hooks' and late calls and without a judge's", () => {
  const run = (cost) => [
    call('top', said('Yes'), { cost }),
    call('a', said('Good'), { role: 'judge' }),
    end('a', 'passed', { parent: 'top' }),
    call('a', said('Late'), { cost }),
    top(),
  ]
  const { before, after } = tallyOf(run(1), run(2), run(4))
  assert.deepEqual(before, { calls: 2, inputTokens: 4, outputTokens: 6, cost: 2, latencyMs: 20 })
  assert.deepEqual(after, { ...before, cost: 6 })
  assert.equal(tallyOf(run(1), run(undefined)).after.cost, undefined)
})

test("a model's and a test's text stays text", () => {
  const title = '\u001B[2J|`<img>\n@all'
  const ending = (outcome) => end('a', outcome, { title, message: '```\n<script>' })
  const found = tallyOf(
    [call('a', said('Yes')), ending('passed')],
    [call('a', said(title)), ending('failed')],
  )
  const report = { ...found, model: title, notes: [], commandFailures: [], isComplete: true } as never
  assert.ok(!formatTestTrial(report).includes('\u001B'))
  const outsideCode = trialToMarkdown(report).replace(/(`+)[^]*?(?<!`)\1(?!`)/g, '')
  assert.doesNotMatch(outsideCode, /[<@]/)
})
