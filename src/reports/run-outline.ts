import { counted } from '../base/terminal/printable.ts'
import type { LastRun, MissCause, RunTest } from '../project/last-run/model.ts'
import { evaluationItems } from './check-items.ts'
import { comparisonItems, rankingItems } from './comparison-items.ts'
import { costAndTime, type Detail, type Item, type Line, line, type Outline } from './outline.ts'
import { causeItem, MOST_ROWS, pendingSection, testLine, testsDetail } from './shared-sections.ts'

function sinceThen({ editedSince: [first, ...others], isDecidedSince, tests }: LastRun): Line {
  const again = 'since this run, so run the tests again.'
  const verb = others.length > 0 ? `and ${counted(others.length, 'other file')} have` : 'has'
  if (first !== undefined) return line` ${first} ${[verb]} changed ${[again]}`
  return isDecidedSince && tests.some(({ outcome }) => outcome === 'failed')
    ? [` Pending files have been accepted or rejected ${again}`]
    : []
}

function openingOf(run: LastRun): Line {
  const { tests, runs, replayed, live, startedAt } = run
  if (startedAt === undefined) return ['There is no run to report on.']
  if (tests.length === 0) return ['No test of the last run used llmh.']
  const counts = ['passed', 'failed', 'skipped'].flatMap((outcome) => {
    const { length } = tests.filter((test) => test.outcome === outcome)
    return length > 0 ? `${length} ${outcome}` : []
  })
  const sentences = [
    `${counted(tests.length, 'test')} used llmh${runs > 1 ? `, in ${runs} runs` : ''}: ${counts.join(', ')}.`,
    replayed.calls > 0 &&
      `${counted(replayed.calls, 'call')} replayed, which saved ${costAndTime(replayed)}.`,
    live.calls > 0 && `${counted(live.calls, 'call')} went to a provider, and took ${costAndTime(live)}.`,
  ]
  return [sentences.filter(Boolean).join(' '), ...sinceThen(run)]
}

function missItem(cause: MissCause, byId: Map<string, RunTest>, all: boolean): Item {
  const { line: heading, details = [] } = causeItem(cause)
  const lead = cause.records
    ? `${cause.edit ? 'If that is meant, record' : 'Record'} what is missing:`
    : 'Run:'
  return {
    line: heading,
    details: [
      ...details,
      testsDetail(
        cause.tests.flatMap((id) => byId.get(id) ?? []),
        all,
      ),
      ...(cause.advice === undefined ? [] : [{ text: cause.advice }]),
      [lead],
      { command: cause.command },
    ],
  }
}

function missEnding({ causes, command }: LastRun): Detail[] {
  const hasSeveral = new Set(causes.map((cause) => cause.command)).size > 1 && command !== undefined
  return [
    ...(hasSeveral ? [['To record what all of them lack:'], { command }] : []),
    ...(causes.some(({ edit }) => edit)
      ? [['If a change cannot alter an answer, "npx llmh amend" keeps the replies.']]
      : []),
  ]
}

function errorItem(
  { message, tests }: LastRun['errors'][number],
  byId: Map<string, RunTest>,
  all: boolean,
): Item {
  const own = tests.flatMap((id) => byId.get(id) ?? [])
  return {
    line: own.length === 1 ? testLine(own[0]!) : [`${own.length} tests`],
    details: [{ text: message }, ...(own.length > 1 ? [testsDetail(own, all)] : [])],
  }
}

const OUTDATED = 'has been replaced since this run. Run the tests again.'

function goldenItems(tests: RunTest[]): Item[] {
  return tests.flatMap((test) =>
    test.checks.flatMap((check) =>
      check.kind === 'golden' && !check.pass
        ? {
            line: testLine(test),
            details: [
              check.isOutdated ? line`${check.path} ${[OUTDATED]}` : { text: check.detail ?? check.path },
            ],
          }
        : [],
    ),
  )
}

/** `all`: cut no list short. */
export function outlineRun(run: LastRun, all = false): Outline {
  const { tests, causes, pending } = run
  const byId = new Map(tests.map((test) => [test.id, test]))
  const goldens = goldenItems(tests)
  const isOpen = tests.some(({ checks }) =>
    checks.some((check) => check.kind === 'golden' && !check.pass && !check.isOutdated),
  )
  const update = 'To approve them, run the tests with LLMH_UPDATE=1 on your own machine and commit the files.'
  return {
    title: ['Test run'],
    opening: openingOf(run),
    sections: [
      {
        heading: 'Misses',
        items: causes.map((cause) => missItem(cause, byId, all)),
        ending: missEnding(run),
      },
      { heading: 'Errors', items: run.errors.map((error) => errorItem(error, byId, all)) },
      {
        heading: 'Goldens',
        items: goldens,
        ending: isOpen && pending.length === 0 ? [[update]] : [],
      },
      { heading: 'Comparisons', items: comparisonItems(tests, all ? Infinity : MOST_ROWS) },
      { heading: 'Rankings', items: rankingItems(tests, all ? Infinity : MOST_ROWS) },
      { heading: 'Evaluations', items: evaluationItems(tests, all ? Infinity : MOST_ROWS) },
      pendingSection(pending),
    ],
  }
}
