import { showScore } from '../../base/figures.ts'
import { wholeOf } from '../../providers/whole-reply.ts'
import { need, needOptions } from '../arguments.ts'
import { defineMetric, type Metric, reaches } from '../metric.ts'
import { DEFAULT_THRESHOLD } from '../metrics/custom.ts'
import { show } from '../show.ts'
import { asker, type JudgeModel } from './client.ts'
import { judgedText } from './judged-text.ts'
import { judgePrompt, materialOf, toolsCalled } from './prompt.ts'
import { readScore } from './verdict.ts'

export interface JudgeOptions extends JudgeModel {
  /** What a good answer does. */
  rubric: string
  /** The lowest score that passes. Default 0.7. */
  threshold?: number
}

/**
 * A model scores the answer against a rubric. Its call is recorded like any other. A reply with no
 * score from 0 to 1 is an error.
 * @example Metrics.llmJudge({ rubric: 'Names the refund period and is polite.', client: new OpenAI() })
 */
export function llmJudge(options: JudgeOptions): Metric {
  const where = 'Metrics.llmJudge'
  needOptions(where, options, ['rubric', 'client', 'model', 'threshold', 'params'])
  const { rubric, threshold = DEFAULT_THRESHOLD } = options
  need(where, 'rubric', rubric, 'a string that is not empty')
  need(where, 'threshold', threshold, 'a number from 0 to 1')
  const ask = asker(where, options)
  return defineMetric('LLMJudge', show(rubric, 40), async (text, { input, expected, output }) => {
    const answer = await judgedText(text, output)
    const material = materialOf({
      question: input,
      'reference-answer': expected,
      answer,
      'tools-called': toolsCalled(output && wholeOf(output)),
    })
    const { score, reason } = readScore(await ask(judgePrompt(rubric, material)), answer)
    const pass = reaches(score, threshold)
    return {
      pass,
      score,
      reason: reason ?? `the judge scored it ${showScore(score)}, against a threshold of ${threshold}`,
    }
  })
}
