/** The kinds of change, the worst first. */
export const CHANGE_KINDS = [
  'fails',
  'refuses',
  'cut-off',
  'empty',
  'other-format',
  'other-tools',
  'other-answer',
  'other-arguments',
  'other-calls',
  'other-results',
  'other-model',
  'recovers',
  'reworded',
] as const

export type ChangeKind = (typeof CHANGE_KINDS)[number]

/** One way in which every run after a change differs from every run before it. */
export interface Change {
  kind: ChangeKind
  /** One line, which may quote a model: `The answer: 30 → 14`. */
  summary: string
  /** The data set's case, or the child process, that it is in. */
  part?: string
  /** Something was only left out or added. One run often differs so from the next. */
  slight?: true
  /** It is in no fact: a sentence came or went, or few words are left. */
  isProse?: true
  /** Where the summary does not say all: the texts that show it. */
  before?: string
  after?: string
}

/** So many runs that agree show a habit, and are no accident. */
export const AGREEING_RUNS = 3

export function worstFirst(changes: readonly Change[]): Change[] {
  return changes.toSorted((a, b) => CHANGE_KINDS.indexOf(a.kind) - CHANGE_KINDS.indexOf(b.kind))
}

/** Whether a change is more than two runs of one model often show, where there were so many runs before it. */
export function standsOut({ kind, slight }: Change, runsBefore: number): boolean {
  return kind !== 'reworded' && (runsBefore > 1 || !slight)
}

/** How a set of values differs between two sides, each of which has one set for each of its runs. */
export interface Shift<Value> {
  /** In every run before, and in none after. */
  lost: Value[]
  /** In every run after, and in none before. */
  gained: Value[]
  /** All runs before have the same values. */
  wasSteady: boolean
}

export function shiftOf<Value>(
  before: readonly Iterable<Value>[],
  after: readonly Iterable<Value>[],
): Shift<Value> {
  const [old, fresh] = [before, after].map((side) => side.map((values) => new Set(values))) as [
    Set<Value>[],
    Set<Value>[],
  ]
  const onlyIn = ([first = new Set(), ...rest]: Set<Value>[], others: Set<Value>[]): Value[] =>
    [...first].filter(
      (value) => rest.every((each) => each.has(value)) && !others.some((each) => each.has(value)),
    )
  const agreed = onlyIn(old, []).length
  return {
    lost: onlyIn(old, fresh),
    gained: onlyIn(fresh, old),
    wasSteady: old.every(({ size }) => size === agreed),
  }
}
