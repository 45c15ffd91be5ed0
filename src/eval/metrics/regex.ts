import { isRegExp } from 'node:util/types'
import { messageOf } from '../../base/errors.ts'
import { findLookAlike } from '../../text/look-alikes.ts'
import { badArgument, need } from '../arguments.ts'
import { notFound } from '../forbidding.ts'
import { defineMetric, markIfEmpty, type Metric, PASSED } from '../metric.ts'
import { show } from '../show.ts'

/** Whether the pattern matches anywhere. `test` would remember its place in a global pattern. */
export function matches(pattern: RegExp, text: string): boolean {
  return text.search(pattern.sticky ? new RegExp(pattern, pattern.flags.replace('y', '')) : pattern) >= 0
}

/**
 * The pattern matches somewhere in the text.
 * @param flags For a pattern given as a string. Default none.
 * @example Metrics.regex(/\bORD-\d{6}\b/)
 */
export function regex(pattern: string | RegExp, flags?: string): Metric {
  if (!isRegExp(pattern)) need('Metrics.regex', 'pattern', pattern, 'a string')
  let compiled: RegExp
  try {
    compiled = new RegExp(pattern, typeof pattern === 'string' ? flags : undefined)
  } catch (error) {
    throw badArgument(
      'Metrics.regex',
      `${messageOf(error)}. Mend the pattern, or use Metrics.contains for plain text.`,
      error,
    )
  }
  const metric = defineMetric('Regex', show(compiled, 40), (text, context) =>
    matches(compiled, text)
      ? PASSED
      : notFound(`no match for ${show(compiled)}`, findLookAlike(text, compiled), context),
  )
  return markIfEmpty(compiled.source === '(?:)', metric)
}
