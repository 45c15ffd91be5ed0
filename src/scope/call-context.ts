import { AsyncLocalStorage } from 'node:async_hooks'
import type { LlmCall } from '../providers/llm-call.ts'
import { sharedState } from '../base/shared-state.ts'
import type { Made } from '../recording/recorder.ts'

/** The part of a test that makes a call, where that is not the test's own code. */
export interface Origin {
  /** A data set's case and repeat. Its calls are stored with this, and replayed to it. */
  run?: string
  /** A metric is at work, so its calls count towards no budget. */
  isMetric: boolean
  /** Its calls so far. Whatever answers a call adds it. */
  made: Set<Pick<Made, 'seen' | 'view' | 'ended'>>
}

const storage = sharedState('origin', () => new AsyncLocalStorage<Origin | undefined>())

export function currentOrigin(): Origin | undefined {
  return storage.getStore()
}

export function runAs<Result>(origin: Omit<Origin, 'made'>, work: () => Result): Result {
  return storage.run({ ...origin, made: new Set() }, work)
}

/** Carries on as an origin that `currentOrigin` gave earlier. */
export function runFrom<Result>(origin: Origin | undefined, work: () => Result): Result {
  return origin === currentOrigin() ? work() : storage.run(origin, work)
}

/** A call that was answered without the recorder. */
export interface Answered {
  view: LlmCall
  isMetric: boolean
}

/** Lists such a call with the part of the test that is making it. */
export function noteAnswered(view: LlmCall): Answered {
  const origin = currentOrigin()
  origin?.made.add({ view })
  return { view, isMetric: origin?.isMetric ?? false }
}
