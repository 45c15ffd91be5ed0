// An application may act on whichever of its calls ends first. So where calls overlapped, a test's calls are replayed in the
// order in which they ended. Each waits for those before it, and for nothing else.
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

async function someTurns(): Promise<void> {
  for (let turn = 0; turn < TURNS; turn++) await nextTurn()
}

/** Where one call stands in this run's order. Each resolves when the client may be told. */
export interface Followed {
  head(): Promise<void> | undefined
  end(stored: Interaction | undefined): Promise<void> | undefined
}

/** Notes the order of a run that records. It spaces replies as a replay will, so that the application meets them alike. */
class OrderRecorder {
  #count = 0
  #open = 0
  #last: Promise<void> | undefined
  /** The calls so far, for as long as none has overlapped another. */
  #inSequence: [Interaction, number[]][] | undefined = []

  follow(): Followed {
    const order: number[] = []
    if (this.#open++ > 0) {
      for (const [{ metadata }, earlier] of this.#inSequence ?? []) metadata.order = earlier
      this.#inSequence = undefined
    }
    const next = (): Promise<void> | undefined => {
      order.push(++this.#count)
      const turn = this.#last
      if (this.#inSequence === undefined) this.#last = (turn ?? Promise.resolve()).then(someTurns)
      return turn
    }
    return {
      head: next,
      end: (stored) => {
        this.#open--
        if (stored !== undefined && this.#inSequence?.push([stored, order])) delete stored.metadata.order
        else if (stored !== undefined) stored.metadata.order = order
        return next()
      },
    }
  }
}

/** A reply's end, or a stream's head, as it is recorded. */
interface Moment {
  call: Interaction
  place: number
  hasPassed?: boolean
  passed: Promise<void>
  pass: () => void
}

/** Where one call stands in the recorded order. */
export interface Turns {
  /** Resolves when its next moment may pass. */
  next: () => Promise<void>
  /** Gives up the rest. */
  leave(): void
}

/** Holds replayed calls to the order in which they were recorded. */
class OrderPlayer {
  readonly #moments: Moment[]
  readonly #byCall = new Map<Interaction, Moment[]>()
  readonly #begun = new Set<Interaction>()
  readonly #ended: AbortSignal
  #firstOpen = 0
  #hasGivenUp = false
  #passings = 0

  constructor(calls: readonly Interaction[], ended: AbortSignal) {
    const counts = calls.flatMap((call) => (call.metadata.order ?? []).map((count) => ({ call, count })))
    this.#ended = ended
    this.#moments = counts
      .sort((a, b) => a.count - b.count)
      .map(({ call }, place) => {
        const moment = { call, place } as Moment
        moment.passed = new Promise(
          (resolve) => (moment.pass = () => resolve(void (moment.hasPassed = true))),
        )
        this.#byCall.set(call, [...(this.#byCall.get(call) ?? []), moment])
        return moment
      })
  }

  /** Nothing for a call that has no place in it. */
  turnsOf(call: Interaction): Turns | undefined {
    const own = this.#byCall.get(call)
    this.#begun.add(call)
    return (
      own && {
        next: () => this.#take(own.shift()),
        leave: () => own.splice(0).forEach((moment) => moment.pass()),
      }
    )
  }

  async #take(moment: Moment | undefined): Promise<void> {
    if (moment === undefined) return
    while (this.#moments[this.#firstOpen]?.hasPassed) this.#firstOpen++
    for (let at = moment.place - 1; at >= this.#firstOpen; at--)
      if (!this.#moments[at]!.hasPassed) await this.#waitFor(this.#moments[at]!)
    void someTurns().then(() => {
      this.#passings++
      moment.pass()
    })
  }

  async #waitFor(moment: Moment): Promise<void> {
    for (let passings = -1; passings !== this.#passings;) {
      if (moment.hasPassed || this.#ended.aborted || (this.#hasGivenUp && !this.#begun.has(moment.call)))
        return
      passings = this.#passings
      await waitAtMost(PATIENCE_MS, moment.passed, this.#ended)
    }
    // The test no longer does what it did, and must not wait like this at every call.
    this.#hasGivenUp ||= !moment.hasPassed
    moment.pass()
  }
}

const orders = scopeState('call-order', (scope) => {
  const ended = new AbortController()
  setMaxListeners(0, ended.signal)
  scope.stopAtEnd(() => ended.abort())
  return {
    ended: ended.signal,
    // The cases of a data set are independent of each other, and each has an order of its own.
    recorders: new Map<string | undefined, OrderRecorder>(),
    players: new Map<string, OrderPlayer>(),
  }
})

export function follow(scope: Scope, run: string | undefined): Followed {
  const { recorders } = orders.of(scope)
  return (recorders.get(run) ?? recorders.set(run, new OrderRecorder()).get(run)!).follow()
}

/** `among`: the calls of the file, called `source`, that it is from. */
export function turnsOf(
  scope: Scope,
  call: Interaction,
  source: string,
  among: readonly Interaction[],
): Turns | undefined {
  const { players, ended } = orders.of(scope)
  const laneOf = ({ metadata }: Interaction): string => [source, metadata.run, metadata.usedBy].join('\0')
  const lane = laneOf(call)
  if (!players.has(lane))
    players.set(
      lane,
      new OrderPlayer(
        among.filter((each) => laneOf(each) === lane),
        ended,
      ),
    )
  return players.get(lane)!.turnsOf(call)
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
