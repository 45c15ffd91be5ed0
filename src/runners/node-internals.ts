// All that llmh knows of node:test's insides. Its public hooks cannot tell which of two concurrent tests
// made a call, and they end before `t.after` has had its say on whether the test passed.
import { AsyncResource, createHook } from 'node:async_hooks'
import { createRequire } from 'node:module'
import { warn } from '../scope/failures.ts'

/** A test, a suite, or the root above them all. */
export interface NodeTest {
  readonly name: string
  readonly parent: NodeTest | null
  readonly subtests: NodeTest[]
}

interface Internal extends NodeTest {
  readonly subtests: Internal[]
  readonly root: Internal
  readonly fn: object
  /** From Node 22. */
  readonly entryFile?: string | null
  readonly harness?: { isFilteringByOnly?: boolean } | null
  readonly parentTest?: Internal | null
  readonly hookType?: string
  readonly filtered?: boolean
  readonly isTodo: boolean
  passed: boolean
  skipped: boolean
  error: (Error & { code?: string }) | null
  getRunArgs(): { ctx: object }
  runInAsyncScope(run: (...args: unknown[]) => unknown, context: object, ...args: unknown[]): unknown
  postRun(...args: unknown[]): void
  createHook(name: 'after', run: () => Promise<void>, options: object): unknown
  diagnostic(message: string): void
}

export interface Listener {
  /** Must call `run`, which runs the body or a hook of `test` that `file` declared. */
  around<Result>(test: NodeTest, file: string | undefined, run: () => Result): Result
  /** The `t` that `test` is about to get. */
  onContext(test: NodeTest, context: object): void
  /** After its last hook, while its result can still change. */
  onEnd(test: NodeTest): void
}

const NEEDED = ['getRunArgs', 'postRun', 'createHook', 'diagnostic']
let firstSeen: Internal | undefined

const inside = (test: NodeTest): Internal => test as Internal
// What the runner's own process has in place of each file.
const isFileTest = (test: NodeTest): boolean => test.constructor.name === 'FileTest'

/** Ends the process: an SDK would turn a thrown error into "Connection error", and an application might hide it. */
export function stopUnsupported(): never {
  warn(
    `cannot tell which test is running on Node ${process.versions.node}. Upgrade llmh, or use Node 20, 22, 24 or 26.`,
  )
  process.exit(2)
}

function patch(prototype: Internal, listener: Listener): void {
  if (NEEDED.some((name) => !(name in prototype))) stopUnsupported()
  // oxlint-disable-next-line typescript/unbound-method -- each is called on its test below
  const { getRunArgs, runInAsyncScope, postRun, createHook: addHook } = prototype
  const hookFiles = new WeakMap<object, string | undefined>()
  const owners = new WeakMap<object, Internal>()
  // Without process isolation all files share the root, which forgets the file before its hooks run.
  prototype.createHook = function (name, run, options) {
    if (this.parent === null && typeof run === 'function') hookFiles.set(run, entryFileOf(this))
    return addHook.call(this, name, run, options)
  }
  prototype.getRunArgs = function () {
    const args = getRunArgs.call(this)
    owners.set(args.ctx, this)
    listener.onContext(this, args.ctx)
    return args
  }
  prototype.runInAsyncScope = function (run, context, ...args) {
    // A `beforeEach` or `afterEach` hook works for the test whose context it gets; the others for their own.
    const owner =
      this.hookType === undefined
        ? this
        : this.hookType.endsWith('Each')
          ? owners.get(context)
          : this.parentTest
    if (!owner || isFileTest(owner)) return runInAsyncScope.call(this, run, context, ...args)
    const file = (owner.parent === null && hookFiles.get(this.fn)) || entryFileOf(owner)
    return runInAsyncScope.call(
      this,
      () => listener.around(owner, file, () => run.apply(context, args)),
      context,
    )
  }
  prototype.postRun = function (...args) {
    if (this.parent !== null && !isFileTest(this)) listener.onEnd(this)
    postRun.apply(this, args)
  }
}

/** Calls `listener` from the first test on. It does not load node:test, so a plain script prints no report. */
export function watchTests(listener: Listener): void {
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test' || !(resource instanceof AsyncResource) || !('createSubtest' in resource)) return
      hook.disable()
      firstSeen = resource as unknown as Internal
      let prototype: unknown = resource
      while (Object.getPrototypeOf(prototype) !== AsyncResource.prototype)
        prototype = Object.getPrototypeOf(prototype)
      patch(prototype as Internal, listener)
    },
  }).enable()
}

export function rootTest(): NodeTest | undefined {
  if (firstSeen === undefined && runnerHasStarted()) {
    // Without process isolation the root is older than llmh. An empty hook brings it into view.
    const runner = createRequire(import.meta.url)('node:test') as typeof import('node:test')
    runner.beforeEach(() => {})
    if (firstSeen === undefined) stopUnsupported()
  }
  return firstSeen && (firstSeen.parentTest ?? firstSeen).root
}

/** Whether node:test has started to run tests here, known without the patch above. */
function runnerHasStarted(): boolean {
  return (
    process.listeners('beforeExit').some((listener) => listener.name === 'exitHandler') &&
    (process as unknown as { moduleLoadList: string[] }).moduleLoadList.includes(
      'NativeModule internal/test_runner/harness',
    )
  )
}

export function isSuite(test: NodeTest): boolean {
  return test.constructor.name === 'Suite'
}

/** The test's file; for the root, the file that is being loaded. Unknown on Node 20, which has one a process. */
export function entryFileOf(test: NodeTest): string | undefined {
  return inside(test).entryFile ?? undefined
}

/** Without process isolation, `only` filters the run even with no flag. */
export function isFilteringByOnly(): boolean {
  const root = rootTest()
  const hasOnly = root !== undefined && (root as { hasOnlyTests?: boolean }).hasOnlyTests === true
  return hasOnly && inside(root).harness?.isFilteringByOnly === true
}

export function isTodo(test: NodeTest): boolean {
  return inside(test).isTodo
}

export function outcomeOf(test: NodeTest): 'passed' | 'failed' | 'skipped' {
  const { passed, skipped, filtered, subtests } = inside(test)
  if (skipped || filtered) return 'skipped'
  return passed && subtests.every((each) => each.passed || each.isTodo) ? 'passed' : 'failed'
}

export function runAfter(test: NodeTest, run: () => Promise<void>): void {
  inside(test).createHook('after', run, { parent: test, hookType: 'after' })
}

export function addDiagnostic(test: NodeTest, message: string): void {
  for (const line of message.split('\n')) inside(test).diagnostic(line)
}

/** What the test's own code threw, if anything. */
export function thrownBy(test: NodeTest): unknown {
  const { error } = inside(test)
  return error?.code === 'ERR_TEST_FAILURE' ? error.cause : (error ?? undefined)
}

/** Fails the test with what `choose` makes of the error that it already has, if any. */
export function failTest(test: NodeTest, choose: (thrown: unknown) => unknown): void {
  const cause = choose(thrownBy(test))
  const failure = new Error(cause instanceof Error ? cause.message : String(cause), { cause })
  inside(test).error = Object.assign(failure, { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure' })
  inside(test).passed = false
  // Skipping on an error is one more way to swallow a miss.
  inside(test).skipped = false
}
