// A reply may repeat a value that matching ignores, such as the name of this run's folder. The application must then get
// its own value back, as it does a UUID.
import { type Difference, diffJson, formatPath } from '../../base/json/json-path.ts'
import { type Json, stringifyJson } from '../../base/json/json.ts'
import type { MatchRules } from '../../config/config.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { identityOf } from './request-key.ts'

const WORD = /[\w-]+/g

/** Anything shorter, or a plain word, could stand in a reply by chance. */
const isDistinct = (word: string): boolean =>
  word.length >= 6 && (/\d/.test(word) || /[a-z].*[A-Z].*[A-Z]|[A-Z].*[a-z].*[A-Z]/.test(word))

const zip = (some: string[] | null, others: string[] | null): [string, string][] =>
  some?.length === others?.length ? (some ?? []).map((each, at) => [each, others![at]!]) : []

/** The words that differ between two requests and that the rules ignore, where it is safe to put one for the other. */
export function ignoredPairs(
  recorded: RecordedRequest,
  live: RecordedRequest,
  rules: MatchRules,
): [old: string, live: string][] {
  if (rules.ignoreFields.length + rules.ignorePatterns.length === 0) return []
  const differences = (ignoreFields: string[][]): Difference[] =>
    diffJson(
      ...([recorded, live].map((each) =>
        identityOf(each, { ...rules, ignoreFields, ignorePatterns: [] }),
      ) as [Json, Json]),
    )
  const counted = new Set(differences(rules.ignoreFields).map(({ path }) => formatPath(path)))
  const pairs = differences([]).flatMap(({ path, before, after }): [string, string][] => {
    if (![before, after].every((each) => typeof each === 'string' || typeof each === 'number')) return []
    const [old, fresh] = [String(before as string), String(after as string)]
    if (!counted.has(formatPath(path))) return [[old, fresh]]
    return rules.ignorePatterns.flatMap((pattern) => zip(old.match(pattern), fresh.match(pattern)))
  })
  const words = pairs
    .flatMap(([old, fresh]) => zip(old.match(WORD), fresh.match(WORD)))
    .filter(([old, fresh]) => old !== fresh && isDistinct(old) && isDistinct(fresh))
  if (words.length === 0) return []
  // A value that the other side has too is a fixed one as well, and a reply may mean that.
  const [then, now] = [recorded, live].map(({ url, json, text }) => stringifyJson([url, json, text]))
  return words.filter(([old, fresh]) => !now!.includes(old) && !then!.includes(fresh))
}

export function replaceWords(text: string, partners: ReadonlyMap<string, string>): string {
  let replaced = text
  for (const [from, to] of partners)
    if (replaced.includes(from))
      replaced = replaced.replace(
        new RegExp(`(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]))${from}(?![A-Za-z\\d])`, 'g'),
        to,
      )
  return replaced
}
