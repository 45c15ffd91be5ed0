import { type Command, InvalidArgumentError } from 'commander'
import { LlmhError } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import type { Price } from '../eval/cost.ts'
import {
  concurrencyOption,
  distanceOption,
  numberOption,
  thresholdOption,
  timeoutOption,
} from './drift-options.ts'
import { judgeOption, rubricOption } from './judge-options.ts'
import type { TrialFlags } from './try-model-output.ts'

/** The flags that are only for recorded requests, and what takes their place where the tests run. */
const FOR_REQUESTS: [key: keyof TrialFlags, flag: string, instead: string][] = [
  ['only', '--only', "Choose the tests with the runner's own filter."],
  ['baseUrl', '--base-url', "Set the SDK's variable, such as OPENAI_BASE_URL."],
  ['threshold', '--threshold', 'Their own assertions and goldens judge the answers.'],
  ['distance', '--distance', 'Their own assertions and goldens judge the answers.'],
  ['judge', '--judge', 'Call a judge in the tests, with Metrics.llmJudge.'],
  ['rubric', '--rubric', 'Call a judge in the tests, with Metrics.llmJudge.'],
  ['concurrency', '--concurrency', "Use the runner's own option."],
  ['timeout', '--timeout', "Use the runner's own option."],
]

const EXAMPLES = `
With a command, it runs your tests live, with the model swapped and the tools frozen:
  llmh try-model gpt-4.1-mini --dry-run -- npm test
  llmh try-model gpt-4.1-mini --samples 10 --max-cost 2 -- npm test
  llmh try-model -- npm test       finds flaky tests

Without one, it sends the requests in your cassettes again, and compares the replies:
  llmh try-model gpt-4.1-mini`

function parsePrice(text: string): Price {
  const [, input, output] = /^\s*\$?(\d*\.?\d+)\s*,\s*\$?(\d*\.?\d+)\s*$/.exec(text) ?? []
  if (input !== undefined) return { input: Number(input), output: Number(output) }
  throw new InvalidArgumentError('Give dollars for a million tokens in and out, such as 0.4,1.6.')
}

function misuse(message: string): LlmhError {
  return new LlmhError('LLMH_BAD_ARGUMENT', printable(message))
}

async function tryModel(this: Command): Promise<void> {
  const flags = this.opts<TrialFlags>()
  // Commander drops the dashes, and without them a command would be taken for a model.
  const given = this.parent?.args ?? []
  const command = given.includes('--') ? given.slice(given.indexOf('--') + 1) : undefined
  const [model, extra] = this.args.slice(0, this.args.length - (command?.length ?? 0))
  if (extra !== undefined || command?.length === 0)
    throw misuse(
      'Name one model or none, and put the command after two dashes: llmh try-model gpt-4.1-mini -- npm test',
    )
  if (model?.trim() === '') throw misuse('The name of the model is empty. Name one, or leave it out.')
  if (command === undefined) return (await import('./try-requests.ts')).tryRequests(model, flags)
  for (const [key, flag, instead] of FOR_REQUESTS)
    if (flags[key] !== undefined) throw misuse(`${flag} does not apply where the tests run. ${instead}`)
  return (await import('./try-tests.ts')).tryTests(model, command, flags)
}

export function addTryModelCommand(program: Command): void {
  program
    .command('try-model')
    .description('run your tests, or send their recorded requests, on another model; exits 1 on a regression')
    .usage('[options] [model] [-- <command...>]')
    .argument(
      '[model]',
      'the model to try (default: the recorded one, to find flaky tests or a silent change)',
    )
    .argument('[command...]', 'the command that runs your tests')
    .option('--from <model>', 'only the calls that were recorded from this model')
    .addOption(
      numberOption('--samples <n>', 'live runs of the tests, or new replies to each request (default: 3)'),
    )
    .option('--dry-run', 'say how many calls it would make and what they would cost, and make none')
    .addOption(numberOption('--max-cost <dollars>', 'stop before the trial costs more'))
    .option(
      '--price <in,out>',
      "the model's dollars for a million tokens (default: its list price)",
      parsePrice,
    )
    .option('--json', 'print the report as JSON')
    .option('--out <file>', 'also write the report as .md, .html or .json')
    .optionsGroup('Only without a command:')
    .option('--only <text>', 'only the tests whose file or title holds this text')
    .option('--base-url <url>', "where the calls go (default: the SDK's variable, else the provider's host)")
    .addOption(judgeOption())
    .addOption(rubricOption())
    .addOption(thresholdOption())
    .addOption(distanceOption())
    .addOption(concurrencyOption())
    .addOption(timeoutOption())
    .addHelpText('after', EXAMPLES)
    .action(tryModel)
}
