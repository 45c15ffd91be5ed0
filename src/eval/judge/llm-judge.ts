import { codeOf, messageOf } from '../../base/errors.ts'
import { stringifyJson } from '../../base/json/json.ts'
import { need, needOptions } from '../arguments.ts'
import { defineMetric, type Metric, type MetricContext, reaches } from '../metric.ts'
import { DEFAULT_THRESHOLD } from '../metrics/custom.ts'
import { show, showScore } from '../show.ts'
import { asker, type JudgeClient } from './client.ts'
import { judgePrompt } from './prompt.ts'
import { judgeError, readVerdict } from './verdict.ts'

export interface JudgeOptions {
  /** What a good answer does. */
  rubric: string
  client: JudgeClient
  /** Default `gpt-4o-mini` or `claude-haiku-4-5-20251001`, by the client. */
  model?: string
  /** The lowest score that passes. Default 0.7. */
  threshold?: number
  /** More fields for the request, such as `max_tokens`. Default: none. */
  params?: Record<string, unknown>
}

function materialOf(text: string, { input, expected, output }: MetricContext): Record<string, string> {
  const toolCalls = output?.toolCalls.map(({ name, arguments: given }) => ({ name, arguments: given })) ?? []
  const parts = {
    question: input,
    'reference-answer': expected,
    answer: text,
    'tools-called': toolCalls.length > 0 ? toolCalls : undefined,
  }
  return Object.fromEntries(
    Object.entries(parts)
      .filter(([name, part]) => name === 'answer' || (part !== undefined && part !== ''))
      .map(([name, part]) => [name, typeof part === 'string' ? part : stringifyJson(part)]),
  )
}

/**
 * A model scores the answer against a rubric. Its call is recorded like any other. A reply with no
 * score from 0 to 1 is an error.
 * @example Metrics.llmJudge({ rubric: 'Names the refund period and is polite.', client: new OpenAI() })
 */
export function llmJudge(options: JudgeOptions): Metric {
  const where = 'Metrics.llmJudge'
  needOptions(where, options, ['rubric', 'client', 'model', 'threshold', 'params'])
  const { rubric, client, model, threshold = DEFAULT_THRESHOLD, params = {} } = options
  need(where, 'rubric', rubric, 'a string that is not empty')
  need(where, 'threshold', threshold, 'a number from 0 to 1')
  need(where, 'params', params, 'an object')
  const ask = asker(client, model, params)
  return defineMetric('LLMJudge', show(rubric, 40), async (text, context) => {
    const material = materialOf(text, context)
    const reply = await ask(judgePrompt(rubric, material)).catch((error: unknown) => {
      throw codeOf(error) === 'LLMH_JUDGE_FAILED'
        ? error
        : judgeError(`the call to the judge failed: ${messageOf(error)}`, error)
    })
    const { score, reason } = readVerdict(reply, text)
    const pass = reaches(score, threshold)
    return {
      pass,
      score,
      reason: reason ?? `the judge scored it ${showScore(score)}, against a threshold of ${threshold}`,
    }
  })
}
