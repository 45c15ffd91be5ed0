// What a run of the command says of each test.
import { slashedPath } from '../../base/files/paths.ts'
import { changesOf } from '../../compare/changes.ts'
import { repliesOf } from '../../compare/read-run.ts'
import { casesOf } from '../../compare/run.ts'
import { usageOfCalls } from '../estimate.ts'
import { type Evidence, noRuns, type SideName, type TriedRun } from '../evidence.ts'
import type { Attempt, CommandRun } from './attempts.ts'
import type { CallEntry } from './journal.ts'
import { attemptsAt, failsItself, isGroup, isMissing, lineageOf, type TestNode } from './test-tree.ts'

export const NO_ATTEMPT: Attempt = { calls: [], wasRefused: false, goldens: [] }

/**
 * The key, the quota, the network or the provider is at fault. A 400 is the model's refusal of this request, unless
 * that is the control. It took these requests once, so if it refuses them now, it is gone.
 */
export function isProviderFault({ status }: CallEntry, isControl: boolean): boolean {
  if (status === undefined) return false
  return [0, 401, 402, 403, 404, 408, 429].includes(status) || status >= (isControl ? 400 : 500)
}

export function runOfAttempt({ calls }: Pick<Attempt, 'calls'>): TriedRun {
  return { replies: repliesOf(calls.filter(({ role }) => role === 'answer')), usage: usageOfCalls(calls) }
}

/** An attempt that counts, or the provider's error that keeps it from counting. */
export type Result = { attempt: Attempt; run: TriedRun } | { error: string; isUntried?: boolean }

/** Nothing for an attempt that the limit on cost has cut short. */
function resultOf(node: TestNode, attempt: Attempt, run: CommandRun, side: SideName): Result[] {
  // What a hook was told may be why the test failed.
  const lineage = lineageOf(node).map((each) => ({
    each,
    live: each === node ? attempt : (attemptsAt(each, run).at(-1) ?? NO_ATTEMPT),
  }))
  if (lineage.some(({ live }) => live.wasRefused)) return []
  const untried = lineage.flatMap(({ live }) => live.calls).find((call) => call.untried)?.untried
  if (untried !== undefined) return [{ error: untried, isUntried: true }]
  const [fault] = lineage.flatMap(({ each, live }) =>
    live.calls.filter(
      (call) =>
        isProviderFault(call, side === 'control') &&
        each.recorded.calls.every(({ status }) => status !== call.status),
    ),
  )
  // A test that passes on a fallback has not tried the model either.
  if (fault !== undefined) return [{ error: fault.reply.error ?? `Status ${fault.status}.` }]
  if (!failsItself(node, attempt, run)) return [{ attempt, run: { ...runOfAttempt(attempt), passed: true } }]
  const said = lineage.map(({ live }) => live.end?.message).find(Boolean)
  const message =
    attempt.end === undefined
      ? `It did not run to its end. ${said ?? 'A hook failed, or its process stopped early.'}`
      : (attempt.end.message ?? 'no message that llmh saw. See what the command printed.')
  const around = lineage.slice(1).flatMap(({ each, live }) =>
    changesOf(casesOf(new Map(), [runOfAttempt(each.recorded)], [runOfAttempt(live)])).map((change) => ({
      ...change,
      part: each.about.title,
    })),
  )
  const verdictsOf = ({ calls }: Attempt): string =>
    calls.flatMap(({ role, reply }) => (role === 'judge' ? reply.text : [])).join('\n')
  const [before, after] = [verdictsOf(node.recorded), verdictsOf(attempt)]
  const isAnsweredAlike =
    changesOf(casesOf(new Map(), [runOfAttempt(node.recorded)], [runOfAttempt(attempt)])).length === 0
  if (before !== after && isAnsweredAlike)
    around.push({
      kind: 'other-answer',
      part: 'a judge',
      summary: 'The answers are the same, and their verdict is not',
      before,
      after,
    })
  const stop = lineage.map(({ live }) => live.stop).find(Boolean)
  return [
    { attempt, run: { ...runOfAttempt(attempt), passed: false, message, around, ...(stop && { stop }) } },
  ]
}

/** Each retry of a test is a run. */
export function resultsOf(node: TestNode, run: CommandRun, side: SideName): Result[] {
  const attempts = attemptsAt(node, run)
  if (isMissing(node, run)) return run.isWhole ? resultOf(node, attempts[0] ?? NO_ATTEMPT, run, side) : []
  return attempts
    .filter(({ end }) => end !== undefined && end.outcome !== 'skipped')
    .flatMap((attempt) => resultOf(node, attempt, run, side))
}

export function evidenceOf(node: TestNode, replay: CommandRun, root: string): Evidence {
  const { about, recorded, children } = node
  const isSkipped = recorded.end?.outcome === 'skipped'
  const reason = `It ${isSkipped ? 'is skipped' : 'fails'} in replay, so it is not run live.`
  return {
    names: [
      { file: about.path === undefined ? about.title : slashedPath(root, about.path), title: about.title },
    ],
    // A script has no tests but its top level.
    isQuiet: isGroup(node) ? children.length > 0 : isSkipped,
    questions: new Map(),
    recorded: [runOfAttempt(recorded)],
    ...(failsItself(node, recorded, replay) && { excuse: { verdict: 'failed-before', reason } }),
    ...noRuns(),
  }
}

/** Stands for what llmh does not see, such as an assertion after a `withCassette`. */
export function evidenceOfCommand(command: string): Evidence {
  const names = [{ file: command, title: 'the command as a whole' }]
  return { names, isQuiet: true, questions: new Map(), recorded: [runOfAttempt(NO_ATTEMPT)], ...noRuns() }
}

export const FAILS_AS_A_WHOLE = 'The command fails in replay though no test with llmh does.'

/** Its exit code can then show nothing that the model breaks. */
export function evidenceOfFailedCommand(command: string): Evidence {
  const excuse = { verdict: 'failed-before', reason: FAILS_AS_A_WHOLE } as const
  return { ...evidenceOfCommand(command), isQuiet: false, excuse }
}

export const UNLOADED = 'It failed to load, and "npx llmh report" says why.'

/** Stands for the tests of a file that failed to load, so that the trial is not complete without them. */
export function evidenceOfUnloaded(file: string): Evidence {
  const excuse = { verdict: 'untried', reason: UNLOADED } as const
  return {
    ...evidenceOfCommand(file),
    names: [{ file, title: 'the file as a whole' }],
    isQuiet: false,
    excuse,
  }
}

/** A command that fails because a test does has not failed by itself. */
export function resultOfCommand(nodes: readonly TestNode[], run: CommandRun): TriedRun {
  const hasFailure = (attempt: Attempt): boolean =>
    attempt.end?.outcome === 'failed' || attempt.calls.some((call) => isProviderFault(call, false))
  const isExplained = nodes.some((node) => attemptsAt(node, run).some(hasFailure) || isMissing(node, run))
  return {
    ...runOfAttempt(NO_ATTEMPT),
    passed: run.passed || isExplained,
    message: 'The command failed, though no test did.',
  }
}
