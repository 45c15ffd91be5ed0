import { alignSentences } from './guards/align.ts'
import { changedName } from './guards/name-guard.ts'
import { changedNumber } from './guards/number-guard.ts'
import { changedAntonym, changedNegation } from './guards/polarity-guards.ts'
import { changedRoles } from './guards/role-guard.ts'

const GUARDS = {
  negation: changedNegation,
  number: changedNumber,
  antonym: changedAntonym,
  name: changedName,
  roles: changedRoles,
}

export type Guard = keyof typeof GUARDS

export interface MeaningChange {
  guard: Guard
  /** Such as `"5" became "6"`. */
  change: string
  /** The sentences in which it was found. */
  before: string
  after: string
}

/** The small changes that turn a sentence's meaning while its words, and its embedding, hardly move. */
export function* meaningChanges(
  before: string,
  after: string,
  guards: readonly Guard[],
): Generator<MeaningChange> {
  for (const { text, tokens, around } of alignSentences({ before, after })) {
    for (const guard of guards) {
      const change = GUARDS[guard](tokens, around)
      if (change !== undefined) yield { guard, change, ...text }
    }
  }
}
