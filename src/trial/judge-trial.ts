import { LlmhError } from '../base/errors.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { answerOf } from '../compare/answer-form.ts'
import type { Reply, Run } from '../compare/run.ts'
import type { Settings } from '../config/settings.ts'
import { byCodeUnit } from '../drift/pair-samples.ts'
import { chooseJudge, type Judge } from '../drift/pairwise/choose-judge.ts'
import { judgeAnswers, withVerdicts } from '../drift/pairwise/judge-answers.ts'
import { withToolCalls } from '../eval/judge/prompt.ts'
import { CallError } from '../models/call-error.ts'
import { costOf, tokensIn } from '../models/cost.ts'
import type { ModelAnswer, Model } from '../models/model.ts'
import { readInput } from '../providers/read-request.ts'
import type { RecordedRequest } from '../wire/message.ts'
import type { TrialForm, TrialPlan } from './evidence.ts'
import type { TrialOptions } from './options.ts'
import type { TrialReport } from './report.ts'

const ALPHA = 0.05

/** The conversation as a judge can read it. A lone question stands bare. */
export function transcriptOf(request: RecordedRequest): string {
  const input = readInput(request)
  if (input === undefined) return JSON.stringify(request.json)
  const { system, tools, messages } = input
  const turns = [
    ...(system === undefined ? [] : [`system: ${system}`]),
    ...tools.map(
      ({ name, description }) => `tool on offer: ${name}${description ? ` (${description})` : ''}`,
    ),
    ...messages.map((message) => {
      const attached = (message.media ?? []).map(({ type }) => ` [${type}, not shown]`).join('')
      return `${message.role}: ${withToolCalls(message.text, message)}${attached}`
    }),
  ]
  return turns.length === 1 ? turns[0]!.replace(/^user: /, '') : turns.join('\n\n')
}

const TOKENS_OF_A_VERDICT = 150

/** What each run said, in the case `part` if one is given. */
export function textsOf(runs: readonly Run[], part?: string): string[] {
  const textOf = (reply: Reply): string => withToolCalls(answerOf(reply), reply)
  const own = ({ replies }: Run): Reply[] =>
    replies.filter((reply) => part === undefined || (reply.part ?? '') === part)
  return runs.map((run) => own(run).map(textOf).join('\n\n')).sort(byCodeUnit)
}

function expectedCostOf({ provider, name, url }: Model, prompt: string): Promise<number | undefined> {
  const usage = { inputTokens: tokensIn(prompt), outputTokens: TOKENS_OF_A_VERDICT }
  return provider === 'ollama' ? Promise.resolve(0) : costOf({ provider, model: name, url, usage })
}

/** The judge that the options name. With `connects`, a missing key or price shows now, before anything is paid for. */
export async function trialJudge(
  options: TrialOptions,
  settings: Settings,
  connects: boolean,
): Promise<Judge | undefined> {
  const judge = chooseJudge({ ...options, scrub: options.scrub ?? settings.scrubText })
  if (judge === undefined || !connects) return judge
  await judge.connect()
  if (options.maxCost === undefined || (await expectedCostOf(judge.model, '')) !== undefined) return judge
  throw new LlmhError(
    'LLMH_BUDGET_UNKNOWN',
    `--max-cost needs a price, and none is known for the judge ${printable(judge.name)}. Nothing was sent. Name another judge, or leave out --max-cost.`,
  )
}

export function withJudging(plan: TrialPlan, judge: Judge | undefined): TrialPlan {
  const note = 'The judge takes up to two calls more for each answer, which no estimate includes.'
  return judge === undefined ? plan : { ...plan, notes: [...plan.notes, note] }
}

/** Adds the judge's verdicts on the new replies against the recorded ones, by test file. Its calls come out of the budget. */
export async function judgeTrial(
  report: TrialReport,
  form: Pick<TrialForm, 'answers' | 'budget'>,
  judge: Judge | undefined,
  stop?: AbortSignal,
): Promise<TrialReport> {
  const [{ budget }, answers] = [form, judge && form.answers()]
  if (judge === undefined || !answers?.length || report.stoppedBy) return report
  let calls = 0
  let isPriced = report.spent !== undefined

  async function ask(prompt: string): Promise<ModelAnswer> {
    if (stop?.aborted) throw new CallError('The trial was stopped.', true)
    const expected = await expectedCostOf(judge!.model, prompt)
    const settle = budget.reserve(expected ?? 0)
    if (settle === undefined) throw new CallError('The trial has reached --max-cost.', true)
    let cost: number | undefined
    try {
      const answer = await (await judge!.connect()).ask(prompt)
      cost = (answer.bill && (await costOf(answer.bill))) ?? expected
      calls++
      isPriced &&= cost !== undefined
      return answer
    } finally {
      settle(cost)
    }
  }

  const verdicts = await judgeAnswers(answers, { ...judge, connect: async () => ({ ask }) }, ALPHA).catch(
    (error: unknown) => {
      if (!stop?.aborted && budget.refused === 0) throw error
    },
  )
  const paid = { ...report, spent: isPriced ? budget.spent : undefined }
  if (!verdicts || stop?.aborted)
    return {
      ...paid,
      isComplete: false,
      stoppedBy: stop?.aborted ? 'signal' : 'max-cost',
      notes: [
        ...report.notes,
        `The judge was stopped after ${counted(calls, 'call')}, too early for a verdict.`,
      ],
    }
  return withVerdicts({ ...paid, isComplete: report.isComplete && verdicts.failures.length === 0 }, verdicts)
}
