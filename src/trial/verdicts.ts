// From the runs so far to each test's verdict, and to the runs that it still needs. docs/chance.md has the method.
import { AGREEING_RUNS, type Change, standsOut, worstFirst } from '../compare/change.ts'
import { changesOf } from '../compare/changes.ts'
import { casesOf, type Run } from '../compare/run.ts'
import { chanceOfAtLeast, chanceOfFewer, chanceOfSplit, type Tally } from '../compare/stats/exact.ts'
import type { Evidence, Side, SideName, TrialForm, TriedRun } from './evidence.ts'
import type { TestVerdict } from './report.ts'

export interface Rules {
  kind: TrialForm['kind']
  /** Another model is tried, so the recorded one can be its control. */
  isSwapped: boolean
  /** The number of runs, where the user has fixed it. */
  fixed?: number
}

/** Why a test says too little of the model. */
export type Doubt =
  | 'frozen'
  /** The recorded model gives no answer. */
  | 'control-gone'
  /** It has no samples, and the recorded model is the one that is tried. */
  | 'no-control'
  /** It never passed live, and the control seldom does. */
  | 'fails-on-both'
  | 'too-few-runs'

export interface Decision {
  verdict: TestVerdict
  doubt?: Doubt
  /** What all its live runs do otherwise than its control. */
  changes: Change[]
  /** Chance does not explain those. */
  isChanged?: boolean
  wants: SideName[]
}

const MOST_RUNS = 8
/** Where few samples or many tests leave eight runs short of a verdict that twice as many would give. */
const MOST_RUNS_IF_DECISIVE = 16
/** Without a control nothing is `broken`, and these only tell a flaky test from one that never passes. */
const MOST_RUNS_WITHOUT_CONTROL = 4
const MOST_LOST_TRIES = 2
/** The chance at which one test is `broken`. It falls in a large or unsteady suite, where more tests could be unlucky. */
const levelFor = (tests: number, unsteady: number): number => 0.01 * Math.min(1, 100 / tests, 5 / unsteady)
/** A difference this unlikely is no mere flakiness, though it does not prove a test broken. */
const SUSPICIOUS = 0.05
/** The chance at which changes that last count, over the whole suite, and that at which more runs are not worth their price. */
const [CHANGE_LEVEL, PLAIN_LEVEL] = [0.05, 0.001]

const tallyOf = (runs: readonly Run[]): Tally => ({
  passed: runs.filter(({ passed }) => passed).length,
  runs: runs.length,
})

const completeRuns = ({ runs }: Side): TriedRun[] => runs.filter(({ stop }) => stop === undefined)

function canTry({ runs, tries }: Side, most: number, { fixed }: Rules): boolean {
  return fixed === undefined ? runs.length < most && tries - runs.length < MOST_LOST_TRIES : tries < fixed
}

/** The runs that say how often a test passes without the change. The recording does not, since people record until it does. */
export function controlOf({ samples, control }: Evidence, { isSwapped }: Rules): Run[] | undefined {
  return samples ?? (isSwapped ? control.runs : undefined)
}

/** It has failed where the model under trial cannot be the whole cause. */
function isUnsteady(test: Evidence, rules: Rules): boolean {
  const { passed, runs } = tallyOf(test.live.runs)
  return (passed > 0 && passed < runs) || (controlOf(test, rules) ?? []).some((run) => run.passed === false)
}

function byPassing(test: Evidence, rules: Rules, suiteLevel: number): Omit<Decision, 'changes'> {
  const { live, control, samples } = test
  const fresh = tallyOf(live.runs)
  const undecided = (doubt: Doubt, wants: SideName[] = []): Omit<Decision, 'changes'> => ({
    verdict: 'undecided',
    doubt,
    wants,
  })
  if (fresh.passed === fresh.runs) return { verdict: 'passed', wants: [] }
  const stops = live.runs.flatMap(({ stop }) => stop ?? [])
  const isOnlyStopped = stops.length === fresh.runs - fresh.passed
  const runs = controlOf(test, rules)
  const controlStops = samples?.some(({ stoppedAt }) => stoppedAt) ?? control.runs.some(({ stop }) => stop)
  // Any model would word a free text anew.
  if (isOnlyStopped && (runs === undefined || controlStops || stops.every(({ reworded }) => reworded)))
    return undecided('frozen')
  if (runs === undefined) {
    if (fresh.passed > 0) return { verdict: 'flaky', wants: [] }
    return undecided('no-control', canTry(live, MOST_RUNS_WITHOUT_CONTROL, rules) ? ['live'] : [])
  }
  const isLiveControl = samples === undefined
  if (runs.length === 0 && !canTry(control, MOST_RUNS, rules)) return undecided('control-gone')
  const old = tallyOf(runs)
  // Where both sides grow, chance gets twice as many looks.
  const level = suiteLevel / (isLiveControl ? 2 : 1)
  const chance = chanceOfFewer(fresh, old)
  if (chance <= level) return { verdict: 'broken', wants: [] }
  /** If from here on the candidate always failed, and the control always passed. */
  const couldBreak = (most: number): boolean => {
    const more = isLiveControl ? Math.max(0, most - old.runs) : 0
    return (
      chanceOfFewer(
        { passed: fresh.passed, runs: Math.max(most, fresh.runs) },
        { passed: old.passed + more, runs: old.runs + more },
      ) <= level
    )
  }
  const isClean = old.passed === old.runs
  const most =
    fresh.passed === 0 && isClean && !couldBreak(MOST_RUNS) && couldBreak(MOST_RUNS_IF_DECISIVE)
      ? MOST_RUNS_IF_DECISIVE
      : MOST_RUNS
  const failsOnBoth = fresh.passed === 0 && old.passed < old.runs / 2 && chance > SUSPICIOUS
  const isOpen = couldBreak(most) || (fresh.passed === 0 && !failsOnBoth) || (isLiveControl && isClean)
  const wants = (isLiveControl ? (['live', 'control'] as const) : (['live'] as const)).filter(
    (side) => isOpen && canTry(test[side], most, rules),
  )
  if (failsOnBoth && !isOnlyStopped)
    return { verdict: old.runs < AGREEING_RUNS ? 'undecided' : 'flaky', doubt: 'fails-on-both', wants }
  // With no other model named, the live runs are themselves the recorded model's.
  const isFlaky = fresh.passed > 0 && chance > SUSPICIOUS && (!isClean || !rules.isSwapped)
  return isFlaky ? { verdict: 'flaky', wants } : undecided(isOnlyStopped ? 'frozen' : 'too-few-runs', wants)
}

/** The runs that say what a test comes to without the change. Those that failed count, as they do among the live ones. */
export function runsBefore({ recorded, samples, control }: Evidence): Run[] {
  return [...recorded, ...(samples?.filter(({ stoppedAt }) => !stoppedAt) ?? completeRuns(control))]
}

const known = new WeakMap<Evidence, { runs: number; changes: Change[] }>()

function lastingChanges(test: Evidence, { isSwapped }: Rules): Change[] {
  const [before, after] = [runsBefore(test), completeRuns(test.live)]
  const runs = before.length + after.length
  if (known.get(test)?.runs !== runs) {
    // Another model may well say less, and be right.
    const changes = changesOf(
      casesOf(test.questions, before, after, test.samples && before.length - test.recorded.length),
    ).filter((change) => standsOut(change, isSwapped ? 1 : before.length))
    known.set(test, { runs, changes })
  }
  return known.get(test)!.changes
}

/** Those of the tests with a lasting change of which chance would leave so many in a suite less often than `level`. */
function beyondChance(chances: ReadonlyMap<Evidence, number>, tests: number, level: number): Set<Evidence> {
  const rarestFirst = [...chances].sort(([, a], [, b]) => a - b)
  const last = rarestFirst.findLastIndex(
    ([, chance], at) => chanceOfAtLeast(at + 1, Math.max(tests, at + 1), chance) <= level,
  )
  return new Set(rarestFirst.slice(0, last + 1).map(([test]) => test))
}

/** What all the live replies to a request show of the provider, with the number of replies that show it in the whole trial. */
function providerChanges(
  evidence: readonly Evidence[],
): (test: Evidence) => { changes: Change[]; isSure: boolean } {
  const counts = new Map<string, number>()
  for (const { summary } of evidence.flatMap(({ live }) => live.runs.flatMap(({ around = [] }) => around)))
    counts.set(summary, (counts.get(summary) ?? 0) + 1)
  return ({ live: { runs } }) => {
    const changes = (runs[0]?.around ?? []).filter(({ summary }) =>
      runs.every(({ around }) => around?.some((each) => each.summary === summary)),
    )
    return {
      changes,
      isSure: changes.some(({ summary, slight }) => !slight && counts.get(summary)! >= AGREEING_RUNS),
    }
  }
}

export function decideAll(evidence: readonly Evidence[], rules: Rules): Map<Evidence, Decision> {
  const { kind, isSwapped, fixed } = rules
  const tried = evidence.filter(({ excuse, isQuiet }) => excuse === undefined && !isQuiet)
  const tests = new Set(tried.map(({ names: [name] }) => `${name?.file}\n${name?.title}`)).size || 1
  const level = levelFor(tests, tried.filter((test) => isUnsteady(test, rules)).length)
  // Where tests run, their own assertions judge another model.
  const isWatched = (test: Evidence): boolean =>
    kind === 'requests' || (!isSwapped && test.samples !== undefined)
  const changed = evidence.filter(
    (test) => !test.excuse && isWatched(test) && lastingChanges(test, rules).length > 0,
  )
  const sizesOf = (test: Evidence): [number, number] => [
    runsBefore(test).length,
    completeRuns(test.live).length,
  ]
  const chancesOf = (some: Evidence[]): Map<Evidence, number> =>
    new Map(some.map((test) => [test, chanceOfSplit(...sizesOf(test))]))
  // An answer has many facts, and after a run or two some of them differ by chance.
  const isWellRun = (test: Evidence): boolean => Math.min(...sizesOf(test)) >= AGREEING_RUNS
  // Against another model, a recording with no control beside it may be the odd one out.
  const isRunOut = (test: Evidence): boolean =>
    (!isSwapped || sizesOf(test)[0] > 1) &&
    sizesOf(test)[1] >= (fixed === undefined ? MOST_RUNS : Math.max(fixed, AGREEING_RUNS))
  const sure = new Set([
    ...beyondChance(chancesOf(changed.filter(isWellRun)), tests, PLAIN_LEVEL),
    ...beyondChance(chancesOf(changed.filter(isRunOut)), tests, CHANGE_LEVEL),
  ])
  const ofProvider = providerChanges(kind === 'requests' ? evidence : [])

  function byChanges(test: Evidence): Omit<Decision, 'changes'> | undefined {
    const provider = kind === 'requests' ? ofProvider(test) : undefined
    if (sure.has(test) || provider?.isSure) return { verdict: 'broken', isChanged: true, wants: [] }
    if (!isWatched(test) || lastingChanges(test, rules).length === 0) {
      if (!provider?.changes.some(({ slight }) => !slight)) return undefined
      return {
        verdict: 'undecided',
        doubt: 'too-few-runs',
        wants: canTry(test.live, AGREEING_RUNS, rules) ? ['live'] : [],
      }
    }
    const needsControl = isSwapped && test.samples === undefined
    const [before] = sizesOf(test)
    const isDecisive =
      before > 1 && !needsControl && chanceOfSplit(before, MOST_RUNS_IF_DECISIVE) * tests <= CHANGE_LEVEL
    const most = isDecisive ? MOST_RUNS_IF_DECISIVE : MOST_RUNS
    const wants = (needsControl ? (['live', 'control'] as const) : (['live'] as const)).filter((side) =>
      canTry(test[side], most, rules),
    )
    const doubt =
      before > 1
        ? 'too-few-runs'
        : !needsControl
          ? 'no-control'
          : test.control.errors.length > 0
            ? 'control-gone'
            : 'too-few-runs'
    return { verdict: 'undecided', doubt, wants }
  }

  function decide(test: Evidence): Decision {
    if (test.excuse !== undefined) return { verdict: test.excuse.verdict, changes: [], wants: [] }
    const planned: SideName[] = canTry(test.live, 1, rules) ? ['live'] : []
    if (test.live.runs.length === 0) return { verdict: 'untried', changes: [], wants: planned }
    const passing =
      kind === 'tests' ? byPassing(test, rules, level) : { verdict: 'passed' as const, wants: [] }
    const change = byChanges(test)
    const changes = worstFirst([
      ...lastingChanges(test, rules),
      ...(kind === 'requests' ? ofProvider(test).changes : []),
    ])
    // A test that passes has passed, whatever it now says.
    const decision =
      change === undefined || (kind === 'tests' && (change.isChanged || passing.verdict !== 'passed'))
        ? passing
        : change
    return {
      ...decision,
      isChanged: change?.isChanged,
      changes,
      wants: [...new Set([...planned, ...passing.wants, ...(change?.wants ?? [])])],
    }
  }
  const decisions = new Map(evidence.map((test) => [test, decide(test)]))
  // A few tests that seldom pass are part of any suite. A suite that is made of them checks nothing.
  const asking = tried.filter(({ recorded }) => recorded[0]!.replies.length > 0)
  const blind = [...decisions.values()].filter(({ doubt }) => doubt === 'fails-on-both')
  if (blind.length >= asking.length / 3) for (const decision of blind) decision.verdict = 'undecided'
  return decisions
}
