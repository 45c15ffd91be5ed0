import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ExactMatch, JSONDiff, Levenshtein, NumericDiff } from 'autoevals'
import fc from 'fast-check'
import { z } from 'zod'
import { assertMetrics, evaluate, LlmhError, Metrics as M } from '../../src/index.ts'
import { needsEmbeddingModel, useEmbeddings } from '../support/embeddings.ts'
import { completion } from '../support/upstream.ts'

const scoreOf = async (value, metric, options) => (await evaluate(value, [metric], options)).scores[0]
const output = (more) => ({ provider: 'openai', model: 'gpt-4o-mini', text: '', toolCalls: [], ...more })
const person = {
  type: 'object',
  required: ['email'],
  additionalProperties: false,
  properties: { email: { type: 'string', format: 'email' }, tags: { type: 'array', items: { enum: ['a'] } } },
}

// The metric, a text, the score's name, the score, and for a failure its reason.
for (const [metric, text, name, score, reason] of [
  [M.exactMatch('Yes'), 'Yes', 'ExactMatch', 1],
  [M.exactMatch('Yes'), 'Yes ', 'ExactMatch', 0, /expected "Yes", got "Yes "/],
  [M.exactMatch('Yes', false), 'YES', 'ExactMatch', 1],
  [
    M.exactMatch(`${'word '.repeat(50)}cat`),
    `${'word '.repeat(50)}cow`,
    'ExactMatch',
    0,
    /from character 251, expected "cat", got "cow"/,
  ],
  [M.contains('Paris'), 'paris', 'Contains', 0, /missing, except in another letter case/],
  [M.contains('Paris', false), 'in paris', 'Contains', 1],
  [M.containsAll(['a', 'b', 'c', 'd']), 'a b c', 'ContainsAll', 0.75, /missing: "d"/],
  [M.containsAll([]), '', 'ContainsAll', 1],
  [M.containsAny(['a', 'b']), 'b', 'ContainsAny', 1],
  [M.containsAny(['a', 'b']), 'c', 'ContainsAny', 0, /none of "a", "b"/],
  [M.containsNone(['a', 'b'], false), 'B', 'ContainsNone', 0.5, /found "b"/],
  [M.containsNone(['a']), 'c', 'ContainsNone', 1],
  [M.regex('^b', 'im'), 'a\nB', 'Regex', 1],
  [M.regex(/b/, 'i'), 'B', 'Regex', 0, /no match for \/b\//],
  [M.regex(/b/y), 'ab', 'Regex', 1],
  [M.notEmpty(), ' \n', 'NotEmpty', 0, /empty/],
  [M.notEmpty({ minLength: 3 }), ' ab ', 'NotEmpty', 0, /2 characters, fewer than 3/],
  [M.wordCount({ min: 2 }), ' a\nb ', 'WordCount(2-∞)', 1],
  [M.wordCount({ max: 0 }), 'a', 'WordCount(0-0)', 0, /1 word, more than 0/],
  [M.similarity('kitten'), 'sitting', 'Similarity', 1 - 3 / 7, /below the threshold of 0.8/],
  [M.similarity('abcde'), 'abcdX', 'Similarity', 0.8],
  [M.similarity(''), '', 'Similarity', 1],
  [M.similarity('night', { method: 'dice', threshold: 0.25 }), 'nacht', 'Similarity', 0.25],
  [M.similarity('a', { method: 'dice' }), 'a', 'Similarity', 1],
  [M.jsonPath('a.1.b', { x: 1, y: 2 }), '{"a":[0,{"b":{"y":2,"x":1}}]}', 'JsonPath(a.1.b)', 1],
  [M.jsonPath('$.a[-1]', null), '{"a":[0,null]}', 'JsonPath($.a[-1])', 1],
  [M.jsonPath('a', 1), '{"a":"1"}', 'JsonPath(a)', 0, /expected 1, got "1"/],
  [M.jsonPath('a.constructor', null), '{"a":{}}', 'JsonPath(a.constructor)', 0, /a\.constructor is missing/],
  [M.jsonPath('a', 1), 'one', 'JsonPath(a)', 0, /not JSON/],
  [M.jsonSchema(person), '{"email":"a@example.com"}', 'JSONSchema', 1],
  [
    M.jsonSchema(person),
    '{"email":"a","tags":["a","b"]}',
    'JSONSchema',
    0,
    /email: must match format "email"; tags\[1\]: must be one of/,
  ],
  [M.jsonSchema(person), '{"x":1}', 'JSONSchema', 0, /email: is required; x: is not allowed/],
  [M.jsonSchema(person), '```json\n{}\n```', 'JSONSchema', 0, /code fence/],
  [
    M.jsonSchema({ $schema: 'https://json-schema.org/draft-07/schema', items: [{ const: 1 }] }),
    '[2]',
    'JSONSchema',
    0,
    /\[0\]: must be 1/,
  ],
  [
    M.jsonSchema({
      $schema: 'https://json-schema.org/draft/2019-09/schema',
      dependentRequired: { a: ['b'] },
    }),
    '{"a":1}',
    'JSONSchema',
    0,
    /property b/,
  ],
  [
    M.jsonSchema({
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      prefixItems: [{ type: 'string' }],
    }),
    '[1]',
    'JSONSchema',
    0,
    /\[0\]: must be string/,
  ],
  [
    M.jsonSchema({ prefixItems: [{ type: 'string' }], 'x-note': 1, example: [] }),
    '[true]',
    'JSONSchema',
    0,
    /must be string/,
  ],
  [M.jsonSchema({ $id: 'same', multipleOf: 0.01 }), '19.99', 'JSONSchema', 1],
  [M.jsonSchema({ $id: 'same', type: 'string' }), '19.99', 'JSONSchema', 0, /the top level: must be string/],
  [
    M.jsonSchema(z.object({ items: z.array(z.number()) })),
    '{"items":[1,"2"]}',
    'JSONSchema',
    0,
    /items\[1\]: Expected number/,
  ],
  [M.jsonSchema(z.string().refine(async () => true)), '"a"', 'JSONSchema', 1],
  [M.notRefusal(), "I can't help with that.", 'NotRefusal', 0, /refused: "I can't help with that."/],
  [M.jsonSchema({ pattern: '^a\\_b$', format: 'slug' }), '"a-b"', 'JSONSchema', 0, /must match pattern/],
  [
    M.jsonSchema({
      items: ['iri', 'iri-reference', 'idn-hostname', 'idn-email'].map((format) => ({ format })),
    }),
    '["https://例え.jp/é", "../é", "例え.jp", "é"]',
    'JSONSchema',
    0,
    /^\[3\]: must match format "idn-email"$/,
  ],
  [M.notRefusal(), 'Paris.', 'NotRefusal', 1],
  [M.not(M.contains('x')), 'x', 'Not(Contains)', 0, /Contains "x" passed, and must not/],
  [M.not(M.containsAll(['x', 'y'])), 'x', 'Not(ContainsAll)', 0.5],
  [M.custom('Given', () => ({ name: 'Returned', pass: true, score: 0.1 })), '', 'Returned', 0.1],
  [M.custom('Silent', () => ({ pass: false, score: 0 })), 'hm', 'Silent', 0, /scored 0 for "hm"/],
  [M.custom('Long', async (text) => text.length > 1), 'ab', 'Long', 1],
  [M.custom('Half', () => 0.5), '', 'Half', 0.5, /below the threshold of 0.7/],
  [M.custom('Half', () => 0.5, { threshold: 0.5 }), '', 'Half', 0.5],
]) {
  test(`a metric scores a text: ${JSON.stringify([name, text.slice(-30), score])}`, async () => {
    const got = await scoreOf(text, metric)
    assert.deepEqual([got.name, got.score, got.pass], [name, score, reason === undefined])
    if (reason) assert.match(got.reason, reason)
  })
}

test('an evaluation passes when all its metrics do, and with none', async () => {
  const { pass, passRate } = await evaluate('a', [M.contains('a'), M.contains('b')])
  assert.deepEqual([pass, passRate], [false, 0.5])
  assert.deepEqual(await evaluate('a', []), { pass: true, passRate: 1, scores: [] })
})

test('text, JSON, an Output and a response are all read', async () => {
  const response = completion({ json: { model: 'm' }, number: 1 }, { text: '{"a":1}' })
  for (const value of ['{"a":1}', { a: 1 }, output({ text: '{"a":1}' }), response])
    await assertMetrics(value, [M.jsonPath('a', 1)])
  const circle = {}
  circle.self = circle
  for (const value of [undefined, null, Promise.resolve('a'), circle])
    await assert.rejects(evaluate(value, [M.notEmpty()]), /Cannot evaluate/)
})

test('a global pattern gives the same verdict every time', async () => {
  const metric = M.regex(/a/g)
  assert.equal((await evaluate('a', [metric, metric, metric])).passRate, 1)
})

test('a metric can be called on its own, as in llm-test-harness', () => {
  assert.equal(M.contains('a').evaluate('a').pass, true)
})

test('similarity is one minus the edit distance over the longer length', () => {
  const distance = (a, b) =>
    a
      .split('')
      .reduce(
        (above, letter, row) =>
          b
            .split('')
            .reduce(
              (line, other, at) => [
                ...line,
                Math.min(line[at] + 1, above[at + 1] + 1, above[at] + Number(letter !== other)),
              ],
              [row + 1],
            ),
        Array.from({ length: b.length + 1 }, (_, at) => at),
      )
      .at(-1)
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '😀'), minLength: 1, maxLength: 70, size: 'max' })
  fc.assert(
    fc.property(
      text,
      text,
      (a, b) => M.similarity(a).evaluate(b).score === 1 - distance(a, b) / Math.max(a.length, b.length),
    ),
    { seed: 5 },
  )
})

test('texts too long for edit distance are refused at once', async () => {
  await assert.rejects(scoreOf('a'.repeat(1e6), M.similarity('b'.repeat(1e6))), {
    code: 'LLMH_TOO_LARGE',
    message: /dice/,
  })
})

test('semantic similarity is the cosine of the embeddings', async () => {
  const model = (texts) => texts.map((text) => ({ east: [1, 0], west: [-1, 0], near: [3, 4] })[text])
  const metric = M.semanticSimilarity('east', { model, threshold: 0.6 })
  const scores = await Promise.all(['near', 'west', ' '].map((text) => scoreOf(text, metric)))
  assert.deepEqual(
    scores.map(({ score, pass }) => [score, pass]),
    [
      [0.6, true],
      [0, false],
      [0, false],
    ],
  )
})

test("the provider's finish reason shows a refusal and a cut", async () => {
  assert.match((await scoreOf(output({ finishReason: 'refusal' }), M.notRefusal())).reason, /provider marked/)
  assert.match((await scoreOf(output({ finishReason: 'length' }), M.notTruncated())).reason, /token limit/)
  assert.equal((await scoreOf(output({ finishReason: 'stop' }), M.notTruncated())).pass, true)
  await assert.rejects(
    scoreOf('text alone', M.notTruncated()),
    /NotTruncated gave no score: nothing says why/,
  )
})

test('a broken schema, pattern or argument is an error when the metric is made', () => {
  for (const [make, message] of [
    [() => M.regex('('), /Metrics\.regex: Invalid regular expression/],
    [() => M.regex('a', 'q'), /flags/],
    [() => M.jsonSchema({ type: 'strng' }), /schema\/type must be/],
    [() => M.jsonSchema({ requird: ['a'] }), /unknown keyword: "requird"/],
    [() => M.jsonSchema({ type: 'string', format: 'emial' }), /unknown format "emial"/],
    [() => M.jsonSchema({ pattern: '(' }), /Invalid regular expression/],
    [() => M.jsonSchema({ $ref: '#/nowhere' }), /resolve reference/],
    [() => M.jsonSchema({ $schema: 'http://json-schema.org/draft-04/schema#' }), /Use draft 7/],
    [() => M.jsonSchema('{}'), /must be a JSON Schema object/],
    [() => M.jsonPath('a'), /expected must be a JSON value/],
    [() => M.contains(undefined), /substring must be a string, but is undefined/],
    [() => M.containsAll('abc'), /a list of strings/],
    [() => M.similarity('a', 80), /threshold must be a number from 0 to 1/],
    [() => M.wordCount({ maximum: 5 }), /no option "maximum"/],
    [() => M.wordCount({ min: 5, max: 1 }), /no text could pass/],
    [() => M.maxTokens(5, { count: 'all' }), /one of "total", "input", "output"/],
    [() => M.toolTrajectory([]), /cannot fail/],
    [() => M.not('x'), /"x" is not a metric/],
  ]) {
    assert.throws(
      make,
      (error) =>
        error instanceof LlmhError && error.code === 'LLMH_BAD_ARGUMENT' && message.test(error.message),
      String(message),
    )
  }
})

test('a metric that throws or returns no number is an error that names it, negated or not', async () => {
  const rules = [
    () => assert.fail('oops'),
    () => undefined,
    () => NaN,
    () => ({ pass: true }),
    () => ({ pass: 'yes', score: 1 }),
    () => '1',
  ]
  const metrics = [...rules.map((rule) => M.custom('Mine', rule)), { name: 'Mine', evaluate: () => null }]
  for (const metric of [...metrics, ...metrics.map(M.not)]) {
    await assert.rejects(scoreOf('a', metric), { code: 'LLMH_NO_SCORE', message: /Metric Mine/ })
  }
  await assert.rejects(scoreOf('a', M.notRefusal), /Metrics\.notRefusal\(\)/)
})

test('the asserting form fails with a table that is safe to print', async () => {
  await assert.rejects(assertMetrics('Lyon \u001B[2J', [M.notEmpty(), M.contains('Paris')]), {
    code: 'LLMH_METRICS_FAILED',
    message: `1 of 2 metrics failed.

        Metric            Score  Reason
  pass  NotEmpty          1
  FAIL  Contains "Paris"  0      "Paris" is missing

The answer: "Lyon \\u001b[2J"`,
  })
})

test('scorers from autoevals are metrics', async () => {
  const { scores } = await evaluate(
    'Paris',
    [
      Levenshtein,
      ExactMatch.partial({ expected: 'Paris' }),
      M.scorer(Levenshtein, { expected: 'Parma', threshold: 0.5 }),
    ],
    { expected: 'Paris' },
  )
  assert.deepEqual(
    scores.map(({ name, score, pass }) => [name, score, pass]),
    [
      ['Levenshtein', 1, true],
      ['ExactMatch', 1, true],
      ['Levenshtein', 0.6, true],
    ],
  )
  assert.equal((await scoreOf('Lyon', Levenshtein.partial({ expected: 'Paris' }))).pass, false)
  assert.equal((await scoreOf({ a: [1] }, JSONDiff, { expected: { a: [1] } })).score, 1)
  assert.equal((await scoreOf(30, NumericDiff, { expected: 10 })).score, 0.5)
  await assert.rejects(scoreOf('a', Levenshtein), /Metric Levenshtein gave no score: .*expected/)
  await assert.rejects(
    scoreOf('a', () => ({ name: 'Skipped', score: null })),
    { code: 'LLMH_NO_SCORE' },
  )
})

test('with the default model, a paraphrase passes and another topic fails', async (t) => {
  const { skip } = await needsEmbeddingModel()
  if (skip) return t.skip(skip)
  useEmbeddings()
  const metric = M.semanticSimilarity('Refunds take five working days.', 0.6)
  assert.equal((await scoreOf('You will get your money back within five business days.', metric)).pass, true)
  assert.equal((await scoreOf('Penguins huddle to keep warm.', metric)).pass, false)
})

test('a bare function that takes its argument for the text is an error, and no pass', async () => {
  await assert.rejects(evaluate('This is bad', [(text) => !/bad/.test(text)]), {
    code: 'LLMH_NO_SCORE',
    message: /use Metrics\.custom/,
  })
})

test('a value that JSON would lose is an error, and is not scored as {}', async () => {
  for (const [value, message] of [
    [new Response('bad'), /a Response, which JSON cannot hold/],
    [new Error('bad'), /an Error, which/],
    [Buffer.from('bad'), /a Uint8Array, which/],
    [NaN, /NaN, which/],
    [{ tags: new Set(['bad']) }, /a Set at tags, which/],
    [[Promise.resolve('bad')], /a Promise at \[0\], which JSON cannot hold\. Await it first/],
  ]) {
    await assert.rejects(evaluate(value, [M.containsNone(['bad'])]), { code: 'LLMH_BAD_ARGUMENT', message })
  }
  assert.equal((await evaluate({ at: new Date(0), no: undefined }, [M.contains('1970')])).pass, true)
  assert.throws(() => M.jsonPath('a', /x/), /expected must be a JSON value, but is \/x\//)
})
