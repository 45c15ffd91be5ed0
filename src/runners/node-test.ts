import { dirname, resolve } from 'node:path'
import { runStartedAt } from '../base/clock.ts'
import { nodeFlag } from '../config/environment.ts'
import { type Settings, settingsFor } from '../config/settings.ts'
import { snapshot, type SnapshotArguments } from '../golden/snapshot.ts'
import { failureText, noteUnfinished } from '../project/last-run/write-note.ts'
import { FileUsage } from '../project/upkeep/file-usage.ts'
import { recoverKilled } from '../recording/call-journal.ts'
import { runInScope, setScopeOutsideTests } from '../scope/current-scope.ts'
import { combineFailures } from '../scope/failures.ts'
import { TOP_LEVEL } from '../scope/scope-name.ts'
import type { Scope } from '../scope/scope.ts'
import { child, testProcess } from './processes/child-setup.ts'
import { releaseChildren, setLauncherCheck } from './processes/test-children.ts'
import { finishScope } from './finish-scope.ts'
import * as internals from './node-internals.ts'
import { type NodeTest, outcomeOf, stopUnsupported } from './node-internals.ts'
import { fileOf, isFiltered, nameOf, scopeForFile, scopeForTest, titleOf } from './node-scopes.ts'
import { isOtherRunner, isWholeRun, scopeOfOtherRunner, watchOtherRunner } from './other-runner.ts'
import { type DeclaredTest, warnOfVanished } from './vanished-tests.ts'
import { endUnreported } from './whole-run.ts'

/** Puts `snapshotLLM` on the prototype of a test's context, which its hooks and subtests share. */
export function addSnapshotHelper(context: object, scopeOf: (context: object) => Scope | undefined): void {
  const prototype = Object.getPrototypeOf(context) as object
  if ('snapshotLLM' in prototype) return
  Object.defineProperty(prototype, 'snapshotLLM', {
    configurable: true,
    // A getter, so that the function still knows its test after `const { snapshotLLM } = t`.
    get(this: object) {
      return (...args: SnapshotArguments): Promise<void> => {
        const scope = scopeOf(this)
        if (scope === undefined) stopUnsupported()
        return snapshot(scope, ...args)
      }
    },
  })
}

function declared(test: NodeTest): DeclaredTest {
  return { name: nameOf(test), title: titleOf(test), hasRun: outcomeOf(test) !== 'skipped' }
}

/** node:test runs tests while their file still loads, so only the way the process ends tells that none is missing. */
export class NodeUsage {
  readonly #files = new Map<string, Map<NodeTest, Scope | undefined>>()
  #ranDry = false
  /** What nothing has caught, if anything. */
  thrown: [unknown] | undefined

  watchProcess(): void {
    // node:test ends its run in the same event. `process.exit` never gets there.
    process.once('beforeExit', () => (this.#ranDry = true))
    process.once('uncaughtExceptionMonitor', (error) => (this.thrown = [error]))
  }

  add(file: string, test: NodeTest, scope: Scope | undefined): void {
    this.#files.set(file, (this.#files.get(file) ?? new Map<NodeTest, Scope | undefined>()).set(test, scope))
  }

  save(topLevels: Map<string, Scope>): void {
    if (!this.#ranDry || this.thrown || isFiltered()) return
    // A file that declares no test at all has no entry yet.
    if (this.#files.size === 0 && process.env.NODE_TEST_CONTEXT !== undefined && child.scope === undefined)
      this.#files.set(resolve(process.argv[1] ?? ''), new Map())
    for (const [file, tests] of this.#files)
      warnOfVanished(settingsFor(dirname(file)), file, [...tests.keys()].map(declared))
    // Without process isolation, Node says nothing of a file that throws once it has declared a test.
    const ownFile = nodeFlag('--test').length > 0 ? undefined : resolve(process.argv[1] ?? '')
    for (const [file, tests] of this.#files) {
      const topLevel = topLevels.get(file)
      if (topLevel === undefined || tests.size === 0 || file !== ownFile) continue
      const usage = new FileUsage(topLevel.settings, file, runStartedAt)
      usage.add(TOP_LEVEL, topLevel)
      for (const [test, scope] of tests) usage.add(nameOf(test), scope)
      usage.save()
    }
  }
}

const scopes = new WeakMap<NodeTest, Scope>()
const contexts = new WeakMap<object, NodeTest>()
/** The scopes that have not ended, with their files. */
const running = new Map<Scope, string>()
const topLevels = new Map<string, Scope>()
const usage = new NodeUsage()
const filesThatFailed = new Set<string>()

function topLevelOf(file: string): Scope {
  let scope = topLevels.get(file)
  if (scope === undefined) topLevels.set(file, (scope = scopeForFile(file)))
  return scope
}

function scopeOf(test: NodeTest, declaredIn = internals.entryFileOf(test)): Scope {
  const file = fileOf(declaredIn)
  // Made even if it gets no call, so that calls which the top level no longer makes are noticed.
  const topLevel = topLevelOf(file)
  if (test.parent === null) return topLevel
  let scope = scopes.get(test)
  if (scope === undefined) {
    scopes.set(test, (scope = scopeForTest(test, file, scopes.get(test.parent) ?? topLevel)))
    running.set(scope, file)
  }
  return scope
}

/** The scope of the test that was handed `context` as its `t`. */
function scopeOfContext(context: object): Scope | undefined {
  const test = contexts.get(context)
  return test && scopeOf(test)
}

function endTest(test: NodeTest): void {
  const scope = scopes.get(test)
  usage.add(fileOf(internals.entryFileOf(test)), test, scope)
  if (scope !== undefined && running.delete(scope)) {
    scope.isTodo = internals.isTodo(test)
    const { failures, warnings } = finishScope(scope, internals.outcomeOf(test), internals.thrownBy(test))
    for (const warning of warnings) internals.addDiagnostic(test, `llmh: ${warning}`)
    if (failures.length > 0) internals.failTest(test, (thrown) => combineFailures(failures, thrown))
    // Node 20 does not count a failed suite towards the exit code of its process.
    if (failures.length > 0 && internals.isSuite(test)) process.exitCode = 1
  }
  if (internals.outcomeOf(test) === 'failed' && !internals.isTodo(test))
    filesThatFailed.add(fileOf(internals.entryFileOf(test)))
}

/** The test file for which this process was started, if that is known before it declares a test. */
function ownTestFile(): string | undefined {
  const isTest =
    process.env.NODE_TEST_CONTEXT !== undefined || /\.(?:test|spec)\.\w+$/.test(process.argv[1] ?? '')
  const isRunner = nodeFlag('--test').length > 0 && process.env.NODE_TEST_CONTEXT === undefined
  return isTest && !isRunner && child.setup === undefined && !isOtherRunner() ? fileOf(undefined) : undefined
}

/** Node prints the place of a module's syntax error, and keeps it out of the error. */
const crashText = (settings: Settings, thrown: unknown): string =>
  failureText(settings, thrown) +
  (thrown instanceof SyntaxError ? "\nThe runner's output has its file and line." : '')

function endProcess(code: number): void {
  for (const [scope, file] of running) {
    filesThatFailed.add(file)
    endUnreported(scope, 'failed')
  }
  // Where files share the process, its exit code says nothing about any one of them.
  const crashed = code !== 0 && topLevels.size === 1
  for (const [file, scope] of topLevels)
    endUnreported(scope, crashed || filesThatFailed.has(file) ? 'failed' : 'passed')
  releaseChildren()
  const file = ownTestFile()
  const hasCrashed = code !== 0 && filesThatFailed.size === 0 && usage.thrown !== undefined
  if (file !== undefined && (hasCrashed || code === 0)) {
    const settings = settingsFor(dirname(file))
    noteUnfinished(settings, file, hasCrashed && crashText(settings, usage.thrown![0]))
  }
  // The runner itself may have killed a file's process, as at a timeout.
  if (nodeFlag('--test').length > 0) recoverKilled(settingsFor())
  // An exit code that no test explains is that of a file which stopped early.
  if (running.size === 0 && (code === 0 || (code === 1 && filesThatFailed.size > 0))) usage.save(topLevels)
}

function scopeOutsideTests(): Scope {
  const root = internals.rootTest()
  if (root === undefined && !child.isOwnRun && child.scope !== undefined) return child.scope()
  if (root === undefined && isOtherRunner()) return scopeOfOtherRunner()
  return topLevelOf(fileOf(root && internals.entryFileOf(root)))
}

/** A tool such as npm or tsx got llmh only to pass it on to the script that it runs. */
function isLauncher(scope: Scope): boolean {
  if (internals.rootTest() !== undefined || process.env.NODE_TEST_CONTEXT !== undefined) return false
  const isTool = process.argv[1]?.includes('node_modules') || !process.execArgv.join().includes('register')
  return isTool && (isWholeRun(scope) || [...topLevels.values()].includes(scope))
}

/** Gives each test, each suite's hooks and each file's top level a scope, and ends it with them. */
export function attachToNodeTest(): void {
  internals.watchTests({
    around: (test, file, run) => runInScope(scopeOf(test, file), run),
    onContext(test, context) {
      contexts.set(context, test)
      addSnapshotHelper(context, scopeOfContext)
    },
    onEnd: endTest,
  })
  setScopeOutsideTests(scopeOutsideTests)
  setLauncherCheck(isLauncher)
  testProcess.runsTests = () =>
    internals.rootTest() !== undefined ||
    (process.env.NODE_TEST_CONTEXT !== undefined && child.setup === undefined)
  usage.watchProcess()
  if (isOtherRunner()) watchOtherRunner()
  const file = ownTestFile()
  if (file !== undefined) noteUnfinished(settingsFor(dirname(file)), file)
  process.on('exit', endProcess)
}
