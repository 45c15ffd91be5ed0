import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { assertDataset, evaluate, evaluateDataset, Metrics as M } from '../../src/index.ts'
import { createProject } from '../support/project.ts'

// Ten cases, five runs each. One case passes only twice, so the whole stands at 94%.
const CASES = Array.from({ length: 10 }, (_, index) => ({ id: `c${index}`, input: `q${index}` }))
const flaky = ({ id }, { repeat }) => (id === 'c3' && repeat > 2 ? 'no' : 'yes')
const run = (gates) =>
  evaluateDataset(CASES, flaky, {
    metrics: [M.contains('y'), M.notEmpty(), M.contains('')],
    repeats: 5,
    ...gates,
  })
const rounded = ({ interval }) => interval.map((end) => Number(end.toFixed(4)))

test('each case and each metric has a pass rate and a Wilson interval', async () => {
  const result = await run()
  assert.deepEqual(
    [result.passed, result.runs, result.passRate, rounded(result)],
    [47, 50, 0.94, [0.8378, 0.9794]],
  )
  assert.deepEqual([result.cases[3].passRate, rounded(result.cases[3])], [0.4, [0.1176, 0.7693]])
  assert.deepEqual(rounded(result.cases[0]), [0.5655, 1])
  assert.deepEqual(
    result.cases[3].results.map(({ text }) => text),
    ['yes', 'yes', 'no', 'no', 'no'],
  )
  assert.deepEqual(
    result.metrics.map(({ name, passRate }) => [name, passRate]),
    [
      ['Contains', 0.94],
      ['NotEmpty', 1],
      ['Contains #2', 1],
    ],
  )
})

test('a gate on cases catches the flaky case that the average hides', async () => {
  for (const [gates, failures] of [
    [{}, ['The data set passed 47 of 50 runs (94%), and must reach 100%.']],
    [{ minPassRate: 0.94 }, []],
    [{ minPassRate: 0.9, minCasePassRate: 0.8 }, ['Case "c3" passed 2 of 5 runs (40%), and must reach 80%.']],
    [{ minMetricPassRate: 0.95 }, ['Metric Contains passed 47 of 50 runs (94%), and must reach 95%.']],
    [{ minMetricPassRate: { Contains: 0.9, 'Contains #2': 1 } }, []],
    [
      { minPassRate: 0.9, gateOn: 'lower-bound' },
      ['The data set passed 47 of 50 runs (lower bound 83.8%), and must reach 90%.'],
    ],
  ]) {
    const result = await run(gates)
    assert.deepEqual([result.pass, result.failures], [failures.length === 0, failures])
  }
})

test('the asserting form reports the gates, the metrics and the failing cases', async () => {
  await assert.rejects(
    assertDataset(CASES, flaky, { metrics: [M.contains('y')], repeats: 5, minCasePassRate: 0.8 }),
    {
      code: 'LLMH_DATASET_FAILED',
      message: `Case "c3" passed 2 of 5 runs (40%), and must reach 80%.

  Metric    Passed  Rate  95% interval    Mean score
  Contains  47/50   94%   83.8% to 97.9%  0.94

  Case  From      Passed  Rate  95% interval    First failure
  c3    cases[3]  2/5     40%   11.8% to 76.9%  Contains "y": "y" is missing`,
    },
  )
})

test('concurrency is bounded, and progress is told of every run', async () => {
  let [running, most] = [0, 0]
  const told = []
  const work = async () => {
    most = Math.max(most, ++running)
    await sleep(2)
    return String(running--)
  }
  await evaluateDataset(CASES, work, {
    metrics: [M.notEmpty()],
    concurrency: 3,
    progress: (done, total) => told.push(`${done}/${total}`),
  })
  assert.deepEqual([most, told.length, told.at(-1)], [3, 10, '10/10'])
})

test('every format gives the same cases, with ids that outlive sorting', async () => {
  const project = createProject({
    'a.csv': '\uFEFFCapitals;;\r\n;;\r\nInput;Expected;Region\r\nPeru?;Lima;south\r\nPeru?;Lima;south\r\n',
    'a.json': JSON.stringify([1, 2].map(() => ({ input: 'Peru?', expected: 'Lima', region: 'south' }))),
    'a.jsonl': '{"input":"Peru?","expected":"Lima","region":"south"}\n'.repeat(2),
    'a.yaml': '- { input: "Peru?", expected: Lima, region: south }\n'.repeat(2),
  })
  for (const source of [
    ...['a.csv', 'a.json', 'a.jsonl'].map(project.path),
    pathToFileURL(project.path('a.yaml')),
  ]) {
    const { cases } = await assertDataset(source, ({ region }) => `Lima, ${region}`, {
      metrics: ({ expected }) => [M.exactMatch(`${expected}, south`)],
    })
    assert.deepEqual(
      cases.map(({ id }) => id),
      ['Peru?', 'Peru? #2'],
    )
  }
})

test('a bad row is named by file and line before any case runs', async () => {
  for (const [content, message] of [
    ['{"id":1,"input":"a"}\n{"id":"1","input":"b"}', /a\.jsonl:2: the id "1" is also used at .*a\.jsonl:1/],
    ['{"input":"a"}\n\n{"inptu":"b"}', /a\.jsonl:3: this case has no input/],
    ['{"id":[1]}', /a\.jsonl:1: id must be text or a number/],
    [
      '{"input":"a","expected":"a"}\n{"input":"b","expected":"("}',
      /a\.jsonl:2: case "b" could not be scored\. Metrics\.regex/,
    ],
    ['\n', /a\.jsonl: there are no cases/],
  ]) {
    const path = createProject({ 'a.jsonl': content }).path('a.jsonl')
    await assert.rejects(
      evaluateDataset(path, () => assert.fail('ran'), { metrics: ({ expected }) => [M.regex(expected)] }),
      { message },
    )
  }
})

test('a run that throws is an error that names its case, and not a low score', async () => {
  const work = ({ id }) => (id === 'c2' ? assert.fail('no route') : 'a')
  await assert.rejects(evaluateDataset(CASES, work, { metrics: [M.notEmpty()], minPassRate: 0 }), {
    code: 'LLMH_CASE_FAILED',
    message: 'cases[2]: case "c2" could not be scored. no route',
  })
})

test('options that would check nothing, or never pass, are refused', async () => {
  for (const [options, message] of [
    [{ metrics: [] }, /no metrics/],
    [{ repeats: 0 }, /repeats must be a whole number/],
    [{ minPassRate: 90 }, /from 0 to 1/],
    [{ minPassrate: 0.9 }, /no option "minPassrate"/],
    [{ minMetricPassRate: { Contain: 1 } }, /must be one of "Contains", "NotEmpty"/],
    [{ minMetricPassRate: {} }, /names no metric/],
    [{ gateOn: 'lower-bound' }, /never reaches 1/],
  ]) {
    await assert.rejects(run(options), { code: 'LLMH_BAD_ARGUMENT', message })
  }
})

test('a blank cell does not make a case that always passes', async () => {
  const file = createProject({ 'c.csv': 'input,expected\nFrance,Paris\nChile,\n' }).path('c.csv')
  const listed = (metric) => (cell) => metric(cell.split('|'))
  for (const metric of [M.contains, M.regex, listed(M.containsAll), listed(M.containsAny)]) {
    await assert.rejects(
      evaluateDataset(file, () => assert.fail('it ran'), { metrics: ({ expected }) => [metric(expected)] }),
      { code: 'LLMH_BAD_ARGUMENT', message: /c\.csv:3: case "Chile".*looks for an empty text/ },
    )
  }
})

test('an error that quotes a case or a judge holds no key', async () => {
  const key = `sk-proj-${'a1B2'.repeat(8)}`
  const metrics = [M.llmJudge({ rubric: 'Good', client: async () => `I saw ${key}` })]
  const isScrubbed = (error) => inspect(error).includes('I saw [REDACTED]') && !inspect(error).includes(key)
  await assert.rejects(evaluate('a', metrics), isScrubbed)
  await assert.rejects(
    evaluateDataset([{ id: key }], () => 'a', { metrics }),
    isScrubbed,
  )
})
