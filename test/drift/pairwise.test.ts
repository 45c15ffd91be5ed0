// Every judge here is scripted. No verdict came from a model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { measureDrift } from '../../src/drift/drift.ts'
import { readRuling } from '../../src/drift/pairwise/kept-verdicts.ts'
import { transcriptOf } from '../../src/trial/judge-trial.ts'
import { LEXICAL, markdownOf, scorecardOf, scripted } from './samples.ts'

/** Prefers the higher mark, and the first answer where the marks are equal. */
function byMark(prompt) {
  const [first, second] = [...prompt.matchAll(/mark (\d)/g)].map(([, mark]) => mark)
  return { reason: `${first} against ${second} <b>`, winner: second > first ? 'second' : 'first' }
}

const marked = (taskType, mark, options?) =>
  scripted((prompt, sample) => `mark ${mark(prompt)} of sample ${sample}`, { taskType, ...options })
const judged = (before, after, options?) =>
  measureDrift(before, after, { ...LEXICAL, judge: { client: byMark }, ...options })

test('a judge finds worse and better by task type, where no measure sees a regression', async () => {
  const marks = { chat: (at) => (at < 11 ? 4 : 6), code: () => 6, mixed: (at) => 4 + (at % 3), tiny: () => 4 }
  const side = (mark?) =>
    Object.entries(marks).flatMap(([name, own]) =>
      marked(name, mark ?? own, name === 'tiny' && { prompts: 4 }),
    )
  const [before, after] = [side(() => 5), side()]
  assert.equal((await measureDrift(before, after, LEXICAL)).hasRegression, false)
  const report = { before: 'a', after: 'b', ...(await judged(before, after)) }
  assert.deepEqual(
    report.judge.tasks.map(({ taskType, wins, ties, losses, verdict }) => [
      taskType,
      wins,
      ties,
      losses,
      verdict,
    ]),
    [
      ['chat', 3, 0, 33, 'worse'],
      ['code', 36, 0, 0, 'better'],
      ['mixed', 12, 12, 12, 'not-detected'],
      ['tiny', 0, 0, 12, 'too-few-prompts'],
    ],
  )
  assert.equal(report.hasRegression, true)
  assert.equal(report.judge.pairs[0].winner, 'before')
  const printed = scorecardOf(report)
  assert.match(printed, /^ +chat +12 +3 +0 +33 +8% +0% to 27% +worse: REGRESSION$/m)
  assert.match(
    printed,
    /^a → b: Regression, by the judge: worse in 1, better in 1, too few prompts in 1 of 4 task types\./m,
  )
  assert.match(markdownOf(report), /\| `chat` \| 12 \| 3 \| 0 \| 33 \|[^]*`5 against 4 <b>`/)
})

test('task types that are each too small give a verdict together', async () => {
  const side = (mark) =>
    marked('chat', () => mark).map((sample) => ({ ...sample, taskType: `file of ${sample.promptId}` }))
  const report = await judged(side(5), side(4))
  assert.deepEqual([report.hasRegression, report.judge.overall.prompts], [true, 12])
  assert.match(
    scorecardOf(report),
    /^a → b: Regression, by the judge: worse overall; too few prompts in 12 of 12 task types\./m,
  )
})

test('a judge that goes by the order finds nothing, and the report says why', async () => {
  const after = scripted((_, sample) => `mark 5 in sample ${sample}`)
  const report = await judged(
    marked('chat', () => 5),
    after,
  )
  const [{ ties, inconsistent, verdict }] = report.judge.tasks
  assert.deepEqual([ties, inconsistent, verdict], [36, 36, 'not-detected'])
  assert.match(scorecardOf(report), /36 of 36 pairs .* Try a stronger judge/)
})

test('only prompts with no check are judged, and each distinct pair once', async () => {
  let calls = 0
  const judge = { client: (prompt) => (calls++, byMark(prompt)) }
  const side = (mark) => [
    ...scripted((at) => `mark ${at < 2 ? mark : 5}`),
    ...scripted(() => ({ response: `mark ${mark}`, passed: true }), { taskType: 'sums', prompts: 5 }),
  ]
  const { judge: verdicts, notes } = await judged(side(5), side(6), { judge })
  assert.deepEqual([calls, verdicts.tasks.length], [4, 1])
  assert.match(notes.join(), /Not judged: 5 prompts with a check/)
  assert.equal((await judged(side(5), side(6), { judgeAll: true })).judge.tasks.length, 2)
})

test('a pair with no verdict is no tie, and a judge that gives none is an error', async () => {
  const [before, after] = [marked('chat', () => 5), marked('chat', () => 6)]
  const client = (prompt) => (prompt.includes('Question 3') ? 'Hm.' : byMark(prompt))
  const report = await judged(before, after, { judge: { client } })
  assert.deepEqual([report.judge.failures.length, report.judge.tasks[0].prompts], [3, 11])
  assert.match(scorecardOf(report), /^a → b: Incomplete: no verdict on 3 pairs\./m)
  for (const count of [3, 36]) {
    await assert.rejects(judged(before.slice(0, count), after, { judge: { client: () => 'Hm.' } }), {
      code: 'LLMH_JUDGE_FAILED',
      message: /no JSON object with a winner/,
    })
  }
})

test('a bad judge is named, and a bare client is never shown', async () => {
  const samples = marked('chat', () => 5)
  for (const [options, message] of [
    [{ judge: 'gpt-4o' }, /names no provider.*openai:gpt-4o/],
    [{ judge: 'opnai:gpt-4o' }, /Did you mean "openai"/],
    [{ judge: 'missing.js' }, /no module/],
    [{ judge: { apiKey: 'hidden' } }, /^(?!.*hidden)judge must be a name/],
    [{ judge: undefined, rubric: 'Kind.' }, /A rubric needs a judge/],
    [{ rubric: ' ' }, /rubric must be/],
  ] as const)
    await assert.rejects(judged(samples, samples, options), { code: 'LLMH_BAD_ARGUMENT', message })
})

test('the judge of a trial is shown the whole conversation', () => {
  const messages = [
    { role: 'user', content: 'Where?' },
    { role: 'assistant', content: [{ type: 'tool_use', id: '1', name: 'find', input: { id: 7 } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: '1', content: 'Leeds' }] },
  ]
  assert.equal(
    transcriptOf({
      method: 'POST',
      url: 'http://127.0.0.1:9/v1/messages',
      json: { system: 'Be brief.', messages },
    }),
    'system: Be brief.\n\nuser: Where?\n\nassistant: Tools called: [{"name":"find","arguments":{"id":7}}]\n\ntool: Leeds',
  )
})

test('a kept verdict of version 1 is read, and any other file is passed over', () => {
  const frozen = (name) => readRuling(fileURLToPath(new URL(`../frozen/${name}`, import.meta.url)))
  assert.deepEqual(frozen('verdict-1.json'), {
    winner: 'after',
    consistent: true,
    reasons: ['Scripted.', 'Also scripted.'],
  })
  for (const name of ['golden-1.json', 'version-1.yml', 'none.json']) assert.equal(frozen(name), undefined)
})
