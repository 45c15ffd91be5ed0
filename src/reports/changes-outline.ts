import { percentChange } from '../base/figures.ts'
import { counted } from '../base/terminal/printable.ts'
import {
  type Behaviour,
  BEHAVIOURS,
  type Changes,
  type GoldenChange,
  type TestChange,
} from '../project/changes/model.ts'
import {
  changeDetails,
  findingSection,
  notesSection,
  suiteLine,
  unusedSamplesSection,
} from './change-details.ts'
import { andMore, type Detail, type Item, line, type Line, type Outline, tokensOf } from './outline.ts'
import {
  baselineCounts,
  baselineTable,
  causeItem,
  causeLine,
  MOST_ROWS,
  pendingSection,
  testLine,
} from './shared-sections.ts'

/** Of one test, and of several. */
const VERBS: Record<Behaviour, [string, string]> = {
  fails: ['now gets an error', 'now get an error'],
  refuses: ['now refuses', 'now refuse'],
  'cut-off': ['is now cut off', 'are now cut off'],
  empty: ['now gives an empty answer', 'now give an empty answer'],
  'other-format': ['answers in another format', 'answer in another format'],
  'other-model': ['is answered by another model', 'are answered by another model'],
  'other-tools': ['calls other tools', 'call other tools'],
  'other-arguments': ['gives a tool other arguments', 'give a tool other arguments'],
  'other-calls': ['makes more or fewer calls', 'make more or fewer calls'],
  'other-results': ['gets other results', 'get other results'],
  'other-answer': ['says something else', 'say something else'],
  recovers: ['now answers', 'now answer'],
  reworded: ['only varies', 'only vary'],
  same: ['behaves the same', 'behave the same'],
}

const MOST_CHANGES = 10

const isQuiet = ({ behaviour }: TestChange): boolean => behaviour === 'same' || behaviour === 'reworded'
const sentence = (parts: (string | false | undefined)[]): string[] => {
  const text = parts.filter(Boolean).join(', ')
  return text === '' ? [] : [`${text[0]!.toUpperCase()}${text.slice(1)}.`]
}

function behaviourSentence(all: TestChange[], namesTests: boolean): string[] {
  // A test that was only renamed has not been asked again, and neither has one that was amended.
  const tests = all.filter(
    ({ status, causes, behaviour }) => status === 'changed' || causes.length > 0 || behaviour !== 'same',
  )
  const isAmended = ({ behaviour, amended }: TestChange): boolean => behaviour === 'same' && amended > 0
  const groups = [
    ...BEHAVIOURS.map(
      (behaviour) =>
        [tests.filter((test) => test.behaviour === behaviour && !isAmended(test)), VERBS[behaviour]] as const,
    ),
    [
      tests.filter(isAmended),
      ['is amended, with its old replies', 'are amended, with their old replies'],
    ] as const,
  ].filter(([group]) => group.length > 0)
  return sentence(
    groups.map(
      ([{ length }, [one, several]], index) =>
        `${namesTests && index === 0 ? counted(length, 'test') : length} ${length === 1 ? one : several}`,
    ),
  )
}

function summaryOf({ ref, commit, causes, tests, goldens, baselines, usage, problems }: Changes): Line {
  const [first, ...others] = causes
  const countOf = (status: string): string | false => {
    const { length } = tests.filter((test) => test.status === status)
    return length > 0 && `${counted(length, 'test')} ${status}`
  }
  const tokens = percentChange(tokensOf(usage.before), tokensOf(usage.after))
  const isPriced = usage.before.unpriced + usage.after.unpriced === 0
  const cost = isPriced ? percentChange(usage.before.cost, usage.after.cost) : undefined
  const regressions = baselines.reduce((sum, { comparison }) => sum + comparison.regressions.length, 0)
  const fell = regressions > 0 ? `, with ${counted(regressions, 'regression')}` : ''
  const rest = [
    ...behaviourSentence(tests, first === undefined),
    ...sentence(['added', 'removed', 'renamed'].map(countOf)),
    ...sentence([
      goldens.length > 0 && `${counted(goldens.length, 'golden')} changed`,
      baselines.length > 0 && `${counted(baselines.length, 'baseline')} changed${fell}`,
    ]),
    ...sentence([tokens && `tokens ${tokens}`, cost && `cost ${cost}`]),
  ].join(' ')
  const more = others.length > 0 ? `, and ${counted(others.length, 'more edit')}` : ''
  if (first !== undefined) return line`${causeLine(first)}${[more]}. ${[rest]}`
  if (rest !== '') return [rest]
  if (commit === undefined) return ['Nothing could be compared.']
  return problems.length > 0
    ? line`Nothing that could be read differs from ${ref}.`
    : line`No change in behaviour since ${ref}.`
}

export function notesOnSamples({ tests }: Changes): string[] {
  const bare = tests.filter(
    ({ behaviour, samples }) =>
      !samples && behaviour && ['other-answer', 'other-tools', 'other-arguments'].includes(behaviour),
  ).length
  const outdated = tests.filter(({ needsSamples }) => needsSamples).length
  const command = '"npx llmh sample -- COMMAND"'
  return [
    bare > 0 &&
      `${counted(bare, 'test that differs has', 'tests that differ have')} no samples, so that may be chance. Take some before the next change, with ${command}.`,
    outdated > 0 &&
      `The samples of ${counted(outdated, 'test')} do not hold for the new recordings. If you keep those, run ${command} again.`,
  ].filter((note) => note !== false)
}

function testItem(test: TestChange, most: number): Item {
  const { behaviour = 'same', changes, amended, renamedFrom } = test
  const was = renamedFrom === undefined ? [] : line`, renamed from ${renamedFrom},`
  return {
    line: line`${testLine(test)}${was} ${[VERBS[behaviour][0]]}${[amended > 0 ? ' (amended)' : '']}`,
    details: changeDetails(changes, most),
  }
}

function movedItem(test: TestChange): Item {
  const { status, renamedFrom = '', title, before } = test
  const from = renamedFrom === title ? (before?.path ?? '') : renamedFrom
  return {
    line:
      status === 'renamed'
        ? line`renamed: ${from} → ${testLine(test)}`
        : line`${[status]}: ${testLine(test)}`,
  }
}

function goldenItem({ id, status, before, after, edits }: GoldenChange, most: number): Item {
  const from = status === 'renamed' ? line` from ${before?.path ?? ''}` : []
  const shown = status === 'removed' ? [] : edits
  return {
    line: line`${id}: ${[status]}${from}${[after?.path === id || !after ? '' : ' (pending)']}`,
    details: [
      ...shown
        .slice(0, most)
        .flatMap((edit): Detail[] => [...(edit.place ? [line`${edit.place}:`] : []), { edit }]),
      ...andMore(shown.length - most),
    ],
  }
}

/** `all`: also name the tests that behave the same or are only reworded, and cut no list short. */
export function outlineChanges(changes: Changes, all = false): Outline {
  const { ref, findings, causes, tests, goldens, baselines, amended, pending } = changes
  const most = all ? Infinity : MOST_ROWS
  const compared = tests.filter(({ behaviour }) => behaviour !== undefined)
  const differing = compared.filter((test) => !isQuiet(test))
  const isOnlyMoved = (test: TestChange): boolean =>
    test.status !== 'changed' && (!test.behaviour || isQuiet(test))
  const reworded = compared.filter(({ behaviour }) => behaviour === 'reworded').length
  const quiet = compared.filter(
    (test) => isQuiet(test) && (test.status === 'changed' || test.changes.length > 0),
  )
  const rewordedNote = `--all also shows the ${counted(reworded, 'test')} that only ${reworded === 1 ? 'varies' : 'vary'} as two runs of one model do.`
  const edits = causes.map(causeItem)
  return {
    title: line`Changes since ${ref}`,
    opening:
      changes.suite === undefined || tests.length === 0
        ? summaryOf(changes)
        : line`${suiteLine(findings, changes.suite)} ${summaryOf(changes)}`,
    sections: [
      findingSection(findings),
      {
        heading: 'Worth a look',
        items: [...differing, ...(all ? quiet : [])].map((test) =>
          testItem(test, all ? Infinity : MOST_CHANGES),
        ),
        ending: differing.length > 0 && reworded > 0 && !all ? [[rewordedNote]] : [],
      },
      {
        heading: 'Baselines',
        items: baselines.map(({ name, status, comparison }) => ({
          line: line`${name}: ${[status === 'removed' ? status : baselineCounts(comparison)]}`,
          details: status === 'changed' ? [baselineTable(comparison, most)] : [],
        })),
      },
      { heading: 'Goldens', items: goldens.map((golden) => goldenItem(golden, most)) },
      // The opening has said all of a single short one.
      { heading: 'Requests', items: edits.length === 1 && edits[0]?.details?.length === 0 ? [] : edits },
      { heading: 'Tests', items: tests.filter(isOnlyMoved).map(movedItem) },
      {
        heading: 'Amended',
        items: all ? amended.map((id) => ({ line: line`${id}` })) : [],
        ending:
          amended.length > 0
            ? [
                [
                  `${counted(amended.length, 'cassette holds', 'cassettes hold')} replies that were given to other requests, until recorded again.`,
                ],
              ]
            : [],
      },
      unusedSamplesSection(changes.unusedSamples),
      notesSection(
        [],
        [
          ...(differing.length === 0 && reworded > 0 && !all ? [rewordedNote] : []),
          ...notesOnSamples(changes),
        ],
      ),
      pendingSection(pending),
    ],
  }
}
