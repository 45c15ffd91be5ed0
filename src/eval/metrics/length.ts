import { counted } from '../../base/terminal/printable.ts'
import { withoutInvisibles } from '../../text/look-alikes.ts'
import { countWords } from '../../text/words.ts'
import { badArgument, need, needOptions } from '../arguments.ts'
import { defineMetric, failed, type Metric, PASSED } from '../metric.ts'

/**
 * The trimmed text has at least `minLength` characters (default 1).
 * @example Metrics.notEmpty({ minLength: 20 })
 */
export function notEmpty(options: { minLength?: number } = {}): Metric {
  needOptions('Metrics.notEmpty', options, ['minLength'])
  const { minLength = 1 } = options
  need('Metrics.notEmpty', 'minLength', minLength, 'a number, 0 or more')
  return defineMetric('NotEmpty', minLength === 1 ? undefined : `≥ ${minLength}`, (text) => {
    const length = withoutInvisibles(text).trim() === '' ? 0 : text.trim().length
    if (length >= minLength) return PASSED
    if (length === 0 && text.trim() !== '') return failed('the text has only invisible characters')
    return failed(
      length === 0 ? 'the text is empty' : `${counted(length, 'character')}, fewer than ${minLength}`,
    )
  })
}

/**
 * The text has from `min` (default 0) to `max` (default no limit) words. White space parts them, and a
 * dictionary does in scripts without spaces.
 * @example Metrics.wordCount({ max: 50 })
 */
export function wordCount(options: { min?: number; max?: number } = {}): Metric {
  needOptions('Metrics.wordCount', options, ['min', 'max'])
  const { min = 0, max = Infinity } = options
  need('Metrics.wordCount', 'min', min, 'a number, 0 or more')
  need('Metrics.wordCount', 'max', max, 'a number, 0 or more')
  if (min > max)
    throw badArgument('Metrics.wordCount', `min (${min}) is above max (${max}), so no text could pass.`)
  return defineMetric(`WordCount(${min}-${max === Infinity ? '∞' : max})`, undefined, (text) => {
    const words = countWords(text)
    if (words >= min && words <= max) return PASSED
    return failed(`${counted(words, 'word')}, ${words < min ? `fewer than ${min}` : `more than ${max}`}`)
  })
}
