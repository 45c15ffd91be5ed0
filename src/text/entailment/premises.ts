import { tokensOf } from '../guards/tokens.ts'
import { overlap } from '../token-f1.ts'
import type { Part } from './parts.ts'
import { inOtherSections, type Side } from './sides.ts'

/** How many parts away from a sentence's own place its counterpart is looked for. It keeps the time linear. */
const WINDOW = 100
/** A sentence may have been split in three. */
const MOST_PREMISES = 3
// Shared words decide, from 0 to 1. Where they say little, a sentence in the same place wins.
const WEIGHTS = { samePlace: 0.15, distance: 0.1 }

const stems = new WeakMap<Part, string[]>()

function stemsOf(part: Part): string[] {
  const known = stems.get(part) ?? tokensOf(part.text).flatMap(({ content, stem }) => (content ? [stem] : []))
  stems.set(part, known)
  return known
}

function sharedWords(a: Part, b: Part): number {
  return stemsOf(a).length === 0 ? 0 : overlap(stemsOf(a), stemsOf(b))
}

/** The last part before this one that both texts have. */
function anchorOf({ at }: Part, { parts, changed }: Side): string | undefined {
  while (at >= 0 && changed.has(parts[at]!)) at--
  return parts[at]?.key
}

function inSamePlace(part: Part, mine: Side, other: Part, theirs: Side): boolean {
  return theirs.changed.has(other) && anchorOf(part, mine) === anchorOf(other, theirs)
}

/** The parts of the other text that could say what this one does, the likeliest first. */
export function nearestParts(part: Part, mine: Side, theirs: Side): Part[] {
  const centre = Math.floor(((part.at + 0.5) * theirs.parts.length) / mine.parts.length)
  const isCandidate = (other: Part): boolean =>
    (other.kind === 'sentence' || other.kind === 'formula') && !inOtherSections(part, other, mine)
  const nearness = (other: Part): number =>
    sharedWords(part, other) +
    WEIGHTS.samePlace * Number(inSamePlace(part, mine, other, theirs)) -
    (WEIGHTS.distance * Math.abs(other.at - centre)) / theirs.parts.length
  return theirs.parts
    .slice(Math.max(0, centre - WINDOW), centre + WINDOW)
    .filter(isCandidate)
    .map((other) => ({ other, nearness: nearness(other) }))
    .sort((a, b) => b.nearness - a.nearness)
    .map(({ other }) => other)
}

export interface Premise {
  text: string
  /** How many more content words the sentence has than the changed parts of the premise. */
  surplus: number
}

/**
 * What to check a sentence against: its nearest changed sentence, and then that with those that hold the rest
 * of its words. A sentence that stayed only gives context, such as what `it` means. It cannot stand in for
 * one that went: on one topic, the model finds too much that follows.
 */
export function* premisesFor(part: Part, nearest: Part[], { changed }: Side): Generator<Premise> {
  const chosen: Part[] = []
  let missing = stemsOf(part)
  const gain = (other: Part): number => missing.filter((stem) => stemsOf(other).includes(stem)).length
  let next = nearest.find((other) => changed.has(other))
  while (next !== undefined) {
    const found = stemsOf(next)
    chosen.push(next)
    missing = missing.filter((stem) => !found.includes(stem))
    const texts = chosen.toSorted((a, b) => a.at - b.at).map(({ text }) => text)
    const given = chosen.filter((other) => changed.has(other)).flatMap(stemsOf)
    yield { text: texts.join(' '), surplus: stemsOf(part).length - given.length }
    if (chosen.length === MOST_PREMISES) return
    // Each further try is a chance to pass by mistake, so only the second may be a guess.
    const isSecond = chosen.length === 1
    const isContext = (other: Part): boolean => isSecond && other.at === chosen[0]!.at - 1
    const rest = nearest.filter(
      (other) => !chosen.includes(other) && (changed.has(other) || isContext(other)),
    )
    const best = rest.toSorted((a, b) => gain(b) - gain(a))[0]
    next = best && (gain(best) > 0 || (isSecond && changed.has(best))) ? best : undefined
  }
}

/** The changed part of the other text that took this one's place, if any did. */
export function counterpartOf(part: Part, mine: Side, theirs: Side, taken: Set<Part>): Part | undefined {
  const isRelated = (other: Part): boolean =>
    sharedWords(part, other) > 0 || inSamePlace(part, mine, other, theirs)
  if (part.kind !== 'sentence')
    return [...theirs.changed].find(
      (other) => other.kind === part.kind && !taken.has(other) && inSamePlace(part, mine, other, theirs),
    )
  const nearestChanged = (one: Part, own: Side, others: Side): Part | undefined =>
    nearestParts(one, own, others).find((each) => others.changed.has(each))
  const other = nearestChanged(part, mine, theirs)
  const isMutual = other?.kind === 'sentence' && nearestChanged(other, theirs, mine) === part
  return isMutual && isRelated(other) ? other : undefined
}
