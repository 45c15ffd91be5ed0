import { dirname } from 'node:path'
import { now } from '../base/clock.ts'
import { messageOf } from '../base/errors.ts'
import { REAL_GLOBAL } from '../base/shared-state.ts'
import { type Command, inMode } from '../base/terminal/command.ts'
import { printable } from '../base/terminal/printable.ts'
import { useVariablesOf } from '../base/variables.ts'
import type { Mode } from '../config/config.ts'
import { resolveSettings, type Settings, settingsFor } from '../config/settings.ts'
import { failureText, noteUnfinished } from '../project/last-run/write-note.ts'
import { FileUsage } from '../project/upkeep/file-usage.ts'
import { openScope } from '../recording/open-scope.ts'
import { useRealm } from '../recording/recorded-clock.ts'
import { setScopeOutsideTests } from '../scope/current-scope.ts'
import { combineFailures, isRefusalEcho, sendLateFailuresTo, warn } from '../scope/failures.ts'
import {
  fileFolder,
  fileOfFolder,
  type NamePart,
  SUITE_HOOKS,
  testName,
  TOP_LEVEL,
} from '../scope/scope-name.ts'
import type { Outcome, Scope } from '../scope/scope.ts'
import { activate } from './activate.ts'
import { testProcess } from './processes/child-setup.ts'
import { releaseChildren } from './processes/test-children.ts'
import { fileArgument, namePattern, type Title } from './commands.ts'
import { finishScope } from './finish-scope.ts'
import { steadyTitle } from './steady-title.ts'
import { warnOfVanished } from './vanished-tests.ts'

export interface RunnerFacts {
  path: string
  /** The name of the project that runs the file, where the runner tells it. */
  project?: string
  /** The command that runs a file, up to its path. */
  command: (root: string) => Command
  /** The flag that filters tests by name. */
  filterFlag: string
  /** What the name filter has between a suite's title and a test's. */
  separator: string
  /** The runner was given its flag for updating snapshots. */
  updates: boolean
  /** As far as is known before the file loads. */
  isFiltered: boolean
}

const titleOf = ({ titles }: Declared): string => titles.map(({ steady }) => steady).join(' > ')

/** The scopes of one test file under Jest, Vitest or Mocha. */
export class TestFile {
  readonly settings: Settings
  readonly topLevel: Scope
  readonly #facts: RunnerFacts
  readonly #folder: string
  readonly #scopes: Scope[] = []
  readonly #suites = new Map<string | undefined, Scope>()
  readonly #skipped = new Set<Scope>()
  readonly #lateFailures: unknown[] = []
  readonly #startedAt = now()
  #declared: Declared[] = []
  #runner: Command | undefined
  #isUnrun = false

  constructor(facts: RunnerFacts) {
    const { root, config } = settingsFor(dirname(facts.path))
    this.settings = resolveSettings(root, config, facts.updates)
    testProcess.runsTests = () => true
    this.#facts = facts
    this.#folder = fileFolder(root, facts.path)
    noteUnfinished(this.settings, facts.path)
    this.topLevel = this.begin({ name: TOP_LEVEL, titles: [], isSuite: true })
  }

  /** For a file of which the runner will run nothing, since it is skipped or has thrown `error` as it loaded. */
  endUnrun(error?: unknown): void {
    this.#isUnrun = true
    // Vitest keeps an error as a plain object.
    const why = error !== undefined && failureText(this.settings, (error as Partial<Error>).message ?? error)
    noteUnfinished(this.settings, this.#facts.path, why)
  }

  /** Once the file has loaded. An `only` in it filters the run too. */
  collected(declared: Iterable<Declared>, hasOnly: boolean): void {
    this.#declared = [...declared]
    if (hasOnly) this.topLevel.learn({ isFiltered: true })
  }

  /** A new scope for one attempt at a test, or for a suite's hooks. */
  begin(test: Declared): Scope {
    const { name, isSuite } = test
    const title = titleOf(test) + (isSuite ? ' (before and after hooks)' : '')
    const scope = openScope({
      settings: this.settings,
      parent: this.#suites.get(test.parent) ?? this.topLevel,
      name: `${this.#folder}/${name}`,
      title: name === TOP_LEVEL ? `${fileOfFolder(this.#folder)} (top level)` : title,
      command: (mode) => this.#command(test, mode),
      isShared: isSuite,
      coverage: { isFiltered: (name === TOP_LEVEL ? this.#facts : this.topLevel.coverage).isFiltered },
      isTaken: (other) =>
        other === this.topLevel.name ||
        this.#declared.some((each) => other === `${this.#folder}/${each.name}`),
    })
    this.#scopes.push(scope)
    if (isSuite) this.#suites.set(name, scope)
    return scope
  }

  /**
   * Ends a scope, given the errors that the runner has for it. Gives the errors that it should have,
   * or `undefined` where llmh has nothing to add.
   */
  async end(scope: Scope, outcome: Outcome, errors: unknown[] = []): Promise<unknown[] | undefined> {
    // A worker may be stopped as soon as the file ends, with a late call still being recorded.
    const isLast = scope === this.topLevel
    await Promise.all((isLast ? this.#scopes : [scope]).map((each) => each.settle()))
    // Jest keeps an error together with the place of its test.
    const bare = (error: unknown): unknown => (Array.isArray(error) ? error[0] : error)
    const failures = this.#finish(scope, outcome, bare(errors[0]))
    if (outcome === 'skipped') this.#skipped.add(scope)
    if (isLast) {
      releaseChildren()
      failures.push(...this.#lateFailures)
      if (!scope.coverage.isFiltered) this.#noteUsage()
    }
    if (failures.length === 0) return undefined
    const said = new Set(failures.map(messageOf))
    const others = errors.filter((error) => !said.has(messageOf(bare(error))) && !isRefusalEcho(bare(error)))
    return [combineFailures(failures, undefined), ...others]
  }

  /** For a file whose every test is skipped, and of which the runner then runs no hook. */
  skipAll(): void {
    const tests = this.#declared.map((test) => ({
      name: test.name,
      title: titleOf(test),
      hasRun: test.isSuite,
    }))
    if (!this.topLevel.coverage.isFiltered) warnOfVanished(this.settings, this.#facts.path, tests)
  }

  /** Fails the file, for an error whose test has ended. */
  failLate(error: unknown): void {
    this.#lateFailures.push(error)
  }

  /** For a file that did not load or did not end: what it has recorded is left pending. */
  abandon(): void {
    const isCutShort = !this.topLevel.ended && !this.#isUnrun
    for (const scope of this.#scopes) {
      const failures = this.#finish(scope, 'failed')
      if (failures.length > 0)
        warn(`In ${printable(scope.title)}: ${messageOf(combineFailures(failures, undefined))}`)
    }
    if (isCutShort) noteUnfinished(this.settings, this.#facts.path)
  }

  #noteUsage(): void {
    const lastAttempts = new Map(this.#scopes.map((scope) => [scope.name, scope]))
    const usage = new FileUsage(this.settings, this.#facts.path, this.#startedAt)
    for (const name of [TOP_LEVEL, ...this.#declared.map((test) => test.name)])
      usage.add(name, lastAttempts.get(`${this.#folder}/${name}`))
    usage.save(this.#facts.project)
    const tests = this.#declared.map((test) => {
      const { name, isSuite } = test
      const scope = lastAttempts.get(`${this.#folder}/${name}`)
      const hasRun = isSuite || (scope !== undefined && !this.#skipped.has(scope))
      return { name, title: titleOf(test), hasRun }
    })
    warnOfVanished(this.settings, this.#facts.path, tests)
  }

  #finish(scope: Scope, outcome: Outcome, thrown?: unknown): unknown[] {
    const { failures, warnings } = finishScope(scope, outcome, thrown)
    for (const warning of warnings) warn(`In ${printable(scope.title)}: ${warning}`)
    return failures
  }

  #command({ titles, isSuite }: Declared, mode: Mode): Command {
    const { command, path, filterFlag, separator } = this.#facts
    const pattern = namePattern(titles, separator)
    // Jest's filter ignores letter case.
    const chosen = new RegExp(pattern, 'i')
    const namesakes = this.#declared.filter(
      (each) => !each.isSuite && chosen.test(each.titles.map(({ given }) => given).join(separator)),
    )
    // Where other tests run too, hybrid pays only for what is missing.
    const isAlone = !isSuite && namesakes.length === 1
    const filter = isSuite ? [] : [filterFlag, pattern]
    return inMode(mode === 'record' && !isAlone ? 'hybrid' : mode, {
      ...(this.#runner ??= command(this.settings.root)),
      files: [fileArgument(path)],
      after: filter,
    })
  }
}

/** A test or a suite, in a runner that collects them all before it runs any. */
export interface Declared {
  /** Of its files, within the test file's folder. */
  name: string
  /** The suites from the outside in, then its own. */
  titles: Title[]
  isSuite: boolean
  /** The name of the suite around it. */
  parent?: string
}

/** How to read a runner's tree of tests. Only a suite has children. */
export type ReadTask<Task> = (task: Task) => { title: string; children?: Task[] | undefined }

/** Names each task of a tree. Equal titles are numbered in the order in which they were declared. */
export function declareTests<Task>(
  settings: Settings,
  top: Task[],
  read: ReadTask<Task>,
): Map<Task, Declared> {
  const found = new Map<Task, Declared>()
  function declare(tasks: Task[], above: NamePart[], suite?: Declared): void {
    const counts = new Map<string, number>()
    for (const task of tasks) {
      const { title: given, children } = read(task)
      const steady = steadyTitle(settings, given)
      const repeat = (counts.get(steady) ?? 0) + 1
      counts.set(steady, repeat)
      const steps = [...above, { title: steady, repeat }]
      const isSuite = children !== undefined
      const name = testName(steps) + (isSuite ? SUITE_HOOKS : '')
      const titles = [...(suite?.titles ?? []), { given, steady }]
      const declared = { name, titles, isSuite, parent: suite?.name }
      found.set(task, declared)
      if (isSuite) declare(children, steps, declared)
    }
  }
  declare(top, [])
  return found
}

/** A worker runs one file after another, and tells nobody of one that fails to load. */
let open: TestFile | undefined
let watchesExit = false

/** Makes llmh active for the test file that is about to load, whose global object is `sandbox`. */
export function openFile(sandbox: typeof globalThis, facts: RunnerFacts): TestFile {
  closeFile()
  testProcess.mayHaveBareRunner = !testProcess.hasRegistered
  // A function, since Jest empties the objects that it finds on a sandbox when the file ends.
  if (sandbox !== globalThis) Reflect.set(sandbox, REAL_GLOBAL, () => globalThis)
  useVariablesOf(sandbox.process)
  useRealm(sandbox)
  const file = (open = new TestFile(facts))
  activate(file.settings)
  setScopeOutsideTests(() => open?.topLevel)
  sendLateFailuresTo((error) => file.failLate(error))
  if (!watchesExit) process.on('exit', closeFile)
  watchesExit = true
  return file
}

/** Leaves the process to the runner again. Jest's own code and `globalTeardown` may share it. */
export function closeFile(): void {
  open?.abandon()
  open = undefined
  sendLateFailuresTo(undefined)
  releaseChildren()
  useVariablesOf(process)
}
