import { OPPOSITES } from './opposite-words.ts'
import { stemOf, stemSet, type Token } from './tokens.ts'

const NEGATIVE_PREFIX =
  /^(?:un|non|dis|mis|anti|in|im(?=[bmp])|il(?=l)|ir(?=r)|ab(?=n)|a(?=typ|sym|syn|moral|polit))(?=.{3})/
// These only look like a negation of what follows their first letters.
const NO_NEGATION =
  /^(?:under|uni(?:t|on|v|f|q)|until|unless|in(?:flamm|valuab|form(?!al)|deed|side|to$|take|put|come|stall|sight|tend|tense|crease|corporat|habit|dex|quir|stead|vest|door|still)|im(?:port|prov|press|plant|pact|pos[ei]|prison|part$|migra)|dis(?:cover|play|patch|miss|eas|tan|solv|pos|cours|card)|mis(?:take|s))/
const OPPOSED_PREFIXES = [
  'in ex',
  'im ex',
  'in de',
  'in out',
  'en de',
  'en dis',
  'over under',
  'up down',
  'pre post',
  'on off',
  'inter intra',
  'hyper hypo',
  'micro macro',
  'pro anti',
  'im e',
].map((pair) => pair.split(' '))

/** For each stem, the sides that it is on. */
const SIDES = new Map<string, [line: number, side: number][]>()
for (const [line, text] of OPPOSITES.split('\n').entries()) {
  for (const [side, words] of text.split(' / ').entries()) {
    for (const stem of stemSet(words)) SIDES.set(stem, [...(SIDES.get(stem) ?? []), [line, side]])
  }
}

export function isListed(stem: string): boolean {
  return SIDES.has(stem)
}

/** The stem that `unsafe` or `useless` denies. */
export function deniedStem({ word }: Token): string | undefined {
  if (NO_NEGATION.test(word)) return undefined
  const rest = /^.{3,}less(?:ly)?$/.test(word)
    ? word.replace(/less(?:ly)?$/, '')
    : word.replace(NEGATIVE_PREFIX, '')
  return rest === word ? undefined : stemOf(rest)
}

function relation(a: string, b: string): 'alike' | 'opposed' | undefined {
  if (a === b) return 'alike'
  const shared = (SIDES.get(a) ?? []).flatMap(([line, side]) =>
    (SIDES.get(b) ?? []).filter(([other]) => other === line).map(([, otherSide]) => side === otherSide),
  )
  if (shared.length === 0) return undefined
  return shared.includes(true) ? 'alike' : 'opposed'
}

function haveOpposedPrefixes(a: Token, b: Token): boolean {
  return OPPOSED_PREFIXES.some(
    ([first = '', second = '']) =>
      a.stem.startsWith(first) &&
      b.stem.startsWith(second) &&
      a.stem.length > first.length + 2 &&
      a.stem.slice(first.length) === b.stem.slice(second.length),
  )
}

/** Whether two words are known to mean the same, or the opposite. */
export function relate(a: Token, b: Token): 'alike' | 'opposed' | undefined {
  const listed = relation(a.stem, b.stem)
  if (listed !== undefined) return listed
  if (haveOpposedPrefixes(a, b) || haveOpposedPrefixes(b, a)) return 'opposed'
  const [first, second] = [deniedStem(a), deniedStem(b)]
  const underneath = relation(first ?? a.stem, second ?? b.stem)
  if (underneath === undefined || (first === undefined) === (second === undefined)) return underneath
  return underneath === 'alike' ? 'opposed' : 'alike'
}
