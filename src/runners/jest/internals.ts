// All that llmh knows of jest-circus. Its hooks are not told which test they serve or how it ended, and its
// events are otherwise open only to a custom test environment, which would take the place of the user's.
import { LlmhError } from '../../base/errors.ts'
import type { Body } from '../in-scope.ts'

export interface JestTest {
  name: string
  fn: Body
  concurrent: boolean
  errors: unknown[]
  /** Made where the test was declared. */
  asyncError: Error
}

export interface JestSuite {
  name: string
  children: (JestTest | JestSuite)[]
  hooks: { type: string; fn: Body }[]
}

interface JestState {
  rootDescribeBlock: JestSuite
  hasFocusedTests: boolean
  testNamePattern: RegExp | null
  unhandledErrors: unknown[]
}

type JestEvent =
  | { name: 'run_start' | 'run_finish' }
  | { name: 'run_describe_start' | 'run_describe_finish'; describeBlock: JestSuite }
  | { name: 'hook_failure'; describeBlock?: JestSuite }
  | { name: 'test_started' | 'test_done'; test: JestTest }

type Handler = (event: JestEvent) => Promise<void> | void

interface Matchers {
  matchers: object
  state: {
    testPath: string
    snapshotState: { _updateSnapshot: string }
  }
}

export interface Jest {
  state: JestState
  path: string
  updates: boolean
  addMatchers(matchers: object): void
  listen(handler: Handler): void
}

/** Jest takes all but the first line of a message for stack, unless a frame with a line and a column follows it. */
export function placeError([error]: unknown[], test?: JestTest): void {
  if (!(error instanceof LlmhError)) return
  const frames = test?.asyncError.stack?.match(/^\s+at .*$/gm)?.join('\n') ?? '    at llmh:1:1'
  error.stack = `LlmhError: ${error.message}\n${frames}`
}

const isOwnHandler = (handler: unknown): boolean =>
  typeof handler === 'function' && handler.name === 'eventHandler'

/** Jest 29 keeps its list of handlers to itself. It is seen as Jest goes through it for the next event. */
function catchHandlers(sandbox: typeof globalThis, use: (handlers: Handler[]) => void): void {
  const { prototype } = sandbox.Array
  const iterate = prototype[Symbol.iterator]
  prototype[Symbol.iterator] = function (this: Handler[]) {
    if (isOwnHandler(this[0])) {
      prototype[Symbol.iterator] = iterate
      use(this)
    }
    return iterate.call(this)
  }
}

export function findJest(sandbox: typeof globalThis): Jest {
  const stateKey = Object.getOwnPropertySymbols(sandbox).find(
    (key) => key.description === 'JEST_STATE_SYMBOL',
  )
  const handlers = Reflect.get(sandbox, Symbol.for('EVENT_HANDLERS')) as Handler[] | undefined
  const matchers = Reflect.get(sandbox, Symbol.for('$$jest-matchers-object')) as Matchers | undefined
  if (stateKey === undefined || matchers?.state.testPath === undefined) {
    throw new LlmhError(
      'LLMH_UNSUPPORTED_RUNNER',
      "llmh/jest needs Jest 29 or later with its default test runner, and belongs in setupFilesAfterEnv: ['llmh/jest'], not in setupFiles.",
    )
  }
  const state = Reflect.get(sandbox, stateKey) as JestState
  return {
    state,
    path: matchers.state.testPath,
    updates: matchers.state.snapshotState._updateSnapshot === 'all',
    // `expect` is no global with `injectGlobals: false`. Each call of it reads this table.
    addMatchers: (added) => Object.assign(matchers.matchers, added),
    listen(handler) {
      // After those that work out a test's result, and before those that report it.
      const add = (list: Handler[]): void =>
        void list.splice(list.findLastIndex(isOwnHandler) + 1, 0, handler)
      if (handlers === undefined) catchHandlers(sandbox, add)
      else add(handlers)
    },
  }
}
