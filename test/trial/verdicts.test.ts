// Which runs a trial asks for, and what it makes of them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runOfText } from '../../src/compare/run.ts'
import { buildReport } from '../../src/trial/build-report.ts'
import { noRuns } from '../../src/trial/evidence.ts'
import { gather } from '../../src/trial/trial.ts'

const usage = { calls: 1, inputTokens: 1, outputTokens: 1, durationMs: 1 }
const said = (days) => `You have ${days} days.`
const RUNS = {
  '+': { ...runOfText(said(30), true), usage },
  '-': { ...runOfText('I do not know.', false), usage },
  // It passes, and states another fact.
  o: { ...runOfText(said(14), true), usage },
  s: { replies: [], passed: false, usage, stop: { tool: 'search', kind: 'function' } },
}

/** Each side of a test is a string of `RUNS`, which repeats. 29 tests that always pass stand beside it. */
async function trialOf(own, { beside = 29, ...more } = {}) {
  const steady = { live: '+', control: '+', samples: own.samples && '+++' }
  const scripts = new Map(
    [own, ...Array(beside).fill(steady)].map((script, at) => [
      {
        names: [{ file: 'a.js', title: String(at) }],
        questions: new Map(),
        recorded: [RUNS['+']],
        samples: script.samples?.split('').map((run) => RUNS[run]),
        ...noRuns(),
      },
      script,
    ]),
  )
  const form = {
    kind: 'tests',
    evidence: [...scripts.keys()],
    unusedSamples: [],
    plan: { replaced: [], notes: [] },
    spent: () => 0,
    async run(wanted, side) {
      for (const each of wanted) {
        const script = scripts.get(each)[side]
        if (script === 'gone') each[side].errors.push('Status 404.')
        else each[side].runs.push(RUNS[script[each[side].runs.length % script.length]])
      }
    },
  }
  const rules = { kind: 'tests', isSwapped: true, ...more }
  await gather(form, rules)
  const report = await buildReport(form, rules, { config: {} })
  const tried = report.tests.find(({ title }) => title === '0')
  const exit = report.hasRegression ? 1 : report.isComplete ? 0 : 3
  const control = form.evidence[0].control.runs.length
  return { ...tried, report, told: `${tried.verdict} after ${tried.runs} and ${control}, exit ${exit}` }
}

test('a test gets the runs that its verdict needs, and no others do', async () => {
  for (const [own, expected] of [
    [{ live: '+', control: '-' }, 'passed after 1 and 0, exit 0'],
    [{ live: '-', control: '+' }, 'broken after 5 and 5, exit 1'],
    [{ live: '-', samples: '+++' }, 'broken after 7 and 0, exit 1'],
    [{ live: '-+', control: '-+' }, 'flaky after 2 and 1, exit 0'],
    [{ live: '-+', samples: '+-+' }, 'flaky after 2 and 0, exit 0'],
    [{ live: '-', control: '-' }, 'flaky after 3 and 3, exit 0'],
    [{ live: '-+', samples: '+++' }, 'undecided after 2 and 0, exit 3'],
    [{ live: '-', control: 'gone' }, 'undecided after 2 and 0, exit 3'],
    [{ live: 's', control: 's' }, 'undecided after 1 and 1, exit 3'],
    [{ live: 's', control: '+' }, 'broken after 5 and 5, exit 1'],
  ]) {
    const { told, report, runs } = await trialOf(own)
    assert.equal(told, expected, JSON.stringify(own))
    assert.equal(
      report.tests.reduce((sum, each) => sum + each.runs, 0),
      runs + 29,
    )
  }
})

test('a suite that mostly fails on both models decides nothing', async () => {
  const { told, reason } = await trialOf({ live: '-', control: '-' }, { beside: 1 })
  assert.equal(told, 'undecided after 3 and 3, exit 3')
  assert.match(reason, /fails on the control too/)
})

test('with no model named, a fact that all samples state and no live run does fails the trial', async () => {
  const changed = await trialOf({ live: 'o', samples: '+++' }, { isSwapped: false })
  assert.deepEqual(
    [changed.told, changed.changes[0].summary],
    ['passed after 8 and 0, exit 1', 'The answer: 30 → 14'],
  )
  for (const [own, expected] of [
    [{ live: 'oo+', samples: '+++' }, 'passed after 3 and 0, exit 0'],
    [{ live: 'o', samples: '+-+' }, 'passed after 1 and 0, exit 0'],
    [{ live: '-' }, 'undecided after 4 and 0, exit 3'],
  ])
    assert.equal((await trialOf(own, { isSwapped: false })).told, expected)
  assert.equal((await trialOf({ live: 'o', samples: '+++' })).told, 'passed after 1 and 0, exit 0')
})

test('a fixed number of runs is kept, and too few give no certainty', async () => {
  const own = { live: '-', control: '+' }
  assert.equal((await trialOf(own, { fixed: 5 })).told, 'broken after 5 and 5, exit 1')
  const { told, reason, report } = await trialOf(own, { fixed: 2 })
  assert.deepEqual([told, report.liveRuns], ['undecided after 2 and 2, exit 3', 62])
  assert.match(reason, /Leave out --samples/)
})

test('one test says nothing of a suite', async () => {
  const { report } = await trialOf({ live: '+' }, { beside: 0 })
  assert.match(report.suite.summary, /^Undecided as a whole: 1 test is too few/)
})
