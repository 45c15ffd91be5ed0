import { counted } from '../base/terminal/printable.ts'
import { settingsFor } from '../config/settings.ts'
import { formatTestTrial } from '../drift/report/test-trial.ts'
import { dollars } from '../drift/try-model/spending.ts'
import { planTestTrial, type TestTrialPlan } from '../drift/try-model/test-trial/test-trial.ts'
import { stopOnSignals } from './stop-on-signals.ts'
import { describeEstimate, outputFor, type TrialFlags } from './try-model-output.ts'

function describePlan({ tests, samples, calls, replaced }: TestTrialPlan, model: string | undefined): string {
  const on = model === undefined ? replaced.join(', ') : `${model} in place of ${replaced.join(', ')}`
  return `${counted(tests, 'test')} ${counted(samples, 'time')} on ${on}: about ${counted(calls, 'live call')}.`
}

/** `llmh try-model [MODEL] -- COMMAND` */
export async function tryTests(
  model: string | undefined,
  command: string[],
  flags: TrialFlags,
): Promise<void> {
  const output = outputFor(flags)
  const signal = stopOnSignals()
  const onReplay = (): void => output.say('Replaying the tests, to see which pass and what they ask.')
  const trial = await planTestTrial({ ...flags, model, command, settings: settingsFor(), signal, onReplay })
  if (trial === undefined) return output.say('Stopped before any live call.')
  const { samples, cost, notes } = trial.plan
  output.say(`${flags.dryRun ? 'Would run' : 'Running'} ${describePlan(trial.plan, model)}`)
  if (cost !== undefined) output.say(describeEstimate(cost, flags.maxCost))
  if (flags.dryRun) {
    for (const note of notes) output.say(note)
    return output.plan(trial.plan)
  }

  const report = await trial.run(({ sample, passed, tests, spent }) => {
    const soFar = spent === undefined ? '' : `, ${dollars(spent)} so far`
    output.say(`Run ${sample} of ${samples}: ${passed} of ${counted(tests, 'test')} passed${soFar}.`)
  })
  if (report.hasRegression || !report.isComplete) process.exitCode ||= 1
  await output.report(report, formatTestTrial(report))
}
