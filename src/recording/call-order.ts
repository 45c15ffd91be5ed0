// An application may act on whichever of its calls ends first. So calls that overlapped are replayed in the order in
// which they ended, and each waits for the others before it, and for nothing else.
import { setMaxListeners } from 'node:events'
import { nextTurn, waitAtMost } from '../base/clock.ts'
import { isJsonObject } from '../base/json/json.ts'
import { yieldsIn } from '../cassette/tool-traffic.ts'
import { type Scope, scopeState } from '../scope/scope.ts'
import type { Interaction } from '../wire/interaction.ts'

/** How long a call waits for one that the test has not begun, and may no longer make. */
const PATIENCE_MS = 1000
/** For the application to take in one reply before the next comes, through whichever client. */
const TURNS = 4

/** A reply's end, or a stream's head, as it is recorded. */
interface Moment {
  count: number
  call: Interaction
  hasPassed?: boolean
  passed: Promise<void>
  pass: () => void
}

/** The calls of a test, or of one case of its data set, since those are independent of each other. */
export class Lane {
  #count = 0
  #open = 0
  readonly #moments = new Map<readonly Interaction[], Moment[]>()
  readonly #begun = new Set<Interaction>()
  #hasGivenUp = false
  #passings = 0

  /** Notes this run's order of a call that begins now. Call `next` at its head if it streams, and `end` at its end. */
  follow(): { next(): void; end(): number[] | undefined } {
    const order = [this.#count]
    let overlaps = false
    this.#open++
    const next = (): void => {
      overlaps ||= this.#open > 1 || this.#count > order.at(-1)!
      order.push(++this.#count)
    }
    return { next, end: () => (next(), this.#open--, overlaps ? order : undefined) }
  }

  /** Gives a function that resolves when it is the turn of the recorded call's next moment, and one that gives up the rest. */
  replay(
    call: Interaction,
    among: readonly Interaction[],
    ended: AbortSignal,
  ): { turn: () => Promise<void>; leave(): void } {
    const moments = this.momentsOf(call, among)
    const begun = call.metadata.order![0]!
    const own = moments.filter((moment) => moment.call === call)
    this.#begun.add(call)
    const pass = async (moment: Moment | undefined): Promise<void> => {
      for (let turn = 0; turn < TURNS; turn++) await nextTurn()
      this.#passings++
      moment?.pass()
    }
    return {
      turn: async () => {
        const moment = own.shift()
        for (let at = moment ? moments.indexOf(moment) - 1 : -1; at >= 0 && moments[at]!.count > begun; at--)
          if (!moments[at]!.hasPassed && moments[at]!.call !== call) await this.#waitFor(moments[at]!, ended)
        void pass(moment)
      },
      leave: () => own.splice(0).forEach((moment) => moment.pass()),
    }
  }

  async #waitFor(moment: Moment, ended: AbortSignal): Promise<void> {
    for (let passings = -1; passings !== this.#passings;) {
      if (moment.hasPassed || ended.aborted || (this.#hasGivenUp && !this.#begun.has(moment.call))) return
      passings = this.#passings
      await waitAtMost(PATIENCE_MS, moment.passed, ended)
    }
    // The test no longer does what it did, and must not wait like this at every call.
    this.#hasGivenUp = true
    moment.pass()
  }

  /** As they were recorded. They are read before this run notes its own. */
  momentsOf({ metadata }: Interaction, among: readonly Interaction[]): Moment[] {
    let moments = this.#moments.get(among)
    if (moments !== undefined) return moments
    moments = among
      .filter((call) => call.metadata.run === metadata.run && call.metadata.usedBy === metadata.usedBy)
      .flatMap((call) => (call.metadata.order ?? []).slice(1).map((count) => momentOf(call, count)))
      .sort((a, b) => a.count - b.count)
    this.#moments.set(among, moments)
    return moments
  }
}

function momentOf(call: Interaction, count: number): Moment {
  const moment = { call, count } as Moment
  moment.passed = new Promise((resolve) => (moment.pass = () => resolve(void (moment.hasPassed = true))))
  return moment
}

const orders = scopeState('call-order', (scope) => {
  const ended = new AbortController()
  setMaxListeners(0, ended.signal)
  scope.stopAtEnd(() => ended.abort())
  return { lanes: new Map<string | undefined, Lane>(), ended: ended.signal }
})

export function laneOf(scope: Scope, run: string | undefined): Lane {
  const { lanes } = orders.of(scope)
  if (!lanes.has(run)) lanes.set(run, new Lane())
  return lanes.get(run)!
}

/** Fires when the test's own code is through. */
export const endOf = (scope: Scope): AbortSignal => orders.of(scope).ended

/** The application goes on from the middle of such a reply, and its end comes with the rest, at once. */
export function hasSteps({ response: { json }, metadata }: Interaction): boolean {
  const asksClient =
    metadata.tool === 'mcp' &&
    Array.isArray(json) &&
    json.some((each) => isJsonObject(each) && 'replied' in each)
  return asksClient || yieldsIn(json) !== undefined
}
