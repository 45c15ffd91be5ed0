import type { Difference } from '../../base/json/json-diff.ts'
import { fieldOf } from './request-changes.ts'
import { findVarying, isTimestamp } from './varying-values.ts'

/** Additions to `ignoreFields` and `ignorePatterns`. */
export interface Ignoring {
  fields: string[]
  patterns: string[]
  /** Nothing else differs, so the request matches with these. */
  isEnough: boolean
}

/** Those of these values that someone wrote down, and that are therefore not drawn anew in each run. */
export type FixtureFinder = (values: string[]) => Set<string>

interface Suggestion {
  live: string
  field?: string
  pattern?: string
}

const MOST_PATTERNS = 12
/** Fields that hold what the model is told or which model is asked, and so are never ignored whole. */
const PROMPT = /^(?:prompt|input|system|instructions|message|query|text|content|suffix|output|result)$/
const MODEL = /model|deployment/i

function isVaryingNumber({ path, before, after }: Difference): boolean {
  if (![before, after].every((value) => typeof value === 'number' || typeof value === 'bigint')) return false
  const [name, live] = [String(path.at(-1)), `${after as number}`]
  if (/^(?:seed|nonce)$/.test(name)) return live.length >= 5
  return isTimestamp(live) || /elapsed|duration|latency|took/i.test(name)
}

/** What would mend one difference, and the live words that it leaves changed. */
function examine(difference: Difference): { found: Suggestion[]; changed: string[] } {
  const { path, before, after } = difference
  const isInBody = path[0] === 'body' && path.length > 1
  // A later turn holds it at another index.
  const field = fieldOf(difference).replace(/\[\d+\]/g, '[*]')
  if (isInBody && isVaryingNumber(difference))
    return { found: [{ live: `${after as number}`, field }], changed: [] }
  if (typeof before !== 'string' || typeof after !== 'string' || 'isOrder' in difference)
    return { found: [], changed: [] }
  if (MODEL.test(String(path.at(-1))) || !/^(?:body|text|query|endpoint)$/.test(String(path[0])))
    return { found: [], changed: [after] }
  const { varying, changed } = findVarying(before, after)
  const isField =
    isInBody &&
    varying[0]?.live === after &&
    !PROMPT.test(String(path.findLast((step) => typeof step === 'string')))
  // In a list, the same field of other items may hold fixed values, which a narrow pattern spares.
  if (isField && (varying[0]!.isVague || path.every((step) => typeof step === 'string')))
    return { found: [{ live: after, field }], changed }
  return { found: varying.filter(({ isVague }) => !isVague), changed }
}

/** Settings for all that looks like the work of a clock or a random source, and for nothing else that changed. */
export function suggestIgnoring(
  differences: Difference[],
  findFixtures: FixtureFinder,
): Ignoring | undefined {
  const examined = differences.map(examine)
  const found = examined.flatMap((each) => each.found)
  if (found.length === 0) return undefined
  const fixtures = findFixtures(found.map(({ live }) => live))
  const real = new Set([...fixtures, ...examined.flatMap(({ changed }) => changed)])
  const drawn = found.filter(({ live }) => !fixtures.has(live))
  const texts = differences.flatMap(({ after }) => (typeof after === 'string' ? after : []))
  const hidesChange = (pattern: RegExp): boolean =>
    texts.some((text) => text.match(pattern)?.some((word) => real.has(word)))
  const fields = [...new Set(drawn.flatMap(({ field }) => field ?? []))]
  const patterns = [...new Set(drawn.flatMap(({ pattern }) => pattern ?? []))]
    .slice(0, MOST_PATTERNS)
    .map((source) => new RegExp(source, 'g'))
    .filter((pattern) => !hidesChange(pattern))
  if (fields.length + patterns.length === 0) return undefined
  const masked = (text: string): string =>
    patterns.reduce((rest, pattern) => rest.replace(pattern, '<ignored>'), text)
  const isEnough = differences.every(
    ({ before, after }, index) =>
      examined[index]!.found.some(({ field }) => fields.includes(field ?? '')) ||
      (typeof before === 'string' && typeof after === 'string' && masked(before) === masked(after)),
  )
  return { fields, patterns: patterns.map(({ source }) => source), isEnough }
}
