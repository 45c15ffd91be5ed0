// Sums of prices are not exact, and a limit that equals the cost must let it through.
const ROUNDING = 1e-12

/** Where the dollars are counted. Processes that share a budget share this. */
export interface Ledger {
  add(amount: number): void
  total(): number
}

function ledgerInMemory(): Ledger {
  let total = 0
  return { add: (amount) => void (total += amount), total: () => total }
}

/** Holds calls to a limit in US dollars. Calls in flight count at their expected cost. */
export class Budget {
  /** The calls that were not made. */
  refused = 0
  /** Of the calls that have ended. */
  spent = 0
  readonly limit: number
  readonly #ledger: Ledger
  #expected = 0

  constructor(limit: number = Infinity, ledger: Ledger = ledgerInMemory()) {
    this.limit = limit
    this.#ledger = ledger
  }

  allows(cost: number): boolean {
    return this.#ledger.total() + cost <= this.limit + ROUNDING
  }

  pay(cost: number): void {
    this.#ledger.add(cost)
    this.spent += cost
  }

  /** Sets a call's expected cost aside, and gives a function that puts the real cost in its place. Nothing at the limit. */
  reserve(expected: number): ((cost?: number) => void) | undefined {
    // A model that says more than the recorded one is expected to go on doing so.
    const held = expected * Math.max(1, this.#expected > 0 ? this.spent / this.#expected : 1)
    // It is written before it is read, so that two processes cannot both take the last of it.
    this.#ledger.add(held)
    if (this.refused > 0 || !this.allows(0)) {
      this.#ledger.add(-held)
      this.refused++
      return undefined
    }
    return (cost) => {
      this.#ledger.add((cost ?? 0) - held)
      this.spent += cost ?? 0
      if (cost !== undefined) this.#expected += expected
    }
  }
}
