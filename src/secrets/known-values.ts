import { SHORTEST } from './credential.ts'

/** A shorter value can be part of an ordinary word, and is replaced only where it stands alone. */
const DISTINCT_LENGTH = 12
/** Up to this many, looking for each ending is quicker than reading the text once. */
const FEW = 12

function spellingsOf(value: string): Set<string> {
  const escape = (text: string): string => JSON.stringify(text).slice(1, -1)
  const escaped = escape(value)
  const encoded = encodeURIComponent(Buffer.from(value).toString())
  return new Set([
    value,
    encoded,
    escaped,
    escape(escaped),
    escape(escape(escaped)),
    escaped.replaceAll('/', '\\/'),
  ])
}

/** A number for the six characters before `end`, which a search works out as it goes. */
const nextHash = (hash: number, code: number): number => ((hash << 5) ^ (code & 31)) & 0x3fffffff

function hashOfEnding(text: string): number {
  let hash = 0
  for (let at = text.length - SHORTEST; at < text.length; at++) hash = nextHash(hash, text.charCodeAt(at))
  return hash
}

/** Whether a short value is only a part of a word at this place. */
function isJoined(text: string, value: string, at: number): boolean {
  if (value.length >= DISTINCT_LENGTH) return false
  return (
    (/^\w/.test(value) && /(?<!\\|%.)[A-Za-z\d]$/.test(text.slice(Math.max(0, at - 3), at))) ||
    (/\w$/.test(value) && /[A-Za-z\d]/.test(text.charAt(at + value.length)))
  )
}

/** A value where it stands in a text. */
export interface Occurrence<Facts> {
  at: number
  spelling: string
  facts: Facts
}

function occurrencesOf<Facts>(spelling: string, facts: Facts, text: string): Occurrence<Facts>[] {
  const found: Occurrence<Facts>[] = []
  for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + spelling.length))
    found.push({ at, spelling, facts })
  return found
}

/** Puts what `markOf` gives in the place of each occurrence. Those that overlap go together, under the first. */
export function replaceOccurrences<Facts>(
  text: string,
  found: Occurrence<Facts>[],
  markOf: (facts: Facts, spelling: string) => string,
): string {
  let [replaced, end] = ['', 0]
  for (const { at, spelling, facts } of found.sort(
    (a, b) => a.at - b.at || b.spelling.length - a.spelling.length,
  )) {
    if (isJoined(text, spelling, at)) continue
    if (at >= end) replaced += text.slice(end, at) + markOf(facts, spelling)
    end = Math.max(end, at + spelling.length)
  }
  return replaced + text.slice(end)
}

/** Values to find again in any spelling. A search takes time in step with the text, however many there are. */
export class KnownValues<Facts> {
  readonly #facts = new Map<string, Facts>()
  // By their ends, since the tokens of one service all begin alike.
  readonly #byEnding = new Map<number, Map<string, string>>()

  get size(): number {
    return this.#facts.size
  }

  get(value: string): Facts | undefined {
    return this.#facts.get(value)
  }

  set(value: string, facts: Facts): void {
    const isNew = !this.#facts.has(value)
    this.#facts.set(value, facts)
    if (!isNew) return
    for (const spelling of spellingsOf(value)) {
      const hash = hashOfEnding(spelling)
      this.#byEnding.set(hash, (this.#byEnding.get(hash) ?? new Map<string, string>()).set(spelling, value))
    }
  }

  /** The beginnings of values that an ellipsis cuts short, as a runner does in a failed assertion. */
  findCutIn(text: string): Occurrence<Facts>[] {
    if (!text.includes('…') && !text.includes('...')) return []
    return [...this.#facts].flatMap(([value, facts]) =>
      occurrencesOf(value.slice(0, DISTINCT_LENGTH), facts, text).flatMap(({ at, spelling }) => {
        let { length } = spelling
        while (length < value.length && text[at + length] === value[length]) length++
        const isCut = /^(?:…|\.{3})/.test(text.slice(at + length, at + length + 3))
        return isCut ? { at, spelling: value.slice(0, length), facts } : []
      }),
    )
  }

  findIn(text: string): Occurrence<Facts>[] {
    let found: Occurrence<Facts>[] = []
    if (this.#facts.size <= FEW) {
      for (const spellings of this.#byEnding.values())
        for (const [spelling, value] of spellings)
          if (text.includes(spelling)) found = found.concat(occurrencesOf(spelling, this.get(value)!, text))
      return found
    }
    for (let end = 1, hash = 0; end <= text.length; end++) {
      const spellings = this.#byEnding.get((hash = nextHash(hash, text.charCodeAt(end - 1))))
      if (spellings === undefined) continue
      for (const [spelling, value] of spellings)
        if (text.endsWith(spelling, end))
          found.push({ at: end - spelling.length, spelling, facts: this.get(value)! })
    }
    return found
  }
}
