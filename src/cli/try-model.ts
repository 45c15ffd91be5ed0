import type { Command } from 'commander'
import { LlmhError } from '../base/errors.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { startProgress } from '../base/terminal/progress.ts'
import type { PublishOptions } from '../reports/publish.ts'
import type { TrialReport } from '../trial/report.ts'
import type { Round, TrialOptions } from '../trial/options.ts'
import {
  concurrencyOption,
  distanceOption,
  numberOption,
  thresholdOption,
  timeoutOption,
} from './drift-options.ts'
import { judgeOption, judgingProgress, rubricOption } from './judge-options.ts'
import { withReportOptions } from './report-options.ts'
import { stopOnSignals } from './stop-on-signals.ts'
import {
  describePlan,
  printDryRun,
  REPLAYING,
  sayer,
  soFar,
  splitCommand,
  withSpendingOptions,
} from './trial-options.ts'

type Flags = TrialOptions & PublishOptions & { dryRun?: boolean }

const EXAMPLES = `
With a command, it runs your tests live, with the model swapped and the tools frozen:
  llmh try-model gpt-4.1-mini --dry-run -- npm test
  llmh try-model gpt-4.1-mini --max-cost 2 -- npm test
  llmh try-model anthropic:claude-haiku-4-5 -- npm test
  llmh try-model compatible:qwen --base-url http://127.0.0.1:8080/v1 -- npm test
  llmh try-model -- npm test       checks the recorded model against the samples

Without one, it sends the requests in your cassettes again, and compares the replies:
  llmh try-model gpt-4.1-mini

It exits 1 for a broken test or a regression, 3 if the check is incomplete, and else 0.`

function misuse(message: string): LlmhError {
  return new LlmhError('LLMH_BAD_ARGUMENT', printable(message))
}

function describeRound({ number, side, ran, open, spent }: Round, noun: string): string {
  const which = side === 'control' ? ' on the recorded model' : ''
  return `Round ${number}: ${counted(ran, noun)}${which}, ${open} in doubt${soFar(spent)}.`
}

async function tryModel(this: Command): Promise<void> {
  const { dryRun, json, all, out, ...flags } = this.opts<Flags>()
  const {
    words: [model, extra],
    command,
  } = splitCommand(this)
  if (extra !== undefined || command?.length === 0)
    throw misuse(
      'Name one model or none, and put the command after two dashes: llmh try-model gpt-4.1-mini -- npm test',
    )
  if (model?.trim() === '') throw misuse('The name of the model is empty. Name one, or leave it out.')
  const { planTrial, runTrial } = await import('../trial/trial.ts')
  const { settingsFor } = await import('../config/settings.ts')
  const { publish } = await import('../reports/publish.ts')
  const { outlineTrial } = await import('../reports/trial-outline.ts')
  const { TRIAL_VERSION } = await import('../trial/trial-files.ts')
  const options = { ...flags, model, command }
  const planFlags = { ...options, dryRun, json, isOpenEnded: flags.samples === undefined }
  if (dryRun) return printDryRun(await planTrial(options, settingsFor()), planFlags)
  const say = sayer(json)
  async function run(): Promise<TrialReport | undefined> {
    if (command !== undefined) say(REPLAYING)
    const report = await runTrial(
      { ...options, signal: stopOnSignals(), onJudged: judgingProgress() },
      settingsFor(),
      {
        onPlan: (plan) => describePlan(plan, planFlags).forEach((text) => say(text)),
        onRound: (round) => say(describeRound(round, command === undefined ? 'request' : 'test')),
        onCalls: (count) => startProgress('Calling', count),
      },
    )
    say(report === undefined ? 'Stopped before any live run had ended.' : '')
    return report
  }
  const html = async (report: TrialReport): Promise<string> =>
    (await import('../viewer/trial-view.ts')).trialPage(report)
  const report = await publish(
    run,
    { outline: outlineTrial, html, version: TRIAL_VERSION },
    { json, all, out },
  )
  if (report !== undefined) process.exitCode ||= report.hasRegression ? 1 : report.isComplete ? 0 : 3
}

export function addTryModelCommand(program: Command): void {
  const command = program
    .command('try-model')
    .description('run your tests, or send their recorded requests, on another model; exits 1 on a regression')
    .usage('[options] [model] [-- <command...>]')
    .argument(
      '[model]',
      'the model to try, as provider:model at another provider (default: the recorded one, to find a silent change or flaky tests)',
    )
    .argument('[command...]', 'the command that runs your tests')
    .option('--module <file>', 'try the AI SDK model that this JS or TS module exports')
    .option('--base-url <url>', "where the calls go (default: the SDK's variable, else the provider's host)")
    .addOption(judgeOption())
    .addOption(rubricOption())
    .option('--from <model>', 'only the calls that were recorded from this model')
    .addOption(numberOption('--samples <n>', 'the runs of each test (default: as many as its verdict needs)'))
  withReportOptions(withSpendingOptions(command))
    .optionsGroup('Only without a command:')
    .option('--only <text>', 'only the tests whose file or title holds this text')
    .addOption(thresholdOption())
    .addOption(distanceOption())
    .addOption(concurrencyOption())
    .addOption(timeoutOption())
    .addHelpText('after', EXAMPLES)
    .action(tryModel)
}
