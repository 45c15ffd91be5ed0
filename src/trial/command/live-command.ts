// Runs the tests' command, in replay and then live, and counts what that costs.
import { dirname } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { displayPath, slashedPath } from '../../base/files/paths.ts'
import { sum } from '../../base/moments.ts'
import { shellQuote } from '../../base/terminal/command.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { type ReadCall, readCalls } from '../../cassette/changes/pair-calls.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { type Settings, settingsFor } from '../../config/settings.ts'
import { Budget } from '../../models/budget.ts'
import type { Candidate } from '../../models/translate/candidate.ts'
import {
  type Asked,
  type CandidateOptions,
  chooseSwap,
  isChosen,
  modelsOf,
  type Swap,
} from '../choose-calls.ts'
import { estimateCalls, notesOnPrices, plannedCall } from '../estimate.ts'
import { callsByFile, type Evidence, type SideName, type TrialPlan } from '../evidence.ts'
import type { StopCause } from '../report.ts'
import { cassettesIn, noRecordedAnswer } from '../recorded-cassettes.ts'
import { type SpendingOptions, unpricedError } from '../spending.ts'
import { keepLog } from '../trial-files.ts'
import { attemptsIn, type CommandRun, type PricedCall, unloadedFiles } from './attempts.ts'
import { costOfCall, isTried, type PlannedCall, planOfSwap, type RunPlan } from './run-plan.ts'
import { type RawRun, runTests } from './run-tests.ts'
import { evidenceOf, FAILS_AS_A_WHOLE, isProviderFault, UNLOADED } from './test-results.ts'
import { descendantsOf, lineageOf, nodesOf, type TestNode } from './test-tree.ts'

const LINES_QUOTED = 20
const STACK_FRAME = /^\s+at /

function quoteOutput(output: string, { scrubText }: Settings): string {
  const lines = printable(scrubText(output).replaceAll('\r', ''))
    .trim()
    .split('\n')
    // A deep stack would push its error out of the quote, so only its first frame stays.
    .filter((line, at, all) => !(STACK_FRAME.test(line) && STACK_FRAME.test(all[at - 1] ?? '')))
    .slice(-LINES_QUOTED)
  return output.trim() === ''
    ? ''
    : `\n\nThe command ended with:\n${lines.map((line) => `  ${line}`.trimEnd()).join('\n')}`
}

/** The run, and all its calls with their costs, whether or not their tests came to an end. */
async function readRun(
  { entries, passed }: RawRun,
  plan: RunPlan,
  isLive: boolean,
): Promise<{ run: CommandRun; calls: PricedCall[] }> {
  const priced = await Promise.all(
    entries.map(async (entry) =>
      entry.kind === 'call' ? { ...entry, cost: await costOfCall(entry, plan, isLive) } : entry,
    ),
  )
  const isWhole = entries.every(({ kind }) => kind !== 'stop' && kind !== 'refused')
  return {
    run: { passed, isWhole, attempts: attemptsIn(priced) },
    calls: priced.filter((entry) => entry.kind === 'call'),
  }
}

const unloadedIn = ({ entries, passed }: RawRun, root: string): string[] =>
  passed ? [] : unloadedFiles(entries).map((path) => slashedPath(root, path))

const noteOnUnloaded = (files: string[]): string =>
  printable(`No test ran in ${files.join(', ')}. ${UNLOADED}`)

function whyNothingToTry(raw: RawRun, root: string): string {
  const unloaded = unloadedIn(raw, root)
  if (unloaded.length > 0) return noteOnUnloaded(unloaded)
  if (raw.entries.some(({ kind }) => kind !== 'file'))
    return raw.passed
      ? 'The tests replayed no answer of a model. Record them first, with LLMH_MODE=record.'
      : 'The command failed, and replayed no answer of a model. Make it pass first: "npx llmh report" says what to do.'
  const advice = raw.passed ? 'Give' : 'If its error below is not why, give'
  return `The command ran no test under llmh. ${advice} the command that replays your tests, such as: node --test --import llmh/register. A launcher that filters the environment, such as Turborepo, must pass on LLMH_*.`
}

function nothingToTry(raw: RawRun, settings: Settings): LlmhError {
  const quote = raw.passed ? '' : quoteOutput(raw.output, settings)
  return new LlmhError('LLMH_NOTHING_TO_TRY', whyNothingToTry(raw, settings.root) + quote)
}

/** A missing key or a misspelt model fails every test, and says nothing about any model. */
function checkReached(
  { entries, output }: RawRun,
  tried: readonly PricedCall[],
  isControl: boolean,
  settings: Settings,
): void {
  if (!tried.every((call) => isProviderFault(call, isControl))) return
  const said = entries.map((entry) => entry.kind === 'end' && entry.message).find(Boolean)
  throw new LlmhError(
    'LLMH_CALL_FAILED',
    tried.length > 0
      ? `Every call failed. Check the key, the base URL and the name of the model. The last: ${printable(tried.at(-1)?.reply.error ?? '')}`
      : `The tests made no live call. Check that the provider's key is set.${said ? ` The first failure: ${printable(said)}` : quoteOutput(output, settings)}`,
  )
}

export interface CommandOptions extends SpendingOptions, CandidateOptions {
  command: readonly string[]
  samples?: number
  signal?: AbortSignal
  isSampling?: boolean
}

/** The calls of one run of each test, as a plan. `calls` has each with its test's file. */
async function planOf(
  calls: readonly (PlannedCall & { file: string })[],
  tests: number,
  { price, maxCost, samples = 1 }: Omit<CommandOptions, 'command'>,
  asked: Asked[],
  swap: Swap,
): Promise<{ plan: TrialPlan; runPlan: RunPlan }> {
  const runPlan = planOfSwap(swap, price)
  const { model, translatedFor } = swap
  const estimate = await estimateCalls(calls, runPlan)
  if (maxCost !== undefined && estimate.cost === undefined) throw unpricedError(estimate.unpriced)
  const kept = modelsOf(asked.filter((call) => !isChosen(call, runPlan.choice)))
  const plan = {
    tests,
    samples,
    calls: calls.length * samples,
    cost: estimate.cost && estimate.cost * samples,
    files: callsByFile(calls.map(({ file }) => file)),
    model,
    provider: translatedFor?.provider,
    replaced: modelsOf(asked.filter((call) => isChosen(call, runPlan.choice))),
    notes: [
      ...(model !== undefined && kept.length > 0 ? [`Calls to ${kept.join(', ')} keep their model.`] : []),
      ...notesOnPrices(estimate),
    ],
  }
  return { plan, runPlan }
}

/** For a dry run, which runs nothing, since even a replay runs the tools that are not recorded. */
export async function planFromCassettes(
  options: Omit<CommandOptions, 'command'>,
  { cassettesDir }: Settings,
): Promise<TrialPlan> {
  const calls: (PlannedCall & { file: string })[] = []
  let tests = 0
  for (const { file, calls: own } of cassettesIn(cassettesDir)) {
    const planned = own
      .filter(({ tool }) => tool === undefined)
      .map((call) => ({ ...plannedCall(call), file }))
    tests += Number(planned.length > 0)
    for (const call of planned) calls.push(call)
  }
  if (!calls.some(({ role }) => role === 'answer')) throw noRecordedAnswer(cassettesDir)
  const asked = calls.flatMap(({ role, asked }) => (role === 'answer' && asked) || [])
  const { plan } = await planOf(calls, tests, options, asked, await chooseSwap(asked, options))
  return {
    ...plan,
    notes: [
      ...plan.notes,
      `This is from all the cassettes in ${displayPath(cassettesDir)}. The command was not run, and may leave some out.`,
    ],
  }
}

export class LiveCommand {
  readonly plan: TrialPlan
  readonly replay: CommandRun
  /** Each test and each group of tests. */
  readonly tests: Map<Evidence, TestNode>
  readonly budget: Budget
  /** Given where the model under trial is another provider's. */
  candidate?: Candidate
  /** The test files that failed to load in replay, from the root. */
  unloaded: string[] = []
  /** It failed in replay, and no test or file explains that. */
  failsAsWhole = false
  readonly #options: CommandOptions
  readonly #settings: Settings
  readonly #runPlan: RunPlan
  #runs = 0
  #isPriced = true
  #perCall: number

  private constructor(
    options: CommandOptions,
    settings: Settings,
    replay: CommandRun,
    tests: LiveCommand['tests'],
    planned: { plan: TrialPlan; runPlan: RunPlan },
  ) {
    this.budget = new Budget(options.maxCost)
    this.#options = options
    this.#settings = settings
    this.replay = replay
    this.tests = tests
    this.plan = planned.plan
    this.#runPlan = planned.runPlan
    this.#perCall = (planned.plan.cost ?? 0) / (planned.plan.calls || 1)
  }

  /** Replays the tests, to learn which pass and what they ask. Gives nothing if it is stopped meanwhile. */
  static async replay(options: CommandOptions, settings: Settings): Promise<LiveCommand | undefined> {
    const { command, price, signal } = options
    const raw = await runTests(command, undefined, signal)
    if (signal?.aborted) return undefined
    const asked = raw.entries.flatMap(
      (entry) => (entry.kind === 'call' && entry.role === 'answer' && entry.asked) || [],
    )
    if (asked.length === 0) throw nothingToTry(raw, settings)
    const swap = await chooseSwap(asked, options)
    const candidate =
      swap.translatedFor &&
      (await (await import('../../models/translate/candidate.ts')).Candidate.connect(swap.translatedFor))
    const { run } = await readRun(raw, planOfSwap(swap, price), false)
    const tests = new Map(nodesOf(run).map((node) => [evidenceOf(node, run, settings.root), node]))
    const sound = [...tests].filter(([{ excuse }]) => excuse === undefined)
    const calls = sound.flatMap(([{ names }, { recorded }]) =>
      recorded.calls.map((call) => ({ ...call, file: names[0]!.file })),
    )
    const planned = await planOf(
      calls,
      sound.filter(([{ isQuiet }]) => !isQuiet).length,
      options,
      asked,
      swap,
    )
    const failing = [...tests.keys()].filter(({ excuse, isQuiet }) => excuse && !isQuiet).length
    if (failing > 0)
      planned.plan.notes.push(
        `Failing in replay already, and so not run live: ${counted(failing, 'test')}. "npx llmh report" says why.`,
      )
    const unloaded = unloadedIn(raw, settings.root)
    if (unloaded.length > 0) planned.plan.notes.push(noteOnUnloaded(unloaded))
    const failsAsWhole = !run.passed && failing + unloaded.length === 0
    if (failsAsWhole) planned.plan.notes.push(FAILS_AS_A_WHOLE)
    return Object.assign(new LiveCommand(options, settings, run, tests, planned), {
      candidate,
      unloaded,
      failsAsWhole,
    })
  }

  get spent(): number | undefined {
    return this.#isPriced ? this.budget.spent : undefined
  }

  /** As a user would type it. */
  get shown(): string {
    return this.#options.command.map((word) => shellQuote(this.#settings.scrubText(word))).join(' ')
  }

  /** Runs the command once, with these tests live, and with the hooks around them and the tests inside them. */
  async run(
    wanted: readonly TestNode[],
    side: SideName,
  ): Promise<{ run?: CommandRun; stoppedBy?: StopCause; error?: string }> {
    const { command, maxCost, signal, isSampling } = this.#options
    const excused = new Set([...this.tests].flatMap(([{ excuse }, node]) => (excuse ? node : [])))
    const inside = [...new Set(wanted.flatMap((node) => [node, ...descendantsOf(node)]))].filter(
      (node) => !excused.has(node),
    )
    const live = new Set(inside.flatMap(lineageOf))
    const expected = sum([...live].map(({ recorded }) => recorded.calls.length))
    const left = this.budget.limit - this.budget.spent
    // A later run that cannot be finished would pay for halves of tests.
    if (this.#runs > 0 && !this.budget.allows(expected * this.#perCall)) return { stoppedBy: 'max-cost' }
    const plan: RunPlan = side === 'live' ? this.#runPlan : { choice: this.#runPlan.choice }
    const limit = maxCost === undefined ? undefined : { left, perCall: this.#perCall }
    const raw = await runTests(
      command,
      {
        plan: { ...plan, limit },
        tests: [...live].map(({ about }) => about.test),
        isSampling,
        candidate: side === 'live' ? this.candidate : undefined,
      },
      signal,
    )
    keepLog(this.#settings, ++this.#runs, raw.output)
    const fatal = raw.entries.map((entry) => entry.kind === 'refused' && entry.error).find(Boolean)
    // A trial of another provider needs no key of the recorded one's, but for its control.
    if (fatal && side === 'control' && this.candidate) return { error: fatal }
    if (fatal) throw new LlmhError('LLMH_NO_KEY', fatal)
    const { run, calls } = await readRun(raw, plan, true)
    const tried = calls.filter((call) => isTried(call, plan))
    if (this.#runs === 1 && run.isWhole && expected > 0)
      checkReached(raw, tried, isSampling === true, this.#settings)
    const cost = sum(calls.map((call) => call.cost ?? 0))
    this.budget.pay(cost)
    if (side === 'live') {
      this.#perCall = cost / calls.length || this.#perCall
      this.#isPriced &&= tried.every((call) => call.cost !== undefined)
    }
    return { run, ...(!run.isWhole && { stoppedBy: signal?.aborted ? 'signal' : 'max-cost' }) }
  }
}

/** The cassettes from which a test replayed answers. One that several tests share says nothing of any one of them. */
export function cassettesByTest(nodes: Iterable<TestNode>): Map<TestNode, string[]> {
  const own = new Map(
    [...nodes].map((node) => [
      node,
      [
        ...new Set(
          node.recorded.calls.filter(({ role }) => role === 'answer').map(({ cassette }) => cassette),
        ),
      ],
    ]),
  )
  const users = new Map<string, number>()
  for (const path of [...own.values()].flat()) users.set(path, (users.get(path) ?? 0) + 1)
  return new Map(
    [...own].filter(([, paths]) => paths.length > 0 && paths.every((path) => users.get(path) === 1)),
  )
}

/** The settings that a cassette is recorded under, which in a workspace are its package's. */
export function readRecorded(cassette: string): { calls: ReadCall[]; rules: Settings } {
  return { calls: readCalls(readCassette(cassette)?.calls ?? []), rules: settingsFor(dirname(cassette)) }
}
