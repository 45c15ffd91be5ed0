import { AsyncLocalStorage } from 'node:async_hooks'
import { sharedState } from '../base/shared-state.ts'
import { CallLog } from './call-log.ts'

/** The part of a test that makes a call, where that is not the test's own code. */
export interface CallContext {
  /** A data set's case and repeat. Its calls are stored with this, and replayed to it. */
  run?: string
  /** A metric is at work, so its calls count towards no budget. */
  isMetric: boolean
  /** The recorded tool that is running. A replay does not run it, and so makes none of its calls. */
  within?: string
  /** The calls of this part alone. */
  log: CallLog
}

const storage = sharedState('call-context', () => new AsyncLocalStorage<CallContext | undefined>())

export function currentContext(): CallContext | undefined {
  return storage.getStore()
}

export function runAs<Result>(context: Omit<CallContext, 'log'>, work: () => Result): Result {
  return storage.run({ within: currentContext()?.within, ...context, log: new CallLog() }, work)
}

/** Carries on in a context that `currentContext` gave earlier. */
export function runInContext<Result>(context: CallContext | undefined, work: () => Result): Result {
  return context === currentContext() ? work() : storage.run(context, work)
}
