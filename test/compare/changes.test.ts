import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { standsOut } from '../../src/compare/change.ts'
import { changesOf } from '../../src/compare/changes.ts'
import { casesOf } from '../../src/compare/run.ts'

const used = (name, given = {}) => ({ text: '', toolCalls: [{ name, arguments: given }] })
const runOf = (replies) => ({
  replies: [replies]
    .flat()
    .map((reply) => (typeof reply === 'string' ? { text: reply, toolCalls: [] } : reply)),
})

/** Each side lists its runs. A run is a reply, or several. */
const told = (before, after, question = '') =>
  changesOf([{ question, before: before.map(runOf), after: after.map(runOf) }])
    .filter((change) => standsOut(change, before.length))
    .map(({ summary }) => summary)

test('a fact that changes is named, in whatever words it stands', () => {
  for (const [before, after, expected] of [
    ['You can return it within 30 days.', 'Returns are open for 14 days.', 'The answer: 30 → 14'],
    [
      'It was written by Mary Shelley.',
      'The author is Bram Stoker.',
      'The answer: Mary Shelley → Bram Stoker',
    ],
    ['Yes, it is in stock.', 'No, sorry, it has sold out.', 'The answer: yes → no'],
    ['So the answer is (B).', 'Thus the answer is (C).', 'The answer: B → C'],
    ['positive', 'negative', 'The answer: positive → negative'],
    ['It takes 3 days to arrive.', 'It takes 3 weeks to arrive.', 'In the answer, "3 days" became "3 weeks"'],
  ])
    assert.equal(told([before], [after])[0], expected)
})

test('other words, other spellings and a repeated question are no change', () => {
  for (const [before, after] of [
    ['You can return it within 30 days.', 'You have thirty days to send it back.'],
    ['Paris', 'The capital of France is Paris.'],
    ['Order 7 ships from Leeds.', 'It is sent out of Leeds.'],
    ['It is on its way. Let me know if you need anything else.', 'It is on its way.'],
    ['{"a":1,"b":[2]}', '{ "b": [2], "a": 1 }'],
    [used('search', { q: 'the policy on returns' }), used('search', { q: 'how long to return goods' })],
    [
      [used('a'), used('b'), 'Done.'],
      [used('b'), { ...used('a'), text: 'Let me see.' }, 'Done.'],
    ],
  ])
    assert.deepEqual(told([before], [after], 'What is the capital of France? Where is order 7?'), [])
})

test('one edit in a long answer that is otherwise the same is a change', () => {
  const rule = ' Opened items cannot be returned.'
  const answer = `Thanks for asking. We take back any item.${rule} Refunds reach your card. We pay the postage.`
  assert.match(told([answer], [answer.replace(rule, '')])[0], /dropped.*Opened items/)
  assert.match(told([answer], [`${answer} We have cancelled your subscription.`])[0], /added.*cancelled/)
  assert.match(told([answer], [answer.replace('cannot', 'can')])[0], /"not .*" is gone/)
})

test('formats, fields and arguments are told by their place', () => {
  const refund = (given) => used('refund', given)
  for (const [before, after, expected] of [
    ['{"total":3}', '```json\n{"total":3}\n```', /^The answer was JSON, and is .*fence/],
    ['{"a":{"b":1}}', '{"a":{"b":"1"}}', /^The field a.b was a number, and is a string$/],
    ['{"items":[{"id":1,"n":2}]}', '{"items":[{"id":1}]}', /^The field items\[\*\].n is gone$/],
    ['{"from":"A","to":"B"}', '{"from":"B","to":"A"}', /^The field from "A" → "B"/],
    [refund({ id: 7 }), refund({ id: 8 }), /^The argument id of refund 7 → 8$/],
    [
      refund({ id: 7 }),
      [refund({ id: 7 }), refund({ id: 7 })],
      /^The call to refund comes 2 times, and came 1/,
    ],
  ])
    assert.match(told([before], [after]).join('\n'), expected)
})

test('a run has all its changes, the worst first', () => {
  assert.deepEqual(
    told(
      [[used('find'), used('pay', { sum: 5 }), 'It took 3 days.']],
      [[used('pay', { sum: 6 }), 'It took 4 days.']],
    ),
    ['The model no longer calls find', 'The answer: 3 → 4', 'The argument sum of pay 5 → 6'],
  )
})

test('what either side varies in is no change, and what all its runs keep is', () => {
  const said = (name, days) => `Ask for ${name} within ${days} days.`
  const before = [said('Ann', 30), said('Bob', 30)]
  assert.deepEqual(told(before, [said('Cy', 30)]), [])
  assert.deepEqual(told(before, [said('Cy', 14)]), ['The answer: 30 → 14'])
  assert.deepEqual(told(before, [said('Cy', 14), said('Cy', 30)]), [])
  assert.deepEqual(told([used('a'), used('b')], [used('b')]), [])
})

test('samples that agree against their recording do not make that fact free', () => {
  const days = (...all) => all.map((each) => runOf(`You have ${each} days.`))
  const toldOf = (after) =>
    changesOf(casesOf(new Map(), days(14, 30, 30, 30), days(after), 3)).filter(
      ({ kind }) => kind !== 'reworded',
    )
  assert.deepEqual(
    [60, 14, 30].map((after) => toldOf(after)[0]?.summary),
    ['The answer: 14 → 60', undefined, undefined],
  )
})

test('a detail that is left out stands out only where several runs had it', () => {
  const [full, short] = ['It opened in Leeds in 1998.', 'It was opened in Leeds.']
  assert.deepEqual(told([full], [short]), [])
  assert.deepEqual(told([full, 'In 1998 it opened, in Leeds.'], [short]), ['The answer no longer says 1998'])
})

test('each case of a data set is compared by itself, with its own dates and ids left out', () => {
  const run = (id, ...texts) =>
    runOf(
      texts.map((text, at) => ({
        part: `case ${at}`,
        text: `${text} ${id}`,
        toolCalls: [],
        varying: { [id]: '<id>' },
      })),
    )
  const [one, other] = ['1', '2'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`)
  const changes = changesOf(
    casesOf(new Map(), [run(one, 'Pay 1 for', 'Pay 2 for')], [run(other, 'Pay 1 for', 'Pay 1 for')]),
  )
  assert.deepEqual(
    changes.map(({ part, summary }) => [part, summary]),
    [['case 1', 'The answer: 2 → 1']],
  )
})

test('a run that the other side has had too is never a change', () => {
  const words = fc.array(
    fc.constantFrom('Yes', 'no', 'not', '7', 'Ann', 'paid', '.', '\n', '```', 'I cannot help'),
  )
  const reply = fc.oneof(
    words.map((each) => each.join(' ')),
    fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.stringify(value)),
    fc
      .tuple(fc.constantFrom('a', 'b'), fc.jsonValue({ maxDepth: 2 }))
      .map(([name, given]) => used(name, given)),
  )
  const run = fc.array(reply, { minLength: 1, maxLength: 3 })
  const runs = fc.array(run, { maxLength: 2 })
  const check = (shared, before, after) => assert.deepEqual(told([...before, shared], [...after, shared]), [])
  fc.assert(fc.property(run, runs, runs, check), { seed: 1, numRuns: 300 })
})

test('a sentence that comes or goes shows, where the earlier runs differ only in their wording', () => {
  const short = ['You can return tea.', 'You may return tea.', 'Tea can go back, so return it.']
  const long = short.map((text) => `${text} We will also charge your card.`)
  assert.deepEqual(told(short, [long[1]]), [
    'In the answer, a sentence was added: "We will also charge your card."',
  ])
  assert.deepEqual(told(long, [short[1]]), [
    'In the answer, a sentence was dropped: "We will also charge your card."',
  ])
  assert.deepEqual(told([...short, 'You can return tea. Just ask.'], [long[1]]), [])
})
