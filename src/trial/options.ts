import { LlmhError } from '../base/errors.ts'
import type { SuiteOptions } from '../compare/suite.ts'
import { checkCount, checkOption } from '../base/check-option.ts'
import type { JudgeOptions } from '../drift/pairwise/choose-judge.ts'
import { splitName } from '../models/model-name.ts'
import type { CandidateOptions } from './choose-calls.ts'
import type { SideName, TrialPlan } from './evidence.ts'
import { checkSpending, type SpendingOptions } from './spending.ts'

export interface TrialOptions extends CandidateOptions, JudgeOptions, SpendingOptions, SuiteOptions {
  /** The program that runs the tests, and its arguments. Default: none, and the recorded requests are sent again. */
  command?: readonly string[]
  /** The runs of each test. Default: as many as its verdict needs. */
  samples?: number
  /** Ends the trial with what it has so far. Default: none. */
  signal?: AbortSignal
  /** Without a command. Default: the config's. */
  cassettesDir?: string
  /** Without a command: only the cassettes whose path or test title holds this. Default: all. */
  only?: string
}

/** The options that are only for recorded requests, and what takes their place where the tests run. */
const FOR_REQUESTS: [key: keyof TrialOptions, flag: string, instead: string][] = [
  ['only', '--only', "Choose the tests with the runner's own filter."],
  ['threshold', '--threshold', 'Their own assertions and goldens judge the answers.'],
  ['distance', '--distance', 'Their own assertions and goldens judge the answers.'],
  ['concurrency', '--concurrency', "Use the runner's own option."],
  ['timeout', '--timeout', "Use the runner's own option."],
  ['cassettesDir', 'cassettesDir', "The tests' own config names it."],
]

export function checkTrialOptions(options: TrialOptions): void {
  const { command, samples = 1 } = options
  checkCount('samples', samples, 100)
  checkSpending(options)
  if (command === undefined) return
  const isWords =
    Array.isArray(command) && command.length > 0 && command.every((word) => typeof word === 'string')
  checkOption('command', command, isWords, "a list of words, such as ['npm', 'test']")
  if (options.baseUrl !== undefined && (typeof options.model !== 'string' || !splitName(options.model)))
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      "--base-url does not apply where the tests run, but with provider:model. Set the SDK's variable, such as OPENAI_BASE_URL.",
    )
  for (const [key, flag, instead] of FOR_REQUESTS)
    if (options[key] !== undefined)
      throw new LlmhError('LLMH_BAD_ARGUMENT', `${flag} does not apply where the tests run. ${instead}`)
}

export interface Round {
  /** From 1. */
  number: number
  side: SideName
  /** How many tests or requests ran, and how many of all are still in doubt. */
  ran: number
  open: number
  spent?: number
}

export interface TrialEvents {
  onPlan?: (plan: TrialPlan) => void
  onRound?: (round: Round) => void
  /** Without a command: told of the calls that a round will make, and then of each that has ended. */
  onCalls?: (count: number) => { tick(): void; end(): void }
}
