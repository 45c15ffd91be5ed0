import { findLookAlike, lookAlikeNote } from '../../text/look-alikes.ts'
import { need } from '../arguments.ts'
import { isForbidding, notFound } from '../forbidding.ts'
import { defineMetric, failed, markIfEmpty, type Metric, PASSED, type Verdict } from '../metric.ts'
import { excerpt, show } from '../show.ts'

function folding(where: string, caseSensitive: boolean): (text: string) => string {
  need(where, 'caseSensitive', caseSensitive, 'true or false')
  return caseSensitive ? (text) => text : (text) => text.toLowerCase()
}

interface Search {
  found: string[]
  missing: string[]
  /** For the end of a reason: the first substring that only looks as if it were there. */
  note: string
}

/** Where the substrings are `forbidden`, one that looks as if it were there is found. */
function finder(
  where: string,
  substrings: readonly string[],
  caseSensitive: boolean,
): (text: string, forbidden: boolean) => Search {
  need(where, 'substrings', substrings, 'a list of strings')
  const fold = folding(where, caseSensitive)
  return (text, forbidden) => {
    const folded = fold(text)
    const search: Search = { found: [], missing: [], note: '' }
    for (const each of substrings) {
      const isThere = folded.includes(fold(each))
      const lookAlike = isThere ? undefined : findLookAlike(text, each, caseSensitive)
      if (lookAlike !== undefined) search.note ||= `; as for ${show(each)}, ${lookAlike}`
      search[isThere || (forbidden && lookAlike !== undefined) ? 'found' : 'missing'].push(each)
    }
    return search
  }
}

function passed({ note }: Search, forbidden: boolean): Verdict {
  return forbidden && note !== '' ? { ...PASSED, reason: note.slice(2) } : PASSED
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
  return defineMetric('ExactMatch', show(expected, 40), (text, context) => {
    const [wanted, got] = [fold(expected), fold(text)]
    if (wanted === got) return PASSED
    let same = 0
    while (wanted[same] === got[same]) same++
    // From the start of the word that differs.
    const from = same < 40 ? 0 : text.lastIndexOf(' ', same - 1) + 1
    const place = from === 0 ? '' : `from character ${from + 1}, `
    const reason = `${place}expected ${show(expected.slice(from))}, got ${show(text.slice(from))}`
    return notFound(reason, lookAlikeNote(got, wanted), context)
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
  const metric = defineMetric('Contains', show(substring, 40), (text, context) => {
    if (fold(text).includes(fold(substring))) return PASSED
    const nearly = text.toLowerCase().includes(substring.toLowerCase())
    const reason = `${show(substring)} is missing${nearly ? ', except in another letter case' : ''}`
    return notFound(reason, findLookAlike(text, substring, caseSensitive), context)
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
  const metric = defineMetric('ContainsAll', excerpt(listed(substrings), 40), (text, context) => {
    const search = find(text, isForbidding(context))
    const { found, missing, note } = search
    return missing.length === 0
      ? passed(search, isForbidding(context))
      : failed(`missing: ${listed(missing)}${note}`, found.length / substrings.length)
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
  const metric = defineMetric('ContainsAny', excerpt(listed(substrings), 40), (text, context) => {
    const search = find(text, isForbidding(context))
    return search.found.length > 0
      ? passed(search, isForbidding(context))
      : failed(`found none of ${listed(substrings)}${search.note}`)
  })
  return markIfEmpty(substrings.includes(''), metric)
}

/**
 * The text holds none of the substrings, nor anything that looks the same. The score is the share absent.
 * @param caseSensitive Default true.
 * @example Metrics.containsNone(['As an AI', 'TODO'])
 */
export function containsNone(substrings: readonly string[], caseSensitive = true): Metric {
  const find = finder('Metrics.containsNone', substrings, caseSensitive)
  return defineMetric('ContainsNone', excerpt(listed(substrings), 40), (text) => {
    const { found, missing, note } = find(text, true)
    return found.length === 0
      ? PASSED
      : failed(`found ${listed(found)}${note}`, missing.length / substrings.length)
  })
}
