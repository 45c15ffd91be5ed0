// `llmh try-model` without a command: each recorded request is sent again, and none of the user's code runs.
import { dollars } from '../../base/figures.ts'
import { codeOf, LlmhError, messageOf } from '../../base/errors.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { distancesAmong } from '../../compare/distance.ts'
import { questionIn, replyOf } from '../../compare/read-run.ts'
import { isAnswer, mapReply, type Run } from '../../compare/run.ts'
import type { MatchRules } from '../../config/config.ts'
import type { Settings } from '../../config/settings.ts'
import { criteriaOf } from '../../drift/measure-drift.ts'
import type { Answers } from '../../drift/pairwise/judge-answers.ts'
import { callEach, limitsOf } from '../../drift/run/call-each.ts'
import { createSender, headersFor, type Translate } from '../../models/sender.ts'
import type { Candidate } from '../../models/translate/candidate.ts'
import { holdsSignedThinking } from '../../models/translate/prompt.ts'
import { withModel } from '../../providers/model.ts'
import type { Output } from '../../providers/output.ts'
import type { Interaction } from '../../wire/interaction.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { chooseSwap, isChosen, modelsOf, notesOnCarrying } from '../choose-calls.ts'
import { costOfCall, planOfSwap, type RunPlan } from '../command/run-plan.ts'
import { estimateCalls, notesOnPrices, plannedCall, usageOfCalls } from '../estimate.ts'
import {
  callsByFile,
  type Evidence,
  noRuns,
  type SideName,
  type TrialForm,
  type TrialPlan,
  type TriedRun,
} from '../evidence.ts'
import { noRecordedAnswer } from '../recorded-cassettes.ts'
import { unpricedError } from '../spending.ts'
import type { TrialEvents, TrialOptions } from '../options.ts'
import type { StopCause } from '../report.ts'
import { withAccount } from './account.ts'
import { addressed, providerOf } from './destination.ts'
import { envelopeChanges } from './envelope.ts'
import { textsOf, transcriptOf } from '../judge-trial.ts'
import { readRequests, type RecordedAsk } from './recorded-requests.ts'
import { type Refusal, sparingRefused } from './refusals.ts'
import { Budget } from '../../models/budget.ts'

const SIGNED =
  'A request holds thinking that the recorded model signed, which another model does not take. With a command, the new model does its own: llmh try-model MODEL -- npm test'

/** A request as it goes to one side. */
interface Sending {
  /** Throws where it has no address that may be given a key. */
  request: () => RecordedRequest
  plan: RunPlan
  expected: number
}

interface Tried {
  ask: RecordedAsk
  provider: string
  sides: Record<SideName, Sending>
}

function renamedLimitNote(requests: number): string {
  return `The model refuses max_tokens, so ${counted(requests, 'request')} went with max_completion_tokens. Your code needs the same change.`
}

async function runOf(
  call: Interaction & { output?: Output },
  plan: RunPlan,
  rules: MatchRules,
  isLive: boolean,
): Promise<TriedRun> {
  const planned = { ...plannedCall(call), role: 'answer' as const }
  const cost = await costOfCall(planned, plan, isLive)
  const { part: _part, ...reply } = replyOf(call, rules)
  return {
    replies: [reply],
    usage: usageOfCalls([{ ...planned, cost, durationMs: call.metadata.durationMs }]),
  }
}

function answersOf({ id, request, names }: RecordedAsk, recorded: Run[], live: Run[]): Answers[] {
  return [...new Set(live.length > 0 ? names.map(({ file }) => file) : [])].map((file) => ({
    promptId: `${names.find((name) => name.file === file)!.title} (${id.slice(0, 8)})`,
    taskType: file,
    prompt: transcriptOf(request),
    // A request that was recorded often must not cost more pairs than it has samples.
    before: textsOf(recorded.filter((_, at) => names[at]!.file === file).slice(0, live.length)),
    after: textsOf(live),
  }))
}

export async function requestTrial(
  options: TrialOptions,
  settings: Settings,
  onCalls?: TrialEvents['onCalls'],
): Promise<TrialForm> {
  const { cassettesDir = settings.cassettesDir, only, samples = 1, maxCost, price, signal } = options
  const { distance } = criteriaOf({ distance: options.distance, threshold: options.threshold })
  const policy = limitsOf({ ...options, scrub: options.scrub ?? settings.scrubText })
  const { asks: recorded, skipped, unusedSamples } = readRequests(cassettesDir, only, settings)
  // A judge stays on its own model, and is asked again only where every call does.
  const asks = recorded.filter(({ isJudge }) => (options.model ?? options.module) === undefined || !isJudge)
  if (asks.length === 0)
    throw noRecordedAnswer(cassettesDir, only, recorded.length > 0 ? ", but for a judge's" : '')
  const swap = await chooseSwap(asks, options)
  const { choice, model, translatedFor } = swap
  const plans: Record<SideName, RunPlan> = { live: planOfSwap(swap, price), control: { choice } }
  const translating = translatedFor && (await import('../../models/translate/candidate.ts'))
  const tried = new Map<Evidence, Tried>()
  for (const ask of asks.filter((each) => isChosen(each, choice))) {
    const sending = async (plan: RunPlan): Promise<Sending> => ({
      request: () => {
        if (plan.candidate !== undefined) return ask.request
        // Across providers, the base URL is the candidate's.
        const swapped = plan.model === undefined ? ask.request : withModel(ask.request, plan.model)
        return addressed(swapped, translatedFor ? undefined : options.baseUrl)
      },
      plan,
      expected: (await estimateCalls([{ ...plannedCall(ask.calls[0]!), role: 'answer' }], plan)).cost ?? 0,
    })
    const reason = translating
      ? translating.whyNotCarried(ask.request, ask.earlier, translatedFor)
      : (model ?? ask.model) !== ask.model && holdsSignedThinking(ask.request.json) && SIGNED
    const evidence: Evidence = {
      names: ask.names,
      questions: new Map([['', questionIn([ask.calls[0]!.input])]]),
      recorded: await Promise.all(ask.calls.map((call) => runOf(call, plans.live, settings, false))),
      samples: ask.samples,
      ...(reason && { excuse: { verdict: 'untried', reason } }),
      ...noRuns(),
    }
    const sides = { live: await sending(plans.live), control: await sending(plans.control) }
    tried.set(evidence, { ask, provider: providerOf(new URL(ask.request.url)), sides })
  }
  const sent = [...tried].flatMap(([{ excuse }, each]) => (excuse ? [] : each))
  const estimate = await estimateCalls(
    sent.map(({ ask }) => ({ ...plannedCall(ask.calls[0]!), role: 'answer' })),
    plans.live,
  )
  if (maxCost !== undefined && estimate.cost === undefined) throw unpricedError(estimate.unpriced)
  const plan: TrialPlan = {
    tests: new Set(sent.flatMap(({ ask }) => ask.names.map(({ file, title }) => `${file}\n${title}`))).size,
    samples,
    calls: sent.length * samples,
    cost: estimate.cost && estimate.cost * samples,
    files: callsByFile(sent.map(({ ask }) => ask.names[0]!.file)),
    model,
    provider: translatedFor?.provider,
    replaced: modelsOf([...tried.values()].map(({ ask }) => ask)),
    hosts: translatedFor
      ? [translatedFor.url ? new URL(translatedFor.url).host : 'its own address']
      : [...new Set(sent.map(({ sides }) => new URL(sides.live.request().url).host))],
    notes: [
      skipped > 0 &&
        `Not sent: ${counted(skipped, 'recorded call')} with no answer to compare, such as embeddings, errors and the messages of a thread.`,
      asks.length < recorded.length &&
        `Not sent: ${counted(recorded.length - asks.length, 'request')} of judges and other metrics.`,
      tried.size < asks.length &&
        `Not sent: ${counted(asks.length - tried.size, 'request')} to other models.`,
      sent.length < tried.size &&
        `Not sent: ${counted(tried.size - sent.length, 'request')} ${translatedFor ? 'that cannot be carried over' : 'with signed thinking'}.`,
      ...notesOnPrices(estimate),
    ].filter((note) => note !== false),
  }

  const send = sparingRefused(createSender(policy.timeoutMs, signal))
  const budget = new Budget(maxCost)
  let candidate: Candidate | undefined
  let isPriced = false
  const renamed = new Set<Evidence>()
  let isFirst = true

  async function prepare(): Promise<void> {
    candidate = await translating?.Candidate.connect(translatedFor!)
    for (const { sides, provider } of candidate ? [] : sent)
      headersFor(withAccount(sides.live.request()), provider)
    // An embedding model that cannot load must fail now, and not once the calls are paid for.
    await distancesAmong(['one', 'other'], distance)
  }

  async function answer(test: Evidence, side: SideName): Promise<TriedRun | Refusal | undefined> {
    const { ask, provider, sides } = tried.get(test)!
    const { request, plan: runPlan, expected } = sides[side]
    const translate: Translate = async (stop) => {
      const { response, untried } = await candidate!.answer(ask.request, ask.earlier, stop)
      if (untried !== undefined) test.excuse = { verdict: 'untried', reason: policy.scrub(untried) }
      return response
    }
    const sending = runPlan.candidate ? ask.request : withAccount(request())
    const settle = budget.reserve(expected)
    if (settle === undefined) return undefined
    let cost: number | undefined
    try {
      const reply = await send(sending, provider, runPlan.candidate && { host: plan.hosts![0]!, translate })
      if ('refused' in reply) return reply
      if (reply.limitRenamed) renamed.add(test)
      // The request is the recorded one, and so are the dates and ids in it.
      const metadata = { ...ask.calls[0]!.metadata, durationMs: reply.durationMs }
      const run = await runOf({ ...reply, request: ask.request, metadata }, runPlan, settings, true)
      cost = run.usage.unpriced > 0 ? undefined : run.usage.cost
      isPriced ||= cost !== undefined && side === 'live'
      // Recordings were scrubbed, so a new reply must be too, or each scrubbed word would be a change.
      const replies = run.replies.map((each) => mapReply(each, policy.scrub))
      const isSameModel = (runPlan.model ?? ask.model) === ask.model
      // What stands around a translated reply is llmh's own.
      const around = runPlan.candidate ? [] : envelopeChanges(ask.request, ask.calls[0]!, reply, isSameModel)
      return { ...run, replies, around }
    } finally {
      settle(cost)
    }
  }

  async function run(wanted: readonly Evidence[], side: SideName): Promise<StopCause | undefined> {
    if (isFirst) await prepare()
    const progress = onCalls?.(wanted.length)
    const jobs = wanted.map((test) => ({ test, promptId: tried.get(test)!.ask.id }))
    const unlessStopped = (error: unknown): undefined => {
      if (!signal?.aborted) throw error
      return undefined
    }
    try {
      await callEach(
        jobs,
        policy,
        ({ test }) => answer(test, side).catch(unlessStopped),
        ({ test }, outcome) => {
          progress?.tick()
          if ('error' in outcome) test[side].errors.push(outcome.error)
          else if (outcome.result !== undefined && 'refused' in outcome.result)
            test[side].errors.push(printable(policy.scrub(outcome.result.refused)))
          else if (outcome.result !== undefined) test[side].runs.push(outcome.result)
        },
      )
    } catch (error) {
      // Replies that were paid for are still reported.
      if (
        codeOf(error) !== 'LLMH_CALL_FAILED' ||
        [...tried.keys()].every(({ live }) => live.runs.length === 0)
      )
        throw error
      for (const test of wanted.filter(
        (each) => each[side].runs.length + each[side].errors.length < each[side].tries,
      ))
        test[side].errors.push(messageOf(error))
    } finally {
      progress?.end()
    }
    if (
      isFirst &&
      !signal?.aborted &&
      wanted.every(({ live, excuse }) => live.runs.length === 0 && !excuse)
    ) {
      const last = wanted.flatMap(({ live }) => live.errors).at(-1)
      if (last !== undefined) throw new LlmhError('LLMH_CALL_FAILED', `Every call failed. The last: ${last}`)
      throw new LlmhError(
        'LLMH_MAX_COST',
        'The first call alone would cost more than --max-cost. Nothing was sent.',
      )
    }
    isFirst = false
    for (const test of wanted) {
      // The samples' answers came by other steps, and so do not say whether the model answers at this one.
      const isAnswering = test.live.runs.some(({ replies }) => replies.some(isAnswer))
      const { ask } = tried.get(test)!
      if (ask.calls[0]!.continues !== undefined && ask.samples !== undefined)
        test.samples = isAnswering ? ask.samples : undefined
    }
    return signal?.aborted ? 'signal' : budget.refused > 0 ? 'max-cost' : undefined
  }

  return {
    kind: 'requests',
    plan,
    evidence: [...tried.keys()],
    unusedSamples,
    run,
    budget,
    spent: () => (isPriced ? budget.spent : undefined),
    answers: () =>
      [...tried].flatMap(([test, { ask }]) =>
        answersOf(ask, test.recorded, test.live.runs.slice(0, samples)),
      ),
    finish(report) {
      const notes = [
        renamed.size > 0 && renamedLimitNote(renamed.size),
        budget.refused > 0 &&
          `Not made: ${counted(budget.refused, 'call')}, which would have passed ${dollars(maxCost ?? 0)}.`,
      ].filter((note) => note !== false)
      return { ...report, notes: [...report.notes, ...notes, ...notesOnCarrying(candidate)] }
    },
  }
}
