import type { Command } from 'commander'
import { counted, printable } from '../base/terminal/printable.ts'
import { type Progress, startProgress } from '../base/terminal/progress.ts'
import type { RunCorpusOptions } from '../drift/run/run-corpus.ts'
import { concurrencyOption, databaseFor, dbOption, numberOption, timeoutOption } from './drift-options.ts'

type Flags = RunCorpusOptions & { verbose?: boolean; json?: boolean }

const FAILURES_SHOWN = 5
const EXIT_DELAY_MS = 1000

async function run({ verbose, json, ...flags }: Flags): Promise<void> {
  const { settingsFor } = await import('../config/settings.ts')
  const { runCorpus } = await import('../drift/run/run-corpus.ts')
  const { formatExchange } = await import('../reports/drift/runs.ts')
  const log = json ? console.error : console.log
  const again = flags.overwrite ? 'Repeat the command without --overwrite' : 'Repeat the command'
  let progress: Progress | undefined
  let stored = 0
  const result = await runCorpus({
    ...flags,
    db: await databaseFor(flags),
    scrub: settingsFor().scrubText,
    onStart({ model, calls, resumed }) {
      const resuming = resumed > 0 ? `Resuming after ${counted(resumed, 'stored answer')}. ` : ''
      log(printable(`${resuming}Making ${counted(calls, 'call')} to ${model}.`))
      progress = startProgress(flags.version, calls)
    },
    onCall(call) {
      if (call.error === undefined) stored++
      if (verbose) log(`${formatExchange(call.promptId, [call])}\n`)
      else progress?.tick()
    },
  })
    .finally(() => progress?.end())
    .catch((error: unknown) => {
      if (stored > 0)
        console.error(`Stopped with ${counted(stored, 'new answer')} stored. ${again} to resume.`)
      throw error
    })

  const { version, answered, prompts, samples, failures } = result
  if (failures.length > 0) process.exitCode = 1
  if (json) return console.log(JSON.stringify(result, null, 2))
  console.log(`"${printable(version)}" has ${answered} of ${counted(prompts * samples, 'answer')}.`)
  if (result.answeredBy !== undefined)
    console.log(
      printable(`It asked for ${result.model}, and was answered by ${result.answeredBy.join(', ')}.`),
    )
  if (failures.length === 0) return
  console.error(
    `${counted(failures.length, 'call')} failed, and nothing was stored for them. ${again} to retry only those.`,
  )
  for (const { promptId, error } of failures.slice(0, FAILURES_SHOWN))
    console.error(`  ${printable(promptId)}: ${error}`)
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('put a corpus of prompts to a model and store its answers; repeat the command to resume')
    .requiredOption('--version <tag>', 'the name under which the run is stored')
    .option('--provider <name>', 'openai, anthropic, gemini, ollama, compatible and others, or custom')
    .option('--model <name>', 'the model, or provider:model (default: a small one of the provider)')
    .option('--base-url <url>', "where the calls go (default: the SDK's variable, else the provider's host)")
    .option('--module <file>', 'for custom: a JS or TS module that exports an AI SDK model or getCaller()')
    .option(
      '--corpus <file>',
      'your prompts, as JSON, JSONL, YAML or CSV (default: the 60 that ship with llmh)',
    )
    .addOption(numberOption('--samples <n>', 'answers to each prompt (default: 3)'))
    .option('--quick', 'ask 30 prompts, once each')
    .addOption(numberOption('--max-tokens <n>', 'the limit on each answer'))
    .option('--shard <i/n>', 'ask only this part of the prompts; join the parts with llmh merge')
    .option('--overwrite', 'replace a stored run of this tag')
    .addOption(concurrencyOption())
    .addOption(timeoutOption())
    .addOption(dbOption())
    .option('--verbose', 'print each prompt and reply')
    .option('--json', 'print the result as JSON')
    // A custom module may hold a child process or a socket open for good.
    .action((flags: Flags) =>
      run(flags).finally(() =>
        setTimeout(() => process.stdout.write('', () => process.exit()), EXIT_DELAY_MS).unref(),
      ),
    )
}
