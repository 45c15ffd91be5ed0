import { resolve } from 'node:path'
import { displayPath } from '../../base/files/paths.ts'
import type { Command } from '../../base/terminal/command.ts'
import { supplyPlaceholders } from '../../network/placeholders/placeholders.ts'
import type { Scope } from '../../scope/scope.ts'
import { type Flag, launcher, loaderFlags, withoutRepeats } from '../commands.ts'
import { type Declared, declareTests, TestFile } from '../test-file.ts'
import type { MochaOptions, MochaRunnable, MochaSuite } from './internals.ts'

const DEFAULT_TIMEOUT_MS = 2000

/** The command that runs a file as this run does, up to the file's path. */
function mochaCommand(options: MochaOptions): Command {
  const { config, require = [], file = [], ui = 'bdd', timeout, isWorker } = options
  const flag = (...words: Flag): Flag => words
  // Mocha finds its usual configs by itself.
  const isOwnConfig = typeof config === 'string' && !/(?:^|[\\/])\.mocharc\.\w+$/.test(config)
  const flags = [
    // Mocha hands a flag on to Node with its value only if they are one word.
    ...loaderFlags().map((each) => (['-r', '--require'].includes(each[0]) ? each : flag(each.join('=')))),
    ...(isOwnConfig ? [flag('--config', displayPath(config))] : []),
    ...require.map((module) => flag('--require', module)),
    ...file.map((path) => flag('--file', path)),
    // In parallel, a file that the config's `spec` names too would run twice, and be paid for twice.
    ...(isWorker ? [flag('--no-parallel')] : []),
    ...(ui === 'bdd' ? [] : [flag('--ui', ui)]),
    ...(Number(timeout ?? DEFAULT_TIMEOUT_MS) === DEFAULT_TIMEOUT_MS
      ? []
      : [flag('--timeout', String(timeout))]),
  ]
  return { words: [...launcher('mocha'), ...withoutRepeats(flags).flat()] }
}

export type Task = MochaRunnable | MochaSuite

const childrenOf = ({ tests, suites }: MochaSuite): Task[] => [...tests, ...suites]

/** The test files of one run. Mocha loads them all into one root suite, and runs that. */
export class MochaFiles {
  readonly root: MochaSuite
  readonly byPath: Map<string, TestFile> = new Map()
  readonly #options: MochaOptions
  /** Mocha does not note which file gave the root suite a hook. A plugin's hook has none. */
  readonly #rootHooks = new Map<MochaRunnable, TestFile | undefined>()
  #hasOnly = false
  #declared: Map<Task, { file: TestFile; test: Declared }> | undefined

  constructor(root: MochaSuite, options: MochaOptions) {
    this.root = root
    this.#options = options
    this.claimRootHooks(undefined)
  }

  open(given: string): TestFile {
    const path = resolve(given)
    let file = this.byPath.get(path)
    if (file === undefined) {
      const { grep, dryRun } = this.#options
      const command = mochaCommand(this.#options)
      const isFiltered = Boolean(grep || dryRun) || this.#hasOnly
      file = new TestFile({
        path,
        command: () => command,
        filterFlag: '-g',
        separator: ' ',
        updates: false,
        isFiltered,
      })
      this.byPath.set(path, file)
      supplyPlaceholders(file.settings)
    }
    return file
  }

  /** Gives `file` the root's `before` and `after` hooks that are new. */
  claimRootHooks(file: TestFile | undefined): void {
    for (const hook of ['beforeAll', 'afterAll'].flatMap((kind) => this.root.getHooks(kind)))
      if (!this.#rootHooks.has(hook)) this.#rootHooks.set(hook, file)
  }

  /** After each file has loaded, since a call that its top level has not awaited is about to be decided. */
  noteOnly(): void {
    if (this.#hasOnly || !this.root.hasOnly()) return
    this.#hasOnly = true
    for (const { topLevel } of this.byPath.values()) topLevel.learn({ isFiltered: true })
  }

  scopeOfRootHook(hook: MochaRunnable): Scope | undefined {
    return this.#rootHooks.get(hook)?.topLevel
  }

  /** Names the tests, before an `only` has removed any. One `only` filters every file. */
  collect(hasOnly: boolean): void {
    if (this.#declared !== undefined) return
    this.#declared = new Map()
    const tasks = new Map<TestFile, Task[]>()
    for (const task of childrenOf(this.root)) {
      const file = task.file === undefined ? undefined : this.open(task.file)
      if (file !== undefined && !tasks.get(file)?.push(task)) tasks.set(file, [task])
    }
    for (const file of this.byPath.values()) {
      const declared = declareTests(file.settings, tasks.get(file) ?? [], (task) => ({
        title: task.title,
        children: 'suites' in task ? childrenOf(task) : undefined,
      }))
      file.collected(declared.values(), hasOnly)
      for (const [task, test] of declared) this.#declared.set(task, { file, test })
    }
  }

  /** Nothing for a task that no file declared, such as one that was added while the tests ran. */
  begin(task: Task): { file: TestFile; scope: Scope } | undefined {
    const found = this.#declared?.get(('suites' in task ? undefined : task.retriedTest?.()) ?? task)
    return found && { file: found.file, scope: found.file.begin(found.test) }
  }

  abandon(): void {
    for (const file of this.byPath.values()) file.abandon()
  }
}
