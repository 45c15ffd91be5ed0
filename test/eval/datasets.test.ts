import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { readCorpus } from '../../src/drift/corpus/read-corpus.ts'
import {
  assertDataset,
  compareBaseline,
  compareResults,
  evaluate,
  evaluateDataset,
  Metrics as M,
  rankResults,
} from '../../src/index.ts'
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

test('a run that throws or gets no verdict is a named error, and all the others are scored', async () => {
  const work = ({ id, input }) => (id === 'c2' ? assert.fail('no route') : input)
  const client = (prompt) => (prompt.includes('q5') ? 'Hard to say.' : '{"score": 1}')
  const options = { metrics: [M.notEmpty(), M.llmJudge({ rubric: 'Any.', client })], minPassRate: 0 }
  const result = await evaluateDataset(CASES, work, options)
  assert.deepEqual(
    [result.pass, result.passed, result.metrics.map(({ passed, runs }) => `${passed}/${runs}`)],
    [false, 8, ['9/10', '8/10']],
  )
  assert.equal(result.failures[0], 'cases[2]: case "c2" could not be scored. no route')
  assert.match(
    result.failures[1],
    /^cases\[5\]: case "c5" could not be scored. Metric LLMJudge gave no score/,
  )
  await assert.rejects(assertDataset(CASES, work, { ...options, maxErrors: 1 }), /"c2"[^]*"c5"/)
  for (const use of [
    () => compareResults(result, result),
    () => rankResults({ a: result, b: result }),
    () => compareBaseline('x', result),
  ])
    await assert.rejects(async () => use(), {
      code: 'LLMH_CASE_FAILED',
      message: /2 runs could not be scored/,
    })

  const allowed = await assertDataset(CASES, work, { metrics: options.metrics, maxErrors: 2 })
  assert.deepEqual([allowed.passRate, allowed.errors.length], [0.8, 2])
  assert.equal(
    (await evaluateDataset(CASES, work, { ...options, maxErrors: 2, minPassRate: 0.9 })).pass,
    false,
  )
  assert.equal((await evaluateDataset(CASES, work, { metrics: [M.contains('1')], maxErrors: 2 })).pass, false)
  await assert.rejects(
    evaluateDataset(CASES, () => assert.fail('down'), { ...options, maxErrors: 10 }),
    /down/,
  )
})

test('one file serves as a data set and as a corpus, and a judge sees what it saw before', async () => {
  for (const [name, file] of [
    ['a.csv', 'Input,expected\nTwo and two?,4\n'],
    ['b.jsonl', '{"prompt":"Two and two?","expected":"4"}'],
    ['c.yaml', '- {question: Two and two?, expected: "4"}'],
  ]) {
    const path = createProject({ [name]: file }).path(name)
    assert.equal((await readCorpus(path)).prompts[0].prompt, 'Two and two?')
    const told = []
    const metrics = [({ input }) => (told.push(input), 1)]
    for (const field of ['expected', 'prompt', 'input']) {
      const { cases } = await evaluateDataset(path, (row) => row[field], { metrics })
      assert.deepEqual(
        [cases[0].input, cases[0].results[0].text],
        ['Two and two?', field === 'expected' ? '4' : 'Two and two?'],
      )
    }
    assert.deepEqual(told.map(Boolean), name === 'a.csv' ? [true, true, true] : [false, false, true])
  }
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
