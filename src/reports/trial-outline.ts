// What `llmh try-model` and `llmh sample` say.
import { dollars } from '../base/figures.ts'
import { sum } from '../base/moments.ts'
import { counted } from '../base/terminal/printable.ts'
import { truncate } from '../base/terminal/text.ts'
import type { Change } from '../compare/change.ts'
import type { Usage } from '../models/usage.ts'
import type { Advice } from '../recording/frozen-tools.ts'
import type { SampleReport } from '../trial/command/take-samples.ts'
import type { TestFailure, TestVerdict, TrialReport, TriedTest } from '../trial/report.ts'
import {
  changeDetails,
  findingSection,
  notesSection,
  suiteLine,
  unusedSamplesSection,
} from './change-details.ts'
import { judgeHeadline, judgeSection } from './drift/verdicts.ts'
import { andMore, type Detail, type Item, line, type Line, type Outline, type Section } from './outline.ts'
import { MOST_ROWS } from './shared-sections.ts'
import { firstLines } from './terminal.ts'

const LABELS: Record<TestVerdict, string> = {
  broken: 'BROKEN',
  undecided: 'undecided',
  flaky: 'flaky',
  untried: 'not tried',
  'failed-before': 'fails in replay',
  passed: 'ok',
}
const FAILURES_SHOWN = 2
const LINES_SHOWN = 8

const DEPARTING =
  'The recording was an odd one, or the model has changed since. Once you commit these samples, llmh takes their answers as normal. If they are wrong, restore the samples from git.'

const percent = (share: number): string => (share * 100).toFixed(0)
const own = (cells: string[]): Line[] => cells.map((cell) => [cell])

function nameOf({ file, title }: { file: string; title: string }): Line {
  return line`${title.startsWith(file) ? title : `${file} > ${title}`}`
}

function labelOf({ verdict, isChanged }: TriedTest, { kind }: TrialReport): string {
  return isChanged && (kind === 'requests' || verdict !== 'broken') ? 'CHANGED' : LABELS[verdict]
}

function testTable(tests: readonly TriedTest[], report: TrialReport): Detail[] {
  const isOfTests = report.kind === 'tests'
  const rows = tests.map((test) => {
    const { passed, runs, passRate, interval, control } = test
    const rate =
      passRate === undefined || interval === undefined
        ? ''
        : `${percent(passRate)}% (${interval.map(percent).join('–')}%)`
    const beside =
      control === undefined
        ? '-'
        : `${isOfTests ? `${control.passed}/` : ''}${control.runs} ${control.source === 'samples' ? 'sampled' : 'live'}`
    return [
      ...own([labelOf(test, report), ...(isOfTests ? [`${passed}/${runs}`, rate] : [`${runs}`]), beside]),
      nameOf(test),
    ]
  })
  const head = ['Result', ...(isOfTests ? ['Passed', 'Rate (95% interval)'] : ['Replies']), 'Control', 'Test']
  return rows.length === 0 ? [] : [{ table: [own(head), ...rows] }]
}

function failedWith(message: string, all: boolean): Detail {
  const lines = message.split('\n').filter((each) => each.trim() !== '')
  const shown = all ? lines : lines.map((each) => truncate(each, 300))
  return { text: firstLines(shown.join('\n'), all, LINES_SHOWN).replace(/^/gm, '  ') }
}

function failureDetails({ samples, message, changes }: TestFailure, all: boolean): Detail[] {
  const runs = `${samples.length === 1 ? 'Run' : 'Runs'} ${samples.join(', ')}`
  return [
    [
      changes.length === 0
        ? `${runs} got the same replies as the recording, and failed with:`
        : `${runs} failed with:`,
    ],
    failedWith(message, all),
    ...changeDetails(changes, all ? Infinity : 3),
  ]
}

/** What the calls at which an undecided test stopped have otherwise, beyond their wording. */
function atFrozenTool({ verdict, failures }: TriedTest): Change[] {
  const changes = verdict === 'undecided' ? (failures[0]?.changes ?? []) : []
  return changes.filter(({ kind }) => kind === 'other-arguments')
}

function testItem(test: TriedTest, report: TrialReport, all: boolean): Item[] {
  const { verdict, reason, changes, failures, providerErrors, isChanged } = test
  // A flaky test's failures say nothing of the model, and every stop at a frozen tool has the same cure.
  const explains =
    all ||
    verdict === 'broken' ||
    (verdict === 'undecided' && failures.some(({ stoppedAt }) => stoppedAt === undefined))
  const shown = explains ? failures.slice(0, all ? Infinity : FAILURES_SHOWN) : []
  const showsChanges =
    shown.length === 0 && (all || isChanged || (verdict === 'undecided' && failures.length === 0))
  const details = [
    ...(reason === undefined || (verdict === 'failed-before' && !all) ? [] : [line`${reason}`]),
    ...(showsChanges || (isChanged && verdict !== 'broken')
      ? changeDetails(changes, all ? Infinity : MOST_ROWS)
      : []),
    ...(explains ? [] : changeDetails(atFrozenTool(test), MOST_ROWS)),
    ...shown.flatMap((failure) => failureDetails(failure, all)),
    ...(explains ? andMore(failures.length - shown.length) : []),
    ...(providerErrors.length > 0
      ? [
          line`Not counted: ${[counted(providerErrors.length, 'run')]} in which the provider failed. ${providerErrors.at(-1)!}`,
        ]
      : []),
  ]
  return details.length === 0 ? [] : [{ line: line`${nameOf(test)}: ${[labelOf(test, report)]}`, details }]
}

/** Tests of which just the same is said share one item. */
function joinAlike(items: readonly Item[]): Item[] {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    const key = JSON.stringify(item.details)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups.values()].map(([first, ...rest]) =>
    rest.length === 0
      ? first!
      : {
          ...first!,
          line: line`${first!.line}, and so ${[rest.length === 1 ? 'is 1 more test' : `are ${rest.length} more tests`]}`,
        },
  )
}

function usageRow(
  name: string,
  { calls, inputTokens, outputTokens, cost, unpriced, durationMs, approximate }: Usage,
): Line[] {
  const about = approximate ? '~' : ''
  const number = (value: number, maximumFractionDigits = 0): string =>
    value.toLocaleString('en-US', { maximumFractionDigits })
  return own([
    name,
    number(calls, 1),
    about + number(inputTokens),
    about + number(outputTokens),
    unpriced > 0 ? 'unknown' : about + dollars(cost),
    durationMs < 1000 ? `${number(durationMs)} ms` : `${number(durationMs / 1000, 1)} s`,
  ])
}

function adviceSection(advice: readonly Advice[]): Section {
  return {
    heading: 'Frozen tools',
    items: advice.map(({ lead, line: text }) => ({ line: line`${lead}`, details: [{ text }] })),
  }
}

function whyIncomplete({ stoppedBy, tests, judge }: TrialReport): string {
  const has = (verdict: TestVerdict): boolean => tests.some((test) => test.verdict === verdict)
  if (stoppedBy !== undefined) return `It was stopped${stoppedBy === 'max-cost' ? ' at --max-cost' : ''}`
  if (has('undecided')) return 'Some tests are undecided'
  if (tests.some(({ providerErrors }) => providerErrors.length > 0)) return 'The provider failed in some runs'
  if (has('untried')) return 'Some tests did not run live'
  if (judge?.failures.length) return 'The judge failed on some answers'
  if (tests.every(({ verdict }) => verdict === 'failed-before')) return 'No test passes in replay'
  return has('failed-before') ? 'Some tests fail in replay' : 'Some samples could not be used'
}

function openingOf(report: TrialReport): Line {
  const { tests, model, isComplete, findings, suite, judge } = report
  const labels = tests.map((test) => labelOf(test, report))
  const counts = [...new Set(labels)].map((label) => {
    const word =
      label === LABELS.passed
        ? report.kind === 'tests'
          ? 'passed'
          : 'unchanged'
        : label === LABELS['failed-before']
          ? 'failing in replay'
          : label.toLowerCase()
    return `${labels.filter((each) => each === label).length} ${word}`
  })
  const on = model === undefined ? ['Live'] : line`On ${model}`
  const judged = judge === undefined ? '' : ` ${judgeHeadline(judge, 'test file')}`
  const gap = isComplete ? '' : ` ${whyIncomplete(report)}, so the check is incomplete.`
  // Beside a broken test, "nothing moved" must not read as if it were of that test too.
  const scope = report.hasRegression && suite.verdict === 'not-detected' ? ' Across the suite:' : ''
  return line`${on}, of ${[counted(tests.length, 'test')]}: ${[counts.join(', ')]}.${[gap + scope]} ${suiteLine(findings, suite)}${[judged]}`
}

/** The notes, with those that follow from the figures. */
export function notesOfTrial({ notes, before, after, spent, liveRuns, kind }: TrialReport): string[] {
  const took = counted(liveRuns, kind === 'tests' ? 'live run' : 'call')
  return [
    ...notes,
    ...(before.approximate || after.approximate
      ? ['~ Some replies state no usage, so their tokens are reckoned from the length of the text.']
      : []),
    `The trial took ${took}${spent === undefined ? '' : `, and cost ${dollars(spent)}`}.`,
  ]
}

export function outlineTrial(report: TrialReport, all = false): Outline {
  const { model, tests, findings, before, after } = report
  const listed = tests.filter(({ verdict, isChanged }) => all || isChanged || verdict !== 'passed')
  const items = tests.flatMap((test) => testItem(test, report, all))
  const usage = [
    own(['One run', 'Calls', 'Tokens in', 'Tokens out', 'Cost', 'Latency']),
    usageRow('recorded', before),
    usageRow('live', after),
  ]
  const passed = tests.length - listed.length
  const differing = tests.filter((test) => !listed.includes(test) && test.changes.length > 0).length
  const rest = `--all also lists ${counted(passed, 'test')} that passed${differing > 0 ? `, and shows what ${differing} of them said or did otherwise than before` : ''}.`
  return {
    title: model === undefined ? ['Trial of the recorded models'] : line`Trial of ${model}`,
    opening: openingOf(report),
    sections: [
      findingSection(findings),
      {
        heading: 'Tests',
        opening: testTable(listed, report),
        items: [],
        ending: listed.length + differing > 0 && passed > 0 ? [[rest]] : [],
      },
      { heading: 'Details', items: all ? items : joinAlike(items) },
      adviceSection(report.advice),
      unusedSamplesSection(report.unusedSamples),
      judgeSection(report.judge, 'test file'),
      { heading: 'Usage', opening: before.calls + after.calls > 0 ? [{ table: usage }] : [], items: [] },
      notesSection(notesOfTrial(report)),
    ],
  }
}

export function outlineSamples(report: SampleReport, all = false): Outline {
  const { samples, tests, proposed, advice, stoppedBy, spent, notes } = report
  const sampled = tests.filter(({ runs }) => runs > 0)
  const departing = tests.filter(({ changes }) => changes.length > 0)
  const uneven = tests.filter(
    ({ passed, runs }) => all || passed < runs || (runs < samples && stoppedBy === undefined),
  )
  const items = uneven.map(({ passed, runs, stopped, proposing, message, providerErrors, ...name }) => ({
    line: line`${nameOf(name)}: passed ${passed} of ${[counted(runs, 'run')]}${[stopped > 0 ? `, and ${stopped} stopped at a frozen tool` : '']}${[proposing > 0 ? `, and ${proposing} did not fit a stable golden` : '']}`,
    details: [
      ...(message === undefined ? [] : [failedWith(message, all)]),
      ...(providerErrors.length > 0
        ? [
            line`Not kept: ${[counted(providerErrors.length, 'run')]} in which the provider failed. ${providerErrors.at(-1)!}`,
          ]
        : []),
    ],
  }))
  const [runs, passed] = [sum(tests.map((test) => test.runs)), sum(tests.map((test) => test.passed))]
  const stop = stoppedBy === undefined ? '' : `Stopped${stoppedBy === 'max-cost' ? ' at --max-cost' : ''}. `
  const kept = `Kept ${counted(runs, 'run')} of ${counted(sampled.length, 'test')}, of which ${passed} passed.`
  return {
    title: ['Samples'],
    opening: [`${stop}${kept}${runs > 0 ? ' Commit the .samples.json files beside the cassettes.' : ''}`],
    sections: [
      {
        heading: 'Tests whose runs all differ from their recording',
        items: departing.map((test) => ({
          line: nameOf(test),
          details: changeDetails(test.changes, all ? Infinity : MOST_ROWS),
        })),
        ending: departing.length > 0 ? [[DEPARTING]] : [],
      },
      { heading: all ? 'Tests' : 'Tests that did not pass every run', items },
      adviceSection(advice),
      {
        heading: 'Goldens',
        items: proposed.map((path) => ({ line: line`${path}` })),
        ending:
          proposed.length > 0
            ? [
                ['Some runs did not fit these. See what they would stop checking, and reject a wrong value:'],
                { command: 'npx llmh review' },
              ]
            : [],
      },
      notesSection([...notes, ...(spent === undefined ? [] : [`The samples cost ${dollars(spent)}.`])]),
    ],
  }
}
