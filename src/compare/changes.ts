// The one function from the runs on two sides to what has changed between them. A change is something that all runs
// of one side agree on and no run of the other has, so whatever a side varies in by itself is none.
import type { Json } from '../base/json/json.ts'
import { counted } from '../base/terminal/printable.ts'
import { embeddedJson, type Format, formatOf, type Trouble, troubleOf } from './answer-form.ts'
import { AGREEING_RUNS, type Change, shiftOf, standsOut, worstFirst } from './change.ts'
import { compareFields } from './fields.ts'
import { type Case, describeReply, describeToolCall, isAnswer, type Reply, type Run } from './run.ts'
import { textChanges } from './text-changes.ts'

/** The answers of each run, or those at one place in each. */
type Answers = Reply[][]

const TROUBLES: Record<Trouble, [now: string, before: string]> = {
  fails: ['The call now fails', 'The call no longer fails'],
  refuses: ['The model now refuses', 'The model no longer refuses'],
  'cut-off': ['The answer is now cut off at the token limit', 'The answer is no longer cut off'],
  empty: ['The answer is now empty', 'The answer is no longer empty'],
}

const callsOf = ({ replies }: Run): Reply['toolCalls'] => replies.flatMap(({ toolCalls }) => toolCalls)
const linesOf = (texts: string[]): string => texts.join('\n')

function toolChanges({ before, after }: Case): Change[] {
  const namesOf = (run: Run): string[] => callsOf(run).map(({ name }) => name)
  const { lost, gained } = shiftOf(before.map(namesOf), after.map(namesOf))
  const inAll = [...new Set(namesOf(before[0]!))].filter((name) =>
    [...before, ...after].every((run) => namesOf(run).includes(name)),
  )
  const shown = (run: Run, names: string[]): string | undefined =>
    linesOf(
      callsOf(run)
        .filter(({ name }) => names.includes(name))
        .map(describeToolCall),
    ) || undefined
  const summary = [
    lost.length > 0 && `no longer calls ${lost.join(', ')}`,
    gained.length > 0 && `now calls ${gained.join(', ')}`,
  ]
    .filter(Boolean)
    .join(', and ')
  const ofNames: Change[] = summary
    ? [
        {
          kind: 'other-tools',
          summary: `The model ${summary}`,
          before: shown(before[0]!, lost),
          after: shown(after[0]!, gained),
        },
      ]
    : []
  const ofArguments = inAll.flatMap((tool) => {
    const given = (run: Run): Json[] =>
      callsOf(run)
        .filter(({ name }) => name === tool)
        .map((call) => call.arguments)
    return compareFields(before.map(given), after.map(given)).changes.map(
      ({ type, place, what }): Change => ({
        kind: 'other-arguments',
        summary: `${place ? `The argument ${place} of` : 'The call to'} ${tool} ${what}`,
        ...(type === 'added' && { slight: true }),
        ...((type !== 'value' || place === '') && {
          before: shown(before[0]!, [tool]),
          after: shown(after[0]!, [tool]),
        }),
      }),
    )
  })
  return [...ofNames, ...ofArguments]
}

function contentChanges(question: string, before: Answers, after: Answers): Change[] {
  const formatsOf = (answers: Reply[]): Format[] => answers.map(({ text }) => formatOf(text))
  const { lost, gained } = shiftOf(before.map(formatsOf), after.map(formatsOf))
  const [was] = lost
  const is = gained[0] ?? formatsOf(after[0]!)[0]
  const changes: Change[] =
    was === undefined ? [] : [{ kind: 'other-format', summary: `The answer was ${was}, and is ${is}` }]
  const jsonOf = (answers: Reply[]): Json[] =>
    answers.flatMap(({ text }) => [embeddedJson(text)?.json].filter((json) => json !== undefined))
  const isJson = [...before, ...after].every((answers) => jsonOf(answers).length > 0)
  const fields = isJson ? compareFields(before.map(jsonOf), after.map(jsonOf)) : undefined
  for (const { type, place, what } of fields?.changes ?? []) {
    const kind = type === 'value' ? 'other-answer' : 'other-format'
    changes.push({ kind, summary: `${place ? `The field ${place}` : 'The JSON'} ${what}` })
  }
  const textOf = (answers: Reply[]): string =>
    linesOf(answers.map(({ text }) => (fields ? (embeddedJson(text)?.around ?? text) : text))) +
    (fields ? `\n${fields.textOf(jsonOf(answers))}` : '')
  for (const change of textChanges(question, before.map(textOf), after.map(textOf)))
    changes.push({ kind: 'other-answer', ...change })
  return changes
}

function changesAt(question: string, before: Answers, after: Answers): Change[] {
  const troublesOf = (answers: Reply[]): Trouble[] => answers.flatMap((answer) => troubleOf(answer) ?? [])
  const { lost, gained } = shiftOf(before.map(troublesOf), after.map(troublesOf))
  const sound = (side: Answers): Answers =>
    side
      .map((answers) => answers.filter((answer) => troubleOf(answer) === undefined))
      .filter(({ length }) => length > 0)
  const [old, fresh] = [sound(before), sound(after)]
  const isLost = old.length === before.length && fresh.length === 0
  // Runs that all go wrong may do so in different ways.
  const troubles = gained.length === 0 && isLost ? troublesOf(after[0]!).slice(0, 1) : gained
  const changes: Change[] = [
    ...troubles.map((kind) => ({ kind, summary: TROUBLES[kind][0] })),
    ...(troubles.length > 0 ? [] : lost).map((kind) => ({
      kind: 'recovers' as const,
      summary: TROUBLES[kind][1],
    })),
  ]
  const isSoundOnOneSide = old.length === before.length || fresh.length === after.length
  if (changes.length === 0 && old.length > 0 && fresh.length > 0 && isSoundOnOneSide)
    changes.push(...contentChanges(question, old, fresh))
  // In a long conversation, the one answer that went wrong would be lost among the others.
  const hasTrouble = troubles.length + lost.length > 0
  const places = [...before[0]!.keys(), ...after[0]!.keys()].filter((at) =>
    [before, after].some(([answers]) => answers![at] !== undefined && troubleOf(answers![at]) !== undefined),
  )
  const shown = ([answers]: Answers): string =>
    linesOf(
      answers!
        .filter((_, at) => !hasTrouble || places.length === 0 || places.includes(at))
        .map(describeReply),
    )
  return changes.map((change) => ({ ...change, before: shown(before), after: shown(after) }))
}

function answerChanges({ question, before, after }: Case): Change[] {
  const [old, fresh] = [before, after].map((runs) => runs.map(({ replies }) => replies.filter(isAnswer))) as [
    Answers,
    Answers,
  ]
  const counts = shiftOf(
    old.map(({ length }) => [length]),
    fresh.map(({ length }) => [length]),
  )
  const ofCount = counts.lost.map((was): Change => ({
    kind: 'other-calls',
    summary:
      was === 0
        ? 'The model now answers, where it only called tools'
        : `The model gives ${counted(fresh[0]!.length, 'answer')}, and gave ${was}`,
  }))
  const [given, gives] = [old, fresh].map((side) => side.filter(({ length }) => length > 0)) as [
    Answers,
    Answers,
  ]
  // Both sides have a run that ends without an answer.
  if (given.length < old.length && gives.length < fresh.length) return []
  if (given.length === 0 || gives.length === 0) {
    const [trouble] =
      given.length === 0 && gives.length === fresh.length
        ? gives[0]!.flatMap((each) => troubleOf(each) ?? [])
        : []
    const after = gives[0] && linesOf(gives[0].map(describeReply))
    return trouble === undefined
      ? ofCount.map((change) => ({ ...change, after }))
      : [{ kind: trouble, summary: TROUBLES[trouble][0], after }]
  }
  // Where conversations differ in length, no answer has a partner, and each run counts as one text.
  if ([...given, ...gives].some(({ length }) => length !== given[0]!.length))
    return [...ofCount, ...changesAt(question, given, gives)]
  const at = (side: Answers, index: number): Answers => side.map((answers) => [answers[index]!])
  return given[0]!.flatMap((_, index) => changesAt(question, at(given, index), at(gives, index)))
}

/** The first runs differ, though in nothing that counts. */
function rewording({ before, after }: Case): Change[] {
  // An error's wording often holds an id or a time to wait.
  const [old, fresh] = [before[0]!, after[0]!].map(({ replies }) =>
    linesOf(replies.map((reply) => (reply.error === undefined ? describeReply(reply) : '(an error)'))),
  )
  const summary = before.length > 1 ? 'It keeps what the earlier runs agree on' : 'It is put in other words'
  return old === fresh ? [] : [{ kind: 'reworded', summary, before: old, after: fresh }]
}

const changesIn = (each: Case): Change[] => [...toolChanges(each), ...answerChanges(each)]
const inPart = ({ part }: Case, changes: Change[]): Change[] =>
  changes.map((change) => ({ ...change, ...(part && { part }) }))
const plainChanges = (each: Case): Change[] => changesIn(each).filter((change) => standsOut(change, 1))

/** For cases from a recording to its samples: what all of those plainly do otherwise. */
export function departures(cases: readonly Case[]): Change[] {
  return cases.flatMap((each) => (each.after.length < AGREEING_RUNS ? [] : inPart(each, plainChanges(each))))
}

/**
 * Samples that agree against their recording may be of a model that had changed, and do not show that it varies.
 * A run that is like neither is then a change.
 */
function unlikeEither({ before, samples = 0, ...rest }: Case): Change[] {
  const [recorded, sampled] = [
    before.slice(0, before.length - samples),
    before.slice(before.length - samples),
  ]
  const apart = new Set(departures([{ ...rest, before: recorded, after: sampled }]).map(({ kind }) => kind))
  if (apart.size === 0) return []
  const unlikeSamples = new Set(plainChanges({ ...rest, before: sampled }).map(({ kind }) => kind))
  return plainChanges({ ...rest, before: recorded }).filter(
    ({ kind }) => apart.has(kind) && unlikeSamples.has(kind),
  )
}

/** All that has changed in these cases, the worst first. A case with no run on one side has no change. */
export function changesOf(cases: readonly Case[]): Change[] {
  const changes = cases.flatMap((each) => {
    if (each.before.length === 0 || each.after.length === 0) return []
    const own = changesIn(each)
    const found = own.length > 0 ? own : unlikeEither(each)
    return inPart(each, found.length > 0 ? found : rewording(each))
  })
  return worstFirst(changes)
}

/** Only the changes that stand out, and without their texts, for a report that shows the answers anyway. */
export function notableChanges(cases: readonly Case[]): Change[] {
  return changesOf(cases)
    .filter((change) => standsOut(change, cases[0]!.before.length))
    .map(({ before: _before, after: _after, ...change }) => change)
}
