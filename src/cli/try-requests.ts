import { counted } from '../base/terminal/printable.ts'
import { startProgress } from '../base/terminal/progress.ts'
import { settingsFor } from '../config/settings.ts'
import { formatTrial } from '../drift/report/trial.ts'
import { planTrial } from '../drift/try-model/try-model.ts'
import { judgingProgress } from './judge-options.ts'
import { stopOnSignals } from './stop-on-signals.ts'
import { describeEstimate, outputFor, type TrialFlags } from './try-model-output.ts'

/** `llmh try-model [MODEL]` */
export async function tryRequests(model: string | undefined, flags: TrialFlags): Promise<void> {
  const output = outputFor(flags)
  const { cassettesDir, scrubText } = settingsFor()
  const trial = planTrial({ ...flags, model, cassettesDir, scrub: scrubText, onJudged: judgingProgress() })
  const { calls, requests, samples, hosts } = trial.plan
  const cost = await trial.estimate()
  const target = `${model ?? 'the recorded models'} at ${hosts.join(', ')}`
  output.say(
    `${flags.dryRun ? 'Would make' : 'Making'} ${counted(calls, 'call')} to ${target}: ${counted(requests, 'recorded request')}, ${counted(samples, 'sample')} of each.`,
  )
  output.say(
    cost === undefined
      ? 'The cost is unknown. Give a price with --price IN,OUT, in dollars for a million tokens.'
      : describeEstimate(cost, flags.maxCost),
  )
  if (flags.judge !== undefined) output.say(`The judge takes up to ${2 * calls} calls more.`)
  if (flags.dryRun) return output.plan({ ...trial.plan, cost })

  const progress = startProgress('Calling', calls)
  const stop = stopOnSignals()
  const report = await trial
    .run(() => progress.tick(), stop)
    .finally(() => progress.end())
    .catch((error: unknown) => {
      if (error !== stop.reason) throw error
    })
  if (report === undefined) return output.say('Stopped before any reply came.')
  const incomplete = report.failures.length > 0 || report.judge?.failures.length || report.stoppedBy
  if (report.hasRegression || incomplete) process.exitCode ||= 1
  await output.report(report, formatTrial(report))
}
