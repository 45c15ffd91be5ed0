import { oneLine } from '../../base/terminal/plain-text.ts'
import { optionsProblem } from '../../golden/options.ts'
import type { MeaningOptions } from '../../text/entailment/compare-meaning.ts'
import { badArgument, need, needOptions } from '../arguments.ts'
import { defineMetric, failed, type Metric } from '../metric.ts'
import { show } from '../show.ts'

const MOST_SHOWN = 3

/**
 * Whether the text says what the reference says, no more and no less, by entailment sentence by sentence.
 * @example Metrics.sameMeaning('Refunds take five working days. Opened items cannot be returned.')
 */
export function sameMeaning(reference: string, options: MeaningOptions = {}): Metric {
  const where = 'Metrics.sameMeaning'
  need(where, 'reference', reference, 'a string that is not empty')
  needOptions(where, options, ['threshold', 'guards', 'model'])
  const problem = optionsProblem(options)
  if (problem !== undefined) throw badArgument(where, problem)
  return defineMetric('SameMeaning', `as ${show(reference, 40)}`, async (text) => {
    if (text.trim() === '') return failed('the text is empty')
    const { compareMeaning } = await import('../../text/entailment/compare-meaning.ts')
    const { score, differences } = await compareMeaning(reference, text, options)
    if (differences.length === 0) return { pass: true, score }
    const reasons = differences.slice(0, MOST_SHOWN).map(({ reason }) => oneLine(reason))
    if (differences.length > MOST_SHOWN) reasons.push(`and ${differences.length - MOST_SHOWN} more`)
    return failed(reasons.join('; '), score)
  })
}
