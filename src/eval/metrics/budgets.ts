import { LlmhError } from '../../base/errors.ts'
import { counted } from '../../base/terminal/printable.ts'
import { type Bill, billOf, usesNoTokens } from '../../providers/billing/bill.ts'
import { sourceOf, usageDetailsIn } from '../../providers/billing/usage-details.ts'
import { currentScope } from '../../scope/current-scope.ts'
import type { RecordedResponse } from '../../wire/message.ts'
import { ownOutputs } from '../answer.ts'
import { badArgument, need, needOneOf, needOptions } from '../arguments.ts'
import { costOf, type Price } from '../../models/cost.ts'
import { defineMetric, type Metric, type MetricContext, reaches, type Verdict } from '../metric.ts'
import { noCalls } from '../sent-calls.ts'
import { show } from '../show.ts'

type Billed = Bill & Required<Pick<Bill, 'usage'>>

/** An unknown figure counted as zero would fit any budget. */
function unknown(problem: string): LlmhError {
  return new LlmhError('LLMH_BUDGET_UNKNOWN', problem)
}

const NO_CALLS =
  'no LLM call was seen. Make the call in this test, with llmh active (--import llmh/register, or withCassette)'

async function billedReplies(context: MetricContext): Promise<Billed[]> {
  // An error reply is not billed.
  const answered = ((await context.calls?.()) ?? []).filter((call) => call.status < 400)
  const replies = answered.flatMap(({ output, request, unreadable }) => {
    const bill = billOf(request, sourceOf(request) as RecordedResponse | undefined, output)
    if (bill !== undefined) return [bill]
    if (usesNoTokens(request)) return []
    throw unknown(
      `the usage of a call cannot be read (${unreadable ?? 'it has no output'}). Choose the calls to count with the \`calls\` option.`,
    )
  })
  const all =
    replies.length > 0
      ? replies
      : ownOutputs(context).map((own) => ({ ...own, ...usageDetailsIn(sourceOf(own)) }))
  if (all.length === 0) throw unknown(`${NO_CALLS}, or evaluate the SDK's whole response.`)
  return all.map(({ usage, ...rest }) => {
    if (usage !== undefined) return { ...rest, usage }
    throw unknown(
      `a reply of ${rest.model ?? rest.provider} states no usage. For an OpenAI chat stream, send stream_options: { include_usage: true }. To leave a call out, use the \`calls\` option.`,
    )
  })
}

function within(limit: number, spent: number, calls: number, amount: (value: number) => string): Verdict {
  const pass = reaches(limit, spent)
  const reason = `${amount(spent)} in ${counted(calls, 'call')}, ${pass ? 'within' : 'over'} the budget of ${amount(limit)}`
  return { pass, score: Number(pass), reason }
}

/**
 * The calls that led to the answer used at most `limit` tokens: `total` (the default), `input` or `output`.
 * @example Metrics.maxTokens(500, { count: 'output' })
 */
export function maxTokens(limit: number, options: { count?: 'total' | 'input' | 'output' } = {}): Metric {
  need('Metrics.maxTokens', 'limit', limit, 'a number, 0 or more')
  needOptions('Metrics.maxTokens', options, ['count'])
  const { count = 'total' } = options
  needOneOf('Metrics.maxTokens', 'count', count, ['total', 'input', 'output'])
  return defineMetric('MaxTokens', count === 'total' ? undefined : `(${count})`, async (_text, context) => {
    const replies = await billedReplies(context)
    let spent = 0
    for (const { usage } of replies)
      spent += (count === 'output' ? 0 : usage.inputTokens) + (count === 'input' ? 0 : usage.outputTokens)
    return within(limit, spent, replies.length, (tokens) => counted(tokens, 'token'))
  })
}

/**
 * The calls that led to the answer cost at most `dollars`, at list prices or at `price` for a million tokens.
 * @example Metrics.maxCost(0.01)
 */
export function maxCost(dollars: number, options: { price?: Price } = {}): Metric {
  need('Metrics.maxCost', 'dollars', dollars, 'a number, 0 or more')
  needOptions('Metrics.maxCost', options, ['price'])
  const { price } = options
  if (price !== undefined) {
    need('Metrics.maxCost', 'price', price, 'an object')
    need('Metrics.maxCost', 'price.input', price.input, 'a number, 0 or more')
    need('Metrics.maxCost', 'price.output', price.output, 'a number, 0 or more')
    for (const rate of ['cacheRead', 'cacheWrite'] as const)
      need('Metrics.maxCost', `price.${rate}`, price[rate] ?? 0, 'a number, 0 or more')
  }
  return defineMetric('MaxCost', undefined, async (_text, context) => {
    const replies = await billedReplies(context)
    let spent = 0
    for (const reply of replies) {
      const cost = await costOf(reply, price)
      if (cost === undefined)
        throw unknown(
          `no price is known for the model ${show(reply.model)}. Pass { price: { input, output } }, in dollars for a million tokens.`,
        )
      spent += cost
    }
    return within(dollars, spent, replies.length, (amount) => `$${amount.toFixed(8).replace(/\.?0+$/, '')}`)
  })
}

/**
 * The provider took at most `ms` when the calls were recorded: `total` (the default) adds them up, and `slowest` takes the longest.
 * @example Metrics.maxLatency(3000)
 */
export function maxLatency(ms: number, options: { count?: 'total' | 'slowest' } = {}): Metric {
  need('Metrics.maxLatency', 'ms', ms, 'a number, 0 or more')
  needOptions('Metrics.maxLatency', options, ['count'])
  const { count = 'total' } = options
  needOneOf('Metrics.maxLatency', 'count', count, ['total', 'slowest'])
  return defineMetric(
    'MaxLatency',
    count === 'total' ? undefined : `(${count})`,
    async (_text, { calls }) => {
      const durations = ((await calls?.()) ?? []).map((call) => call.durationMs)
      if (durations.length === 0) throw unknown(`${NO_CALLS}.`)
      const spent = durations.reduce((a, b) => (count === 'total' ? a + b : Math.max(a, b)))
      return within(ms, spent, durations.length, (time) => `${Math.round(time)} ms`)
    },
  )
}

/**
 * At most `limit` calls led to the answer. It catches an agent that goes round in circles.
 * @example Metrics.maxCalls(5)
 */
export function maxCalls(limit: number): Metric {
  if (!Number.isInteger(limit) || limit < 0) {
    throw badArgument('Metrics.maxCalls', `limit must be a whole number, 0 or more, but is ${show(limit)}.`)
  }
  return defineMetric('MaxCalls', undefined, async (_text, { calls }) => {
    const count = ((await calls?.()) ?? []).length
    // Calls that llmh did not see would fit any budget.
    if (count === 0 && (limit > 0 || currentScope() === undefined)) throw noCalls('LLMH_BUDGET_UNKNOWN')
    const pass = count <= limit
    const reason = `${counted(count, 'call')}, ${pass ? 'within' : 'over'} the budget of ${limit}`
    return { pass, score: Number(pass), reason }
  })
}
