import { codeOf, LlmhError, messageOf } from '../../base/errors.ts'
import { answerOf } from '../../compare/answer-form.ts'
import { judgeBothOrders } from '../../eval/judge/both-orders.ts'
import { materialOf } from '../../eval/judge/prompt.ts'
import type { Sample } from '../drift-report.ts'
import { callEach } from '../run/call-each.ts'
import type { Judge } from './choose-judge.ts'
import { keptVerdicts, type Matchup, type Ruling } from './kept-verdicts.ts'
import type { JudgedPair, PairwiseReport } from './pairwise-report.ts'
import { tallyPairs } from './tally.ts'

/** One prompt with both versions' answers. Neither side is empty. */
export interface Answers extends Pick<Sample, 'promptId' | 'taskType' | 'prompt'> {
  before: string[]
  after: string[]
}

type Unjudged = Omit<JudgedPair, keyof Ruling>

const SIDES = { a: 'before', b: 'after', tie: 'tie' } as const
const ORDER = ['before', 'after', 'tie']

/** Every answer is in a pair, and those of the side that has fewer are in several. */
function pairsOf({ before, after, ...prompt }: Answers): Unjudged[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, at) => ({
    ...prompt,
    before: before[at % before.length]!,
    after: after[at % after.length]!,
  }))
}

const keyOf = ({ prompt, before, after }: Matchup): string => JSON.stringify([prompt, before, after])

/** The ruling or the error for each distinct pair. Only those that no earlier comparison settled cost calls. */
async function rule(pairs: Unjudged[], judge: Judge): Promise<Map<string, Ruling | { error: string }>> {
  const { rubric, policy, onJudged } = judge
  const kept = keptVerdicts(judge)
  async function decide({ prompt, before, after }: Matchup): Promise<Ruling> {
    const ask = async (text: string): Promise<string> =>
      answerOf((await (await judge.connect()).ask(text)).output)
    const context = materialOf({ question: prompt })
    const { winner, consistent, reasons } = await judgeBothOrders(
      ask,
      rubric,
      { a: before, b: after },
      context,
    )
    return {
      winner: SIDES[winner],
      consistent,
      reasons: [policy.scrub(reasons[0]), policy.scrub(reasons[1])],
    }
  }

  const outcomes = new Map<string, Ruling | { error: string }>()
  const open: Unjudged[] = []
  for (const [key, pair] of new Map(pairs.map((each) => [keyOf(each), each]))) {
    const known = pair.before === pair.after ? await decide(pair) : kept?.find(pair)
    if (known === undefined) open.push(pair)
    else outcomes.set(key, known)
  }
  if (open.length === 0) return outcomes
  await judge.connect()
  let [done, lastError, answered] = [0, '', 0]
  onJudged?.(done, open.length)
  await callEach(open, policy, decide, (pair, outcome) => {
    if ('error' in outcome) lastError = outcome.error
    else {
      kept?.keep(pair, outcome.result)
      answered++
    }
    outcomes.set(keyOf(pair), 'error' in outcome ? outcome : outcome.result)
    onJudged?.(++done, open.length)
  }).catch((error: unknown) => {
    if (codeOf(error) !== 'LLMH_CALL_FAILED') throw error
    const saved = kept !== undefined && answered > 0 ? ' Its verdicts so far are kept.' : ''
    throw new LlmhError('LLMH_JUDGE_FAILED', `The judge failed. ${messageOf(error)}${saved}`)
  })
  if (answered > 0 || outcomes.size > open.length) return outcomes
  throw new LlmhError('LLMH_JUDGE_FAILED', `The judge gave no verdict at all. The last failure: ${lastError}`)
}

/** Has the judge compare the answers before and after, in both orders. */
export async function judgeAnswers(
  answers: readonly Answers[],
  judge: Judge,
  alpha: number,
): Promise<PairwiseReport> {
  const all = answers.flatMap(pairsOf)
  const outcomes = await rule(all, judge)
  const pairs: JudgedPair[] = []
  const failures: PairwiseReport['failures'] = []
  for (const pair of all) {
    const outcome = outcomes.get(keyOf(pair))!
    if ('error' in outcome) failures.push({ promptId: pair.promptId, taskType: pair.taskType, ...outcome })
    else pairs.push({ ...pair, ...outcome })
  }
  return {
    model: judge.name,
    rubric: judge.rubric,
    ...tallyPairs(pairs, alpha),
    pairs: pairs.toSorted((a, b) => ORDER.indexOf(a.winner) - ORDER.indexOf(b.winner)),
    failures,
  }
}

/** The report with the judge's part. What the judge finds worse is a regression. */
export function withVerdicts<Report extends { hasRegression: boolean; judge?: PairwiseReport }>(
  report: Report,
  judge: PairwiseReport,
): Report {
  const isWorse = [...judge.tasks, judge.overall].some((task) => task?.verdict === 'worse')
  return { ...report, hasRegression: report.hasRegression || isWorse, judge }
}
