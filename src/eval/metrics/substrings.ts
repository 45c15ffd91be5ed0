import { need } from '../arguments.ts'
import { defineMetric, failed, markIfEmpty, type Metric, PASSED } from '../metric.ts'
import { excerpt, show } from '../show.ts'

function folding(where: string, caseSensitive: boolean): (text: string) => string {
  need(where, 'caseSensitive', caseSensitive, 'true or false')
  return caseSensitive ? (text) => text : (text) => text.toLowerCase()
}

function finder(
  where: string,
  substrings: readonly string[],
  caseSensitive: boolean,
): (text: string) => { found: string[]; missing: string[] } {
  need(where, 'substrings', substrings, 'a list of strings')
  const fold = folding(where, caseSensitive)
  return (text) => {
    const folded = fold(text)
    const [found, missing]: [string[], string[]] = [[], []]
    for (const each of substrings) (folded.includes(fold(each)) ? found : missing).push(each)
    return { found, missing }
  }
}

function listed(substrings: readonly string[]): string {
  return excerpt(substrings.map((each) => show(each)).join(', '))
}

/**
 * The text equals `expected`. Neither is trimmed.
 * @param caseSensitive Default true.
 * @example Metrics.exactMatch('positive', false)
 */
export function exactMatch(expected: string, caseSensitive = true): Metric {
  need('Metrics.exactMatch', 'expected', expected, 'a string')
  const fold = folding('Metrics.exactMatch', caseSensitive)
  return defineMetric('ExactMatch', show(expected, 40), (text) => {
    const [wanted, got] = [fold(expected), fold(text)]
    if (wanted === got) return PASSED
    let same = 0
    while (wanted[same] === got[same]) same++
    // From the start of the word that differs.
    const from = same < 40 ? 0 : text.lastIndexOf(' ', same - 1) + 1
    const place = from === 0 ? '' : `from character ${from + 1}, `
    return failed(`${place}expected ${show(expected.slice(from))}, got ${show(text.slice(from))}`)
  })
}

/**
 * The text holds `substring`.
 * @param caseSensitive Default true.
 * @example Metrics.contains('Paris')
 */
export function contains(substring: string, caseSensitive = true): Metric {
  need('Metrics.contains', 'substring', substring, 'a string')
  const fold = folding('Metrics.contains', caseSensitive)
  const metric = defineMetric('Contains', show(substring, 40), (text) => {
    if (fold(text).includes(fold(substring))) return PASSED
    const nearly = text.toLowerCase().includes(substring.toLowerCase())
    return failed(`${show(substring)} is missing${nearly ? ', except in another letter case' : ''}`)
  })
  return markIfEmpty(substring === '', metric)
}

/**
 * The text holds every substring. The score is the share found.
 * @param caseSensitive Default true.
 * @example Metrics.containsAll(['refund', '30 days'])
 */
export function containsAll(substrings: readonly string[], caseSensitive = true): Metric {
  const find = finder('Metrics.containsAll', substrings, caseSensitive)
  const metric = defineMetric('ContainsAll', excerpt(listed(substrings), 40), (text) => {
    const { found, missing } = find(text)
    return missing.length === 0
      ? PASSED
      : failed(`missing: ${listed(missing)}`, found.length / substrings.length)
  })
  return markIfEmpty(substrings.length > 0 && substrings.join('') === '', metric)
}

/**
 * The text holds at least one of the substrings.
 * @param caseSensitive Default true.
 * @example Metrics.containsAny(['sorry', 'apologise'], false)
 */
export function containsAny(substrings: readonly string[], caseSensitive = true): Metric {
  const find = finder('Metrics.containsAny', substrings, caseSensitive)
  const metric = defineMetric('ContainsAny', excerpt(listed(substrings), 40), (text) =>
    find(text).found.length > 0 ? PASSED : failed(`found none of ${listed(substrings)}`),
  )
  return markIfEmpty(substrings.includes(''), metric)
}

/**
 * The text holds none of the substrings. The score is the share absent.
 * @param caseSensitive Default true.
 * @example Metrics.containsNone(['As an AI', 'TODO'])
 */
export function containsNone(substrings: readonly string[], caseSensitive = true): Metric {
  const find = finder('Metrics.containsNone', substrings, caseSensitive)
  return defineMetric('ContainsNone', excerpt(listed(substrings), 40), (text) => {
    const { found, missing } = find(text)
    return found.length === 0 ? PASSED : failed(`found ${listed(found)}`, missing.length / substrings.length)
  })
}
