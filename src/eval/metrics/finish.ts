import { LlmhError } from '../../base/errors.ts'
import { outputsOf } from '../answer.ts'
import { defineMetric, failed, type Metric, PASSED } from '../metric.ts'
import { show } from '../show.ts'

/**
 * The model did not refuse, wholly or in part, by the provider's flag or by its opening words.
 * @example Metrics.notRefusal()
 */
export function notRefusal(): Metric {
  return defineMetric('NotRefusal', undefined, async (text, context) => {
    // Only an empty text needs its call looked up: the provider's flag is then all that there is.
    const output = context.output ?? (text.trim() === '' ? (await outputsOf(context)).at(-1) : undefined)
    if (output?.finishReason === 'refusal') return failed('the provider marked the reply as a refusal')
    const { findRefusal } = await import('../../text/refusal.ts')
    const sentence = findRefusal(text)
    return sentence === undefined ? PASSED : failed(`the model refused: ${show(sentence, 160)}`)
  })
}

/**
 * The reply was not cut off by the token limit or by an error. For plain text, it reads the calls that led to it.
 * @example Metrics.notTruncated()
 */
export function notTruncated(): Metric {
  return defineMetric('NotTruncated', undefined, async (text, context) => {
    const all = context.output === undefined ? await outputsOf(context) : [context.output]
    const source = all.findLast((output) => output.text === text)
    const reasons = (source === undefined ? all : [source]).flatMap((output) => output.finishReason ?? [])
    if (reasons.length === 0) {
      throw new LlmhError(
        'LLMH_NO_SCORE',
        "nothing says why the model stopped. Evaluate the SDK's whole response, or read its stream to the end.",
      )
    }
    if (reasons.includes('length')) return failed('the reply was cut off at the token limit')
    return reasons.includes('error') ? failed('the reply was cut off by an error') : PASSED
  })
}
