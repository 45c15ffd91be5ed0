import { sha256 } from '../../base/sha256.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { keyOf } from './request-key.ts'
import type { MatchRules } from '../../config/rules.ts'
import { templateOf, type Tolerance, type Variable } from './tolerance.ts'

/** Entries in recorded order. All before `first` are used, which keeps a long run of equal calls linear. */
interface Queue<Entry> {
  entries: Entry[]
  first: number
}

interface Loose {
  call: Interaction
  variables: Variable[]
}

// V8 hashes a longer text by its length alone, which would make a search among long prompts linear.
const LONGEST_KEY = 16_000

function shortened(key: string): string {
  return key.length > LONGEST_KEY ? sha256(key) : key
}

function enqueue<Entry>(queues: Map<string, Queue<Entry>>, whole: string, entry: Entry): void {
  const key = shortened(whole)
  if (!queues.get(key)?.entries.push(entry)) queues.set(key, { entries: [entry], first: 0 })
}

/**
 * The queues for a data set's run, best first: its own, that of the same repeat (its case may have been
 * renamed), and everyone's. Equal requests thus keep their answers in whatever order they are made.
 */
function lanesOf(run: string | undefined): string[] {
  return run === undefined ? [''] : [`${run}\0`, `${run.slice(run.lastIndexOf('#'))}\0`, '']
}

/** Hands out each recorded call once: equal requests in their recorded order, different ones in any. */
export class Matcher {
  readonly calls: readonly Interaction[]
  readonly #rules: MatchRules
  readonly #tolerance: Tolerance
  readonly #exact = new Map<string, Queue<Interaction>>()
  readonly #loose = new Map<string, Queue<Loose>>()
  readonly #used = new Set<Interaction>()
  #firstUnused = 0
  /** How many calls, from the first, are in the queues. A search adds only as many as it needs. */
  #indexed = 0

  constructor(calls: readonly Interaction[], rules: MatchRules, tolerance: Tolerance) {
    this.calls = calls
    this.#rules = rules
    this.#tolerance = tolerance
  }

  /** The next unused call that matches. An exact match comes first. */
  take(key: string, run?: string): Interaction | undefined {
    let call: Interaction | undefined
    for (const lane of lanesOf(run)) call ??= this.#takeExact(lane + key) ?? this.#takeLoose(key, lane)
    if (call !== undefined) this.#used.add(call)
    return call
  }

  /** Every call that matches, used or not. */
  matching(key: string): Interaction[] {
    while (this.#indexed < this.calls.length) this.#indexNext()
    const { frame, variables } = templateOf(key)
    const loose = (this.#loose.get(shortened(frame))?.entries ?? [])
      .filter(
        (entry) => this.#tolerance.compare(entry.variables, entry.call.metadata, variables) !== undefined,
      )
      .map(({ call }) => call)
    const spent = [...this.#used].filter((call) => keyOf(call.request, this.#rules) === key)
    return [...new Set([...spent, ...(this.#exact.get(shortened(key))?.entries ?? []), ...loose])]
  }

  unused(): Interaction[] {
    return [...this.remaining()]
  }

  /** The same one by one, for a search that mostly ends at the first. */
  *remaining(): Generator<Interaction> {
    for (let index = this.#firstUnused; index < this.calls.length; index++) {
      const call = this.calls[index] as Interaction
      if (!this.#used.has(call)) yield call
      else if (index === this.#firstUnused) this.#firstUnused++
    }
  }

  #indexNext(): void {
    const call = this.calls[this.#indexed++] as Interaction
    const key = keyOf(call.request, this.#rules)
    const lanes = lanesOf(call.metadata.run)
    for (const lane of lanes) enqueue(this.#exact, lane + key, call)
    if (call.metadata.now === undefined && call.metadata.uuids === undefined) return
    const { frame, variables } = templateOf(key)
    for (const lane of lanes) enqueue(this.#loose, lane + frame, { call, variables })
  }

  /** Where it finds nothing, every call has been indexed. */
  #takeExact(whole: string): Interaction | undefined {
    const key = shortened(whole)
    for (;;) {
      const call = this.#dequeue(key)
      if (call !== undefined || this.#indexed === this.calls.length) return call
      this.#indexNext()
    }
  }

  #dequeue(key: string): Interaction | undefined {
    const queue = this.#exact.get(key)
    while (queue !== undefined && queue.first < queue.entries.length) {
      const call = queue.entries[queue.first++]
      // A key is as long as its request, so a spent one is let go.
      if (queue.first === queue.entries.length) this.#exact.delete(key)
      if (call !== undefined && !this.#used.has(call)) return call
    }
    return undefined
  }

  #takeLoose(key: string, lane: string): Interaction | undefined {
    if (this.#loose.size === 0) return undefined
    const { frame, variables } = templateOf(key)
    const queue = this.#loose.get(shortened(lane + frame))
    for (let index = queue?.first ?? 0; queue !== undefined && index < queue.entries.length; index++) {
      const entry = queue.entries[index]
      if (entry === undefined || this.#used.has(entry.call)) {
        if (index === queue.first) queue.first++
        continue
      }
      const pairs = this.#tolerance.compare(entry.variables, entry.call.metadata, variables)
      if (pairs === undefined) continue
      this.#tolerance.adopt(pairs)
      return entry.call
    }
    return undefined
  }
}
