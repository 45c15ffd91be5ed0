import { sum } from '../base/moments.ts'
import { counted } from '../base/terminal/printable.ts'
import { truncate } from '../base/terminal/text.ts'
import { worstFirst } from '../compare/change.ts'
import { changesOf } from '../compare/changes.ts'
import { passing } from '../compare/measures.ts'
import { casesOf, type Run } from '../compare/run.ts'
import { Suite, type SuiteOptions } from '../compare/suite.ts'
import type { Config } from '../config/config.ts'
import { rateOf } from '../eval/dataset/result.ts'
import { meanUsage, totalUsage } from '../models/usage.ts'
import { type Advice, adviceForStops } from '../recording/frozen-tools.ts'
import type { Evidence, TestName, TrialForm } from './evidence.ts'
import { type TestFailure, type TrialReport, type TriedTest, VERDICTS } from './report.ts'
import { controlOf, decideAll, type Decision, type Doubt, type Rules, runsBefore } from './verdicts.ts'

const LONGEST_MESSAGE = 4000
/** Of a test that failed its first run, so many further runs of each side count towards the suite. */
const FURTHER_RUNS = 2

const PASSING = passing('runs that pass')
const PASSING_AGAIN = passing('passing runs of the tests that had failed once')
const SAMPLE = '"npx llmh sample -- COMMAND"'

function reasonFor(doubt: Doubt, { live, control, samples }: Evidence, { kind, fixed }: Rules): string {
  const tools = [...new Set(live.runs.flatMap(({ stop }) => stop?.tool ?? []))].join(' and ')
  const reasons: Record<Doubt, string> = {
    frozen: `It stops at the frozen tool ${tools}, whose recordings do not have these arguments. That says little of the model. The lines below would let it go on.${samples?.some(({ stoppedAt }) => stoppedAt) ? ' Its samples stopped at a tool too, so then take them again.' : ''}`,
    'control-gone':
      `${kind === 'tests' ? 'It has no samples' : 'No sample stands for this step of its conversation'}, and the recorded model gives no answer to compare with. ${control.errors.at(-1) ?? ''}`.trim(),
    'no-control':
      kind === 'tests'
        ? `It passed when it was recorded, which may have been luck. Only samples from before can tell that from a change: mend the test, and run ${SAMPLE}.`
        : `The recording may have been the odd one out. Only samples from before can tell that from a change: if the new reply is right, record again, and run ${SAMPLE}.`,
    'fails-on-both':
      "It mostly fails on the control too, so it says nothing of the model. Assert on what matters, or give an exact golden { mode: 'stable' }, and review the values that llmh sample proposes for it.",
    'too-few-runs':
      samples === undefined || (fixed ?? Infinity) < 8
        ? `These are too few runs to tell a change from chance. ${fixed !== undefined && fixed < 8 ? 'Leave out --samples, and it runs as often as its verdict needs.' : `More may decide it, as with --samples ${Math.min(100, Math.max(20, 2 * live.runs.length))}.`}`
        : `These are too few runs to tell a change from chance. More samples may decide it, as with "npx llmh sample --samples ${Math.max(10, 2 * samples.length)} -- COMMAND", and then --samples 20 here.`,
  }
  return reasons[doubt]
}

function failuresOf(test: Evidence): TestFailure[] {
  const groups = new Map<string, TestFailure>()
  const sound = runsBefore(test).filter(({ passed }) => passed !== false)
  for (const [at, run] of test.live.runs.entries()) {
    if (run.passed !== false) continue
    const all = worstFirst([...changesOf(casesOf(test.questions, sound, [run])), ...(run.around ?? [])])
    // A run that stops makes none of its later calls, which is no change of its own.
    const own = run.stop ? all.filter(({ kind }) => kind !== 'other-calls') : all
    const changes = own.filter(({ kind }) => kind !== 'reworded' || own[0]!.kind === 'reworded')
    const message = truncate(run.message ?? '', LONGEST_MESSAGE)
    const key = run.stop?.tool ?? changes[0]?.kind ?? message
    if (!groups.get(key)?.samples.push(at + 1))
      groups.set(key, {
        samples: [at + 1],
        message,
        stoppedAt: run.stop?.tool,
        changes,
        replies: run.replies,
      })
  }
  return [...groups.values()].sort((a, b) => b.samples.length - a.samples.length)
}

function triedTest(
  test: Evidence,
  { file, title, call }: TestName,
  decision: Decision,
  rules: Rules,
): TriedTest {
  const { live, recorded, samples, excuse } = test
  const { verdict, doubt, changes, isChanged = false } = decision
  const outcomes = live.runs.map(({ passed = verdict === 'passed' }) => ({ pass: passed }))
  const control = controlOf(test, rules) ?? []
  const reason = excuse?.reason ?? (doubt && reasonFor(doubt, test, rules))
  return {
    file,
    title,
    verdict,
    ...(reason && { reason }),
    ...(outcomes.length > 0 ? rateOf(outcomes) : { passed: 0, runs: 0 }),
    ...(control.length > 0 && {
      control: {
        source: samples ? 'samples' : 'live',
        passed: control.filter(({ passed }) => passed !== false).length,
        runs: control.length,
        replies: control.map(({ replies }) => replies),
      },
    }),
    changes: changes.map((change) => (call === undefined ? change : { ...change, part: `call ${call}` })),
    isChanged,
    failures: failuresOf(test),
    providerErrors: live.errors,
    recorded: recorded[0]!.replies,
    live: live.runs[0]?.replies ?? [],
    before: recorded[0]!.usage,
    ...(live.runs.length > 0 && { after: meanUsage(live.runs.map(({ usage }) => usage)) }),
  }
}

const gravityOf = ({ verdict, isChanged }: TriedTest): number =>
  isChanged && verdict !== 'broken' ? 0.5 : VERDICTS.indexOf(verdict)

/** The requests of one test as one entry, which has the verdict of the gravest. */
function joined(requests: TriedTest[]): TriedTest {
  const [gravest] = requests.toSorted((a, b) => gravityOf(a) - gravityOf(b)) as [TriedTest]
  if (requests.length === 1) return gravest
  const answered = requests.filter(({ after }) => after !== undefined)
  const alike = requests.filter(({ isChanged }) => isChanged === gravest.isChanged)
  return {
    ...gravest,
    changes: worstFirst([
      ...new Map(alike.flatMap(({ changes }) => changes).map((change) => [change.summary, change])).values(),
    ]),
    providerErrors: requests.flatMap(({ providerErrors }) => providerErrors),
    recorded: requests.flatMap(({ recorded }) => recorded),
    live: requests.flatMap(({ live }) => live),
    before: totalUsage((answered.length > 0 ? answered : requests).map(({ before }) => before)),
    ...(answered.length > 0 && {
      after: totalUsage(answered.map(({ after }) => after!)),
    }),
  }
}

/** Only the runs that every test gets count. Further ones are made because of how those came out. */
async function suiteOf(evidence: readonly Evidence[], rules: Rules, options: SuiteOptions): Promise<Suite> {
  const suite = new Suite(options)
  const isComplete = (run: Run & { stop?: unknown; stoppedAt?: string }): boolean =>
    !run.stop && !run.stoppedAt
  const countsTools = evidence.every(({ live, samples = [] }) => [...live.runs, ...samples].every(isComplete))
  for (const { questions, recorded, samples, live, control, isQuiet } of evidence) {
    const planned = live.runs.slice(0, rules.fixed ?? 1).filter(isComplete)
    // A sample that got to the same step by another way is no run of that request.
    const sampled = rules.kind === 'tests' ? (samples?.filter(isComplete) ?? []) : []
    for (const each of casesOf(questions, sampled.length > 0 ? sampled : recorded, planned))
      await suite.add(each, countsTools)
    if (isQuiet || rules.kind !== 'tests' || recorded[0]!.replies.length === 0) continue
    suite.addMeasure({ before: sampled, after: planned }, PASSING)
    const further = rules.fixed === undefined ? control.runs.slice(0, FURTHER_RUNS) : []
    for (const [at, run] of further.entries())
      suite.addMeasure(
        { before: [run].filter(isComplete), after: live.runs.slice(at + 1, at + 2).filter(isComplete) },
        PASSING_AGAIN,
      )
  }
  return suite
}

/** A broken test's stop is the model's fault, and letting the tool run would do what the model got wrong. */
function adviceFor(decisions: ReadonlyMap<Evidence, Decision>, config: Config): Advice[] {
  const stops = [...decisions].flatMap(([{ live, control }, { verdict }]) =>
    verdict === 'broken' ? [] : [...live.runs, ...control.runs].flatMap(({ stop }) => stop ?? []),
  )
  return adviceForStops(stops, config)
}

function blindSpots(
  evidence: readonly Evidence[],
  tests: readonly TriedTest[],
  { kind, isSwapped, fixed = 1 }: Rules,
): string[] {
  const bare = evidence.filter(
    ({ samples, excuse, recorded }) => !samples && !excuse && recorded[0]!.replies.length > 0,
  )
  const unsampled = new Set(bare.map(({ names: [name] }) => `${name?.file}\n${name?.title}`)).size
  const often = kind === 'tests' ? 'fails' : 'goes wrong'
  return [
    tests.some(({ verdict }) => verdict === 'passed') &&
      fixed < 5 &&
      `It could have missed a test that now ${often} only at times. One that does so in half of its runs slips through 1 trial in ${2 ** fixed}, and with --samples 5, 1 in 32.`,
    !isSwapped &&
      unsampled > 0 &&
      kind === 'tests' &&
      `No fact is checked in the ${counted(unsampled, 'test')} without samples. Take them with ${SAMPLE}.`,
  ].filter((note) => note !== false)
}

export interface ReportFacts extends SuiteOptions, Pick<TrialReport, 'model' | 'startedAt' | 'stoppedBy'> {
  config: Config
}

export async function buildReport(form: TrialForm, rules: Rules, facts: ReportFacts): Promise<TrialReport> {
  const { evidence, unusedSamples, plan } = form
  const { model, startedAt, stoppedBy } = facts
  const byTest = new Map<unknown, TriedTest[]>()
  const decisions = decideAll(evidence, rules)
  for (const [test, decision] of decisions) {
    if (test.isQuiet && !decision.isChanged && test.live.runs.every(({ passed }) => passed)) continue
    for (const name of test.names) {
      const key = name.call === undefined ? test : `${name.file}\n${name.title}`
      byTest.set(key, [...(byTest.get(key) ?? []), triedTest(test, name, decision, rules)])
    }
  }
  const tests = [...byTest.values()]
    .map(joined)
    .sort((a, b) => gravityOf(a) - gravityOf(b) || a.file.localeCompare(b.file, 'en'))
  const { findings, suite } = (await suiteOf(evidence, rules, facts)).verdict(
    rules.kind === 'tests' ? 'test' : 'request',
  )
  const ran = evidence.filter(({ live }) => live.runs.length > 0)
  const isOpen = ({ verdict, isChanged, providerErrors }: TriedTest): boolean =>
    verdict === 'untried' ||
    verdict === 'failed-before' ||
    (verdict === 'undecided' && !isChanged) ||
    (rules.fixed !== undefined && providerErrors.length > 0)
  return {
    kind: form.kind,
    hasRegression:
      tests.some(({ verdict, isChanged }) => verdict === 'broken' || isChanged) ||
      findings.some(({ regression }) => regression || !rules.isSwapped),
    isComplete:
      stoppedBy === undefined &&
      tests.length > 0 &&
      !tests.some(isOpen) &&
      // With no other model named, nothing can take the place of samples.
      (rules.isSwapped || unusedSamples.length === 0),
    model,
    replaced: plan.replaced,
    startedAt,
    samples: rules.fixed,
    liveRuns: sum(
      evidence
        .filter(({ recorded }) => recorded[0]!.usage.calls > 0)
        .map(({ live, control }) => live.runs.length + control.runs.length),
    ),
    stoppedBy,
    findings,
    suite,
    tests,
    advice: adviceFor(decisions, facts.config),
    unusedSamples,
    before: totalUsage(ran.map(({ recorded }) => recorded[0]!.usage)),
    after: totalUsage(ran.map(({ live }) => meanUsage(live.runs.map(({ usage }) => usage)))),
    spent: form.spent(),
    notes: [...plan.notes, ...blindSpots(evidence, tests, rules)],
  }
}
