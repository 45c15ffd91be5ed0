import type { Entail } from './entail.ts'
import { holdsLiteral, replacedSymbol, splitLiterals } from './literals.ts'
import type { Part } from './parts.ts'
import { nearestParts, premisesFor } from './premises.ts'
import type { Side } from './sides.ts'

/** How far the other text bears out one sentence. */
export interface Support {
  holds: boolean
  /** The probability of entailment, or 0 where no threshold may pass the sentence. */
  score: number
  /** The model takes its nearest sentence for a contradiction, and not just for a doubtful case. */
  contradicted: boolean
  /** Code, a formula, an address or a symbol of the sentence that the other text lacks. */
  lacking?: string
}

// The model is sure of itself: it gives a rewording next to no contradiction, and a new claim next to no
// entailment. So both limits lie near zero.
export const LEAST_ENTAILMENT = 0.02
const MOST_CONTRADICTION = 0.02
const LIKELY = 0.5
/** A subject, a verb and an object. */
const CLAUSE_WORDS = 3

const HOLDS: Support = { holds: true, score: 1, contradicted: false }

const unmarked = (text: string): string => text.replaceAll('`', '')

/** An absent part claims nothing, and so holds. */
export async function supportFor(
  part: Part | undefined,
  [mine, theirs]: [Side, Side],
  entail: Entail | undefined,
  { threshold, hasCounterpart }: { threshold: number; hasCounterpart: boolean },
): Promise<Support> {
  if (part === undefined) return HOLDS
  const support: Support = { holds: false, score: 0, contradicted: false }
  if (part.kind !== 'sentence' || entail === undefined) {
    // A formula or a command that had a line of its own may now stand inside a sentence.
    const isInline = [...theirs.changed].some(
      ({ kind, text }) => kind === 'sentence' && holdsLiteral(text, part.key),
    )
    return isInline ? HOLDS : support
  }
  const { literals } = splitLiterals(part.text)
  let isNearest = true
  for (const { text: premise, surplus } of premisesFor(part, nearestParts(part, mine, theirs), theirs)) {
    support.lacking =
      literals.find((literal) => !holdsLiteral(premise, literal)) ?? replacedSymbol(part.text, premise)
    if (support.lacking !== undefined) continue
    const { entailment, contradiction } = await entail(unmarked(premise), unmarked(part.text))
    if (isNearest) support.contradicted = contradiction > LIKELY
    isNearest = false
    // Only what looks like a rewording gets the benefit of the doubt.
    const isRewording = hasCounterpart && surplus < CLAUSE_WORDS
    if (contradiction >= MOST_CONTRADICTION || (!isRewording && entailment <= LIKELY)) continue
    support.score = Math.max(support.score, entailment)
    support.holds = support.score >= threshold
    if (support.holds && support.score > LIKELY) break
  }
  return support.holds ? { ...HOLDS, score: support.score } : support
}
