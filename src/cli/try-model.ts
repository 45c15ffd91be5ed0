import type { Command } from 'commander'
import { counted, printable } from '../base/terminal/printable.ts'
import { startProgress } from '../base/terminal/progress.ts'
import type { TrialOptions } from '../drift/try-model/try-model.ts'
import {
  concurrencyOption,
  distanceOption,
  numberOption,
  thresholdOption,
  timeoutOption,
} from './drift-options.ts'

type Flags = TrialOptions & { dryRun?: boolean; json?: boolean }

async function tryModel(model: string | undefined, { dryRun, json, ...flags }: Flags): Promise<void> {
  const { settingsFor } = await import('../config/settings.ts')
  const { planTrial } = await import('../drift/try-model/try-model.ts')
  const { toJson } = await import('../drift/report/report-file.ts')
  const { formatTrial } = await import('../drift/report/trial.ts')
  const { cassettesDir, scrubText } = settingsFor()
  const trial = planTrial({ ...flags, model, cassettesDir, scrub: scrubText })
  const { calls, requests, samples, hosts } = trial.plan
  const target = `${model ?? 'the recorded models'} at ${hosts.join(', ')}`
  const log = json ? console.error : console.log
  log(
    printable(
      `${dryRun ? 'Would make' : 'Making'} ${counted(calls, 'call')} to ${target}: ${counted(requests, 'recorded request')}, ${counted(samples, 'sample')} of each.`,
    ),
  )
  if (dryRun) return json ? console.log(toJson(trial.plan).trimEnd()) : undefined

  const progress = startProgress('Calling', calls)
  const report = await trial.run(() => progress.tick()).finally(() => progress.end())
  console.log(json ? toJson(report).trimEnd() : `\n${formatTrial(report)}`)
  if (report.hasRegression || report.failures.length > 0) process.exitCode = 1
}

export function addTryModelCommand(program: Command): void {
  program
    .command('try-model')
    .description("send your cassettes' requests to another model and say what changed; exits 1 on a change")
    .argument('[model]', 'the model to try (default: the recorded one, to find a silent change)')
    .option('--from <model>', 'only the calls that were recorded from this model')
    .option('--only <text>', 'only the tests whose file or title holds this text')
    .addOption(numberOption('--samples <n>', 'new replies to each request (default: 3)'))
    .option('--base-url <url>', "where the calls go (default: the SDK's variable, else the provider's host)")
    .option('--dry-run', 'say how many calls it would make, and make none')
    .addOption(thresholdOption())
    .addOption(distanceOption())
    .addOption(concurrencyOption())
    .addOption(timeoutOption())
    .option('--json', 'print the report as JSON')
    .action(tryModel)
}
