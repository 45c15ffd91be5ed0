// Both forms of `try-model`: each test runs once, and then only those in doubt run again.
import { RealDate } from '../base/clock.ts'
import type { Settings } from '../config/settings.ts'
import { criteriaOf } from '../drift/measure-drift.ts'
import { buildReport } from './build-report.ts'
import { commandTrial } from './command/command-trial.ts'
import { planFromCassettes } from './command/live-command.ts'
import type { Evidence, SideName, TrialForm, TrialPlan } from './evidence.ts'
import { judgeTrial, trialJudge, withJudging } from './judge-trial.ts'
import { checkTrialOptions, type TrialEvents, type TrialOptions } from './options.ts'
import type { StopCause, TrialReport } from './report.ts'
import { requestTrial } from './requests/request-trial.ts'
import { keepReport } from './trial-files.ts'
import { decideAll, type Rules } from './verdicts.ts'

/** What a trial would do, from the cassettes alone. Nothing is run or sent. */
export async function planTrial(options: TrialOptions, settings: Settings): Promise<TrialPlan> {
  checkTrialOptions(options)
  const judge = await trialJudge(options, settings, false)
  const plan = await (options.command === undefined
    ? requestTrial(options, settings).then((form) => form.plan)
    : planFromCassettes(options, settings))
  return withJudging(plan, judge)
}

/** Gives nothing if it is stopped before any live run has ended. */
export async function runTrial(
  options: TrialOptions,
  settings: Settings,
  events: TrialEvents = {},
): Promise<TrialReport | undefined> {
  checkTrialOptions(options)
  const { command, samples, signal } = options
  const judge = await trialJudge(options, settings, true)
  const startedAt = new RealDate().toISOString()
  const form = await (command === undefined
    ? requestTrial(options, settings, events.onCalls)
    : commandTrial({ ...options, command }, settings))
  if (form === undefined) return undefined
  events.onPlan?.(withJudging(form.plan, judge))
  const { provider, model: name, replaced } = form.plan
  const model = provider === undefined || provider === 'custom' ? name : `${provider}:${name}`
  const isSwapped = model !== undefined && replaced.some((each) => each !== model)
  const rules: Rules = { kind: form.kind, isSwapped, fixed: samples }
  const stoppedBy = await gather(form, rules, signal, events.onRound)
  if (stoppedBy === 'signal' && form.evidence.every(({ live }) => live.runs.length === 0)) return undefined
  const distances =
    command === undefined ? criteriaOf({ distance: options.distance, threshold: options.threshold }) : {}
  const built = await buildReport(form, rules, {
    ...distances,
    model,
    startedAt,
    stoppedBy,
    config: settings.config,
  })
  const report = await judgeTrial(form.finish(built), form, judge, signal)
  keepReport(settings.root, report)
  return report
}

/** Has the two sides take turns, until no test wants another run. */
export async function gather(
  form: Pick<TrialForm, 'evidence' | 'run' | 'spent'>,
  rules: Rules,
  signal?: AbortSignal,
  onRound?: TrialEvents['onRound'],
): Promise<StopCause | undefined> {
  let decisions = [...decideAll(form.evidence, rules)]
  const wanting = (side?: SideName): Evidence[] =>
    decisions
      .filter(([, { wants }]) => (side ? wants.includes(side) : wants.length > 0))
      .map(([test]) => test)
  const listed = (tests: Evidence[]): number => tests.filter(({ isQuiet }) => !isQuiet).length
  for (let number = 1; wanting().length > 0; number++) {
    for (const side of ['live', 'control'] as const) {
      const wanted = wanting(side)
      if (wanted.length === 0) continue
      if (signal?.aborted) return 'signal'
      for (const test of wanted) test[side].tries++
      const stoppedBy = await form.run(wanted, side)
      if (stoppedBy !== undefined) return stoppedBy
      decisions = [...decideAll(form.evidence, rules)]
      onRound?.({ number, side, ran: listed(wanted), open: listed(wanting()), spent: form.spent() })
    }
  }
  return undefined
}
