import { AsyncResource } from 'node:async_hooks'
import { sharedState } from '../../base/shared-state.ts'
import { settingsFor } from '../../config/settings.ts'
import { snapshot, type SnapshotArguments } from '../../golden/snapshot.ts'
import { patch } from '../../network/patch.ts'
import { currentScope, runInScope, setScopeOutsideTests } from '../../scope/current-scope.ts'
import type { Scope } from '../../scope/scope.ts'
import { activate } from '../activate.ts'
import { afterExitListeners, endUnreported, openWholeRun, scopeOfRunAbove } from '../whole-run.ts'
import { MochaFiles } from './files.ts'
import { followRunner } from './follow-runner.ts'
import {
  findMocha,
  type Mocha,
  type MochaInstance,
  type MochaRunnable,
  type MochaRunner,
} from './internals.ts'

type Method<Owner, Result = unknown> = (this: Owner, ...args: never[]) => Result

let files: MochaFiles | undefined
let wholeRun: Scope | undefined
let scopeOf: ((runnable: MochaRunnable) => Scope | undefined) | undefined

/** Watch mode and parallel workers start one run after another, and tell nobody of one that fails to load. */
function filesOf({ suite, options }: Pick<MochaInstance, 'suite' | 'options'>): MochaFiles {
  if (files?.root === suite) return files
  files?.abandon()
  return (files = new MochaFiles(suite, options))
}

/** Has Mocha load one file at a time, each in its own scope, which a call that is not awaited then keeps. */
function* loadEach<Result>(mocha: MochaInstance, load: () => Result): Generator<Result> {
  const [run, paths] = [filesOf(mocha), mocha.files]
  try {
    for (const path of paths) {
      const file = run.open(path)
      mocha.files = [path]
      try {
        yield runInScope(file.topLevel, load)
      } catch (error) {
        file.endUnrun(error)
        throw error
      }
      run.claimRootHooks(file)
      run.noteOnly()
    }
  } finally {
    mocha.files = paths
  }
}

function followLoading({ prototype }: Mocha): void {
  patch<Method<MochaInstance, Promise<void>>>(
    prototype,
    'loadFilesAsync',
    (load) =>
      async function (...args) {
        if (this.files.length === 0) return load.apply(this, args)
        const each = loadEach(this, () => load.apply(this, args))
        for (const loading of each) await loading.catch((error: unknown) => each.throw(error))
      },
  )
  patch<(this: MochaInstance, done?: () => void) => void>(
    prototype,
    'loadFiles',
    (load) =>
      function (done) {
        Array.from(loadEach(this, () => load.call(this)))
        done?.()
      },
  )
}

function followRunning({ Runner, Runnable, Suite }: Mocha): void {
  patch<(this: MochaRunner, done: unknown, given?: Partial<MochaInstance>) => unknown>(
    Runner.prototype,
    'run',
    (run) =>
      function (done, given) {
        scopeOf = followRunner(this, filesOf({ suite: this.suite, options: given?.options ?? {} }))
        return run.call(this, done, given)
      },
  )
  patch<Method<object>>(
    Suite.prototype,
    'filterOnly',
    (filter) =>
      function (...args) {
        files?.collect(true)
        return filter.apply(this, args)
      },
  )
  patch<(this: MochaRunnable, next: () => void) => unknown>(
    Runnable.prototype,
    'run',
    (run) =>
      function (next) {
        const scope = scopeOf?.(this)
        // Mocha goes on from inside the test, and must not stay in its scope.
        const outside = AsyncResource.bind(next)
        return scope === undefined ? run.call(this, next) : runInScope(scope, () => run.call(this, outside))
      },
  )
}

/** Takes a snapshot for the running test. */
export function snapshotLLM(...args: SnapshotArguments): Promise<void> {
  return snapshot(currentScope() as Scope, ...args)
}

/** Gives each test, each suite's hooks and each file's top level a scope, in this process's Mocha. */
export function attachToMocha(): void {
  sharedState('mocha', () => {
    const mocha = findMocha()
    activate(settingsFor())
    followLoading(mocha)
    followRunning(mocha)
    Object.defineProperty(mocha.Context.prototype, 'snapshotLLM', { value: snapshotLLM, configurable: true })
    setScopeOutsideTests(() => scopeOfRunAbove() ?? (wholeRun ??= openWholeRun()))
    afterExitListeners((code) => {
      files?.abandon()
      if (wholeRun !== undefined) endUnreported(wholeRun, code === 0 ? 'passed' : 'failed')
    })
    return true
  })
}
