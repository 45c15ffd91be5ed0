import { bothWays, type Pair } from '../guards/tokens.ts'
import { type Part, partsOf } from './parts.ts'

/** One of two texts, as seen from the other. */
export interface Side {
  parts: Part[]
  /** The parts that the other text lacks. */
  changed: Set<Part>
  /** The headings that both texts have. */
  headings: Set<string | undefined>
}

export interface Sides extends Pair<Side> {
  /** For each part of the earlier text, the part of the later one that says the same. */
  twins: Map<Part, Part>
}

/** `Cats` below `Allowed:` does not say what `Cats` below `Forbidden:` does. */
export function inOtherSections(a: Part, b: Part, { headings }: Pick<Side, 'headings'>): boolean {
  return a.heading !== b.heading && headings.has(a.heading) && headings.has(b.heading)
}

/** Pairs the parts that two texts share, so that only the rest needs the model. */
export function sidesOf(texts: Pair<string>): Sides {
  const parts = bothWays(texts, partsOf)
  const later = new Set(parts.after.map(({ heading }) => heading))
  const headings = new Set(
    parts.before.map(({ heading }) => heading).filter((each) => each !== undefined && later.has(each)),
  )
  const changed = bothWays(parts, (mine) => new Set(mine))
  const twins = new Map<Part, Part>()
  // A part that is said twice finds its twin below its own heading first.
  for (const keyOf of [(part: Part) => `${part.heading}\0${part.key}`, (part: Part) => part.key]) {
    const waiting = new Map<string, Part[]>()
    for (const part of [...changed.after].reverse()) {
      if (!waiting.get(keyOf(part))?.push(part)) waiting.set(keyOf(part), [part])
    }
    for (const part of changed.before) {
      const twin = waiting.get(keyOf(part))?.pop()
      if (twin === undefined) continue
      twins.set(part, twin)
      changed.before.delete(part)
      changed.after.delete(twin)
    }
  }
  return {
    before: { parts: parts.before, changed: changed.before, headings },
    after: { parts: parts.after, changed: changed.after, headings },
    twins,
  }
}

/** The parts of the earlier text that now stand below another heading, or in an order that says something else. */
export function* movedParts({ before, twins }: Sides): Generator<Part> {
  let last: Part | undefined
  for (const part of before.parts) {
    const twin = twins.get(part)
    if (twin === undefined) continue
    if (inOtherSections(part, twin, before)) yield part
    else if (part.ordered && twin.ordered) {
      // Whole sections may change places.
      if (last !== undefined && twin.at < last.at && !inOtherSections(twin, last, before)) yield part
      last = twin
    }
  }
}
