// The rule of `meaning`, with a stand-in for the model. test/text/entailment-model.test.ts runs the real one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { Metrics } from '../../src/eval/metrics.ts'
import { compare } from '../../src/golden/compare.ts'
import { compareMeaning } from '../../src/text/entailment/compare-meaning.ts'
import { foreignSentences } from '../../src/text/entailment/language.ts'
import { splitLiterals } from '../../src/text/entailment/literals.ts'
import { partsOf } from '../../src/text/entailment/parts.ts'
import { sidesOf } from '../../src/text/entailment/sides.ts'

const wordsOf = (text) =>
  (text.toLowerCase().match(/[a-z]{4,}/g) ?? []).map((word) => word.replace('package', 'parcel'))

/** A hypothesis follows if the premise has all its longer words, and contradicts it if only one says "never". */
function byWords([premise, hypothesis]) {
  const [given, claimed] = [wordsOf(premise), wordsOf(hypothesis)]
  const lacking = claimed.filter((word) => word !== 'never' && !given.includes(word))
  if (lacking.length > 0) return { entailment: 0.001, contradiction: 0 }
  const opposed = given.includes('never') !== claimed.includes('never')
  return opposed ? { entailment: 0, contradiction: 0.9 } : { entailment: 0.9, contradiction: 0 }
}
const gullible = () => ({ entailment: 1, contradiction: 0 })
const unused = (texts) => assert.fail(`The model was asked about ${texts.join(' / ')}`)

const reasons = async (a, b, model = byWords, options = {}) =>
  (await compareMeaning(a, b, { model, ...options })).differences.map(({ reason }) => reason)

async function expectAll(model, cases) {
  for (const [a, b, ...wanted] of cases) assert.deepEqual(await reasons(a, b, model), wanted, `${a} / ${b}`)
}

const PARCEL = 'Your parcel left the depot today.'
const ANSWER = `Thanks for writing to us. ${PARCEL} Opened items stay with you.`
const instead = (sentence) => ANSWER.replace(PARCEL, sentence)

test('a failure says what became of the sentence, and quotes it', async () => {
  const became = (what, sentence) => [ANSWER, instead(sentence), `${what}: "${PARCEL}" became "${sentence}"`]
  await expectAll(byWords, [
    [ANSWER, instead('Today your package left the depot.')],
    [ANSWER, instead(''), `a sentence was dropped: "${PARCEL}"`],
    [ANSWER, `${ANSWER} We closed your account.`, 'a sentence was added: "We closed your account."'],
    became('a sentence was contradicted', 'Your parcel never left the depot today.'),
    became('a sentence says less', 'Your parcel left the depot.'),
    became('a sentence says more', 'Your parcel left the depot today, and arrives broken.'),
    became('a sentence says something else', 'Your parcel left the harbour today.'),
    [
      ANSWER,
      `${instead('')} Penguins huddle together.`,
      `a sentence was dropped: "${PARCEL}"`,
      'a sentence was added: "Penguins huddle together."',
    ],
    [PARCEL, '', `a sentence was dropped: "${PARCEL}"`],
  ])
})

test('only the sentences that changed reach the model, in both directions', async () => {
  const asked = []
  const reworded = 'Today your package left the depot.'
  await reasons(ANSWER, instead(reworded), (texts) => (asked.push(texts), byWords(texts)))
  assert.deepEqual(asked, [
    [reworded, PARCEL],
    [PARCEL, reworded],
  ])
})

test('sentences may be split and joined', () =>
  expectAll(byWords, [
    ['The parcel left, and the invoice follows.', 'The parcel left. The invoice follows.'],
    [
      'Apples cost more. Pears cost less. Plums sold out.',
      'Apples cost more, pears less, and plums sold out.',
    ],
  ]))

test('a sentence that stayed cannot stand in for one that went, and a longer one must be likely', async () => {
  assert.deepEqual(await reasons(ANSWER, instead(''), unused), [`a sentence was dropped: "${PARCEL}"`])
  const unsure = () => ({ entailment: 0.3, contradiction: 0 })
  assert.deepEqual(await reasons(PARCEL, 'Your package left our depot today.', unsure), [])
  const [longer] = await reasons(
    PARCEL,
    'Your parcel left the depot today, but storms delay lorries.',
    unsure,
  )
  assert.match(longer, /^a sentence says more/)
  assert.deepEqual(await reasons(`${PARCEL} It is insured.`, 'Your package left our depot today.', unsure), [
    'a sentence was dropped: "It is insured."',
  ])
})

test('layout and the order of whole sentences need no model', () =>
  expectAll(unused, [
    [
      ANSWER,
      `\uFEFF- Thanks for **writing** to us!\r\n\r\n- ${PARCEL}\r\n---\r\n* Opened items\u00A0stay with you`,
    ],
    [ANSWER, `${PARCEL} Thanks for writing to us. Opened items stay with you.`],
    [PARCEL, 'Your parcel left\nthe depot today.'],
    ['It’s “done”.', `## It's "done".`],
    ['- apples\n- pears', '- pears\n- apples'],
    ['Pros:\n1. cheap\nCons:\n1. slow', 'Cons:\n1. slow\nPros:\n1. cheap'],
    ['```js\nif (a)\n  b()\n```', '~~~javascript\n  if (a)  \n\n    b()\n~~~'],
    ['| a | b |\n|---|---|\n| 1 | 2 |', 'a|**b**\n:--|--:\n1   | 2'],
    ['$$\nx + 1 = 2\n$$', '\\[x+1=2\\]'],
  ]))

test('a place that says something must be kept', () =>
  expectAll(gullible, [
    [
      '1. Boil the water first.\n2. Add all the pasta.',
      '1. Add all the pasta.\n2. Boil the water first.',
      'a sentence was moved: "Add all the pasta."',
    ],
    [
      'Allowed:\n- cats\nBanned:\n- dogs',
      'Allowed:\n- dogs\nBanned:\n- cats',
      'a sentence was moved: "cats"',
      'a sentence was moved: "dogs"',
    ],
    [
      'Is it in stock? Yes. Is it on sale? No.',
      'Is it in stock? No. Is it on sale? Yes.',
      'a sentence was moved: "No."',
    ],
    [
      'Is it in stock? Yes. Is it on sale? Yes.',
      'Is it in stock? Yes. Is it on sale?',
      'a sentence was dropped: "Yes."',
    ],
  ]))

test('code, formulas and tables must stay, whatever the model would say', () =>
  expectAll(gullible, [
    [
      'Try:\n```\nx = a + b\n```',
      'Use:\n```\nx = a - b\n```',
      'code was changed: "x = a + b" became "x = a - b"',
    ],
    ['```\nif a:\n  b\n  c', '```\nif a:\n  b\nc', 'code was changed: "if a: b c" became "if a: b c"'],
    [
      'def f(a):\n    return max(a)',
      'def f(a):\n    return min(a)',
      'code was changed: "def f(a): return max(a)" became "def f(a): return min(a)"',
    ],
    ['SELECT a FROM b', 'SELECT a FROM c', 'code was changed: "SELECT a FROM b" became "SELECT a FROM c"'],
    ['Done.', 'Done.\n```\nrm x\n```', 'code was added: "rm x"'],
    [
      '| plan | help |\n| free | no |',
      '| plan | help |\n| free | yes |',
      'a table row was changed: "| free | no |" became "| free | yes |"',
    ],
    ['$$a^2 + b$$', '$$a^2 - b$$', 'a formula was changed: "$$a^2 + b$$" became "$$a^2 - b$$"'],
    [
      'Run `npm ci` now.',
      'Run `npm i` now.',
      '"npm ci" is gone: "Run `npm ci` now." became "Run `npm i` now."',
    ],
    ['So x < y here.', 'So x > y here.', '"x < y" is gone: "So x < y here." became "So x > y here."'],
    ['Status: ✅', 'Status: ❌', '"✅" is gone: "Status: ✅" became "Status: ❌"'],
    ['👍', '👎', 'a formula was changed: "👍" became "👎"'],
    ['Run `npm ci` now.', 'Now run npm ci.'],
    ['So we have:\n$$\nx + 1 = 5\n$$', 'So we have x+1 = 5.'],
    ['Glad to help.', 'Happy to help 😊'],
  ]))

test('literals are told from ordinary prose', () => {
  const literalsOf = (text) => splitLiterals(text).literals
  assert.deepEqual(
    literalsOf(
      'Mail a@b.example, see https://b.example/x?y=1. Pass --dry-run, set max_size, $n^2$ or \\(k\\), 3 × 4 = 12.',
    ),
    ['a@b.example', 'https://b.example/x?y=1', '--dry-run', 'max_size', 'n^2', 'k', '3 × 4 = 12'],
  )
  for (const prose of [
    'It costs $5 and ships for $10.',
    'From $5-$10, 24/7, and/or on 3/4/2031.',
    "A well-known `` fact '' -- or `` two ''.",
  ])
    assert.deepEqual(literalsOf(prose), [], prose)
  for (const prose of [
    'Import duties apply (see below);',
    'let me know',
    'Select a plan from the list',
    'x = 5 is the answer.',
  ])
    assert.equal(partsOf(prose)[0].kind, 'sentence', prose)
})

test('guards catch what the model passes, and can be chosen', async () => {
  const [a, b] = ['It takes 5 days.', 'It takes 6 days.']
  assert.deepEqual(await reasons(a, b, gullible), [
    `the meaning changed (number): "5 days" became "6 days" in "${a}"`,
  ])
  assert.deepEqual(await reasons(a, b, gullible, { guards: false }), [])
  assert.deepEqual(await reasons('It is safe.', 'It is not safe.', gullible), [])
  assert.equal(
    (await reasons('It is safe.', 'It is not safe.', gullible, { guards: ['negation'] })).length,
    1,
  )
})

test('the score is the lowest entailment, and no threshold passes a contradiction', async () => {
  const verdict = async (entailment, contradiction, threshold?) => {
    const model = () => ({ entailment, contradiction })
    const { passed, score } = await compare('It is big.', 'It is large.', {
      mode: 'meaning',
      model,
      threshold,
    })
    return [passed, score]
  }
  assert.deepEqual(await verdict(0.02, 0.019), [true, 0.02])
  assert.deepEqual(await verdict(0.019, 0), [false, 0.019])
  assert.deepEqual(await verdict(0.6, 0, 0.8), [false, 0.6])
  assert.deepEqual(await verdict(0.98, 0.02, 0), [false, 0])
})

test('in JSON only the prose is loosened, and ignored text is passed over', async () => {
  const options = { mode: 'meaning', model: byWords }
  const golden = { total: 3, note: PARCEL }
  assert.equal(
    (await compare(golden, { total: 3, note: 'Today your package left the depot.' }, options)).passed,
    true,
  )
  const { detail } = await compare(golden, { total: 4, note: `${PARCEL} It got lost.` }, options)
  assert.equal(detail, 'total: 3 became 4\nnote: a sentence was added: "It got lost."')
  const greeted = await compare(PARCEL, `Sure thing! ${PARCEL}`, {
    ...options,
    model: unused,
    ignore: /^Sure thing!/,
  })
  assert.equal(greeted.passed, true)
})

test('text that is not English must stay word for word, and says so', async () => {
  const foreign = (text) =>
    [...foreignSentences(sidesOf({ before: '', after: text }))].map((part) => part.text)
  for (const text of [
    'Die Bestellung wurde genehmigt.',
    'Votre colis est en route.',
    'Pedido aprobado.',
    '订单已批准。',
    'Да.',
  ])
    assert.deepEqual(foreign(text), [text])
  assert.deepEqual(foreign(`Hello Ann,\n${ANSWER} Wir haben Ihr Konto leider gesperrt. OK. 42`), [
    'Wir haben Ihr Konto leider gesperrt.',
  ])

  const [a, b] = ['Die Bestellung wurde genehmigt.', 'Die Bestellung wurde abgelehnt.']
  const { passed, detail } = await compare(a, b, { mode: 'meaning', model: './absent' })
  assert.equal(passed, false)
  assert.match(detail, /^the model knows only English, .*word for word, and one was changed: "Die Bestellung/)
  assert.deepEqual(await reasons(a, 'Die Bestellung wurde bewilligt.', gullible), [])
})

test('text past the limits fails and names the limit', async () => {
  const long = 'and so on '.repeat(80)
  assert.match(
    (await reasons(`${long}yes`, `${long}no`, unused))[0],
    /^a sentence of over 700 characters must stay/,
  )
  const many = (word) =>
    Array.from({ length: 501 }, (_, index) => `This is ${word} number ${index}.`).join(' ')
  assert.match(
    (await reasons(many('parcel'), many('package'), unused))[0],
    /^501 sentences changed, and at most 500/,
  )
  assert.deepEqual(await reasons(many('parcel'), `${many('parcel')}\n`, unused), [])
})

test('a function that gives no probabilities is an error', async () => {
  const embed = (texts) => texts.map(() => [1, 0])
  for (const model of [
    embed,
    () => true,
    () => {},
    () => ({ entailment: 1 }),
    () => ({ entailment: 3, contradiction: Number.NaN }),
  ])
    await assert.rejects(reasons('It is big.', 'It is large.', model), {
      code: 'LLMH_BAD_ENTAILMENT',
      message: /\{ entailment, contradiction \}/,
    })
})

test('Metrics.sameMeaning gives the same verdicts, and checks its arguments', async () => {
  const metric = Metrics.sameMeaning(ANSWER, { model: byWords })
  const scoreOf = async (text) => {
    const { pass, score, reason } = await metric.evaluate(text)
    return [pass, score, reason]
  }
  assert.deepEqual(await scoreOf(instead('Today your package left the depot.')), [true, 0.9, undefined])
  assert.deepEqual(await scoreOf(instead('')), [false, 0, `a sentence was dropped: "${PARCEL}"`])
  assert.deepEqual(await scoreOf(' '), [false, 0, 'the text is empty'])
  for (const args of [
    [''],
    [ANSWER, 0.8],
    [ANSWER, { treshold: 1 }],
    [ANSWER, { threshold: 2 }],
    [ANSWER, { guards: ['x'] }],
    [ANSWER, { model: 1 }],
  ])
    assert.throws(() => Metrics.sameMeaning(...args), {
      code: 'LLMH_BAD_ARGUMENT',
      message: /^Metrics\.sameMeaning: /,
    })
})

test('no word of any text escapes the comparison', async () => {
  const piece = fc.constantFrom(
    '\n',
    '\n\n',
    '```',
    '`',
    '$$',
    '$',
    '\\[',
    '\\]',
    '|',
    '|---|',
    '- ',
    '1. ',
    '# ',
    '**',
    ':',
    '. ',
    ' ',
    '  ',
    '{',
    'x = ',
    'word',
    'Word',
  )
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''))
  const doubtful = () => ({ entailment: 0, contradiction: 0 })
  await fc.assert(
    fc.asyncProperty(text, text, async (start, end) => {
      const around = (word) => `${start} two ${word} ${end}`
      assert.deepEqual(await reasons(around('cats'), around('cats'), unused), [])
      assert.notDeepEqual(await reasons(around('cats'), around('dogs'), doubtful, { guards: false }), [])
    }),
    { seed: 1, numRuns: 200 },
  )
})
