import { CLAUSE_BREAKS, wordSet } from './english.ts'
import { deniedStem, isListed } from './opposites.ts'
import { stemSet, type Token } from './tokens.ts'

// English; then German, Dutch, French, Spanish, Portuguese, Italian and Russian, without accents.
const NEGATORS = wordSet(`
  not no never none nobody nothing nowhere neither without
  nicht kein keine keinen keinem keiner keines nie niemals nichts ohne niet geen nooit zonder
  pas jamais aucun aucune sans nunca nao non senza не нет никогда без`)
// Chinese, Thai and Japanese, whose negation the segmenter often leaves inside a word.
const NEGATIVE_PART =
  /^(?:不(?![过過仅僅但错錯少断斷久管同])|[没沒未勿]|[无無]法|ไม่)|(?:ない|ません)$|^せん$|^なかっ/

const IDIOM =
  /^(?:not (?:only|just|merely|to mention)|no (?:matter|doubt|wonder|problem|worries|\. \d)|without (?:a )?doubt|nothing but|none other|non seulement|nicht nur)/

/** Words that can carry a negation which the other text spells out: `failed to come`, `did not come`. */
const NEGATIVE = stemSet(`
  fail lack refuse avoid prevent deny absent absence hardly barely scarcely rarely seldom stop cease miss ignore
  neglect overlook forbid prohibit ban reject decline exclude devoid refrain omit skip`)
/** These can too, but as often mean something else. */
const RESTRICTIVE = stemSet(
  'free unless instead rather except few little only until zero no nor regardless yet lose',
)

/** A negation with the words that it applies to. */
export interface Negation {
  negator: Token
  scope: Token[]
}

function isNegator(tokens: Token[], { word, at }: Token): boolean {
  if (!NEGATORS.has(word)) return NEGATIVE_PART.test(word)
  const next = tokens[at + 1]?.word ?? '.'
  // A bare "No" is an answer, which is compared with "Yes".
  if (word === 'no' && /^[^\p{L}\p{N}-]/u.test(next)) return false
  if (
    word === 'not' &&
    tokens[at - 1]?.word === 'or' &&
    (CLAUSE_BREAKS.has(next) || tokens[at - 2]?.word === 'whether')
  )
    return false
  return !IDIOM.test(
    tokens
      .slice(at, at + 3)
      .map((token) => token.word)
      .join(' '),
  )
}

export function negationsOf(tokens: Token[]): Negation[] {
  return tokens
    .filter((token) => isNegator(tokens, token))
    .map((negator) => {
      const rest = tokens.slice(negator.at + 1)
      const end = rest.findIndex(({ word }) => CLAUSE_BREAKS.has(word))
      return { negator, scope: end < 0 ? rest : rest.slice(0, end) }
    })
}

/** A word with a negation inside it: `lacks`, `unsafe`, `useless`. */
export function isNegative(token: Token): boolean {
  const denied = deniedStem(token)
  if (denied === undefined) return NEGATIVE.has(token.stem)
  // Many words start with `in` or `dis` by chance, so those count only before a known word.
  return /^(?:un|non)|less(?:ly)?$|ble$/.test(token.word) || isListed(denied)
}

export function mayBeNegative(token: Token): boolean {
  return isNegative(token) || RESTRICTIVE.has(token.stem)
}
