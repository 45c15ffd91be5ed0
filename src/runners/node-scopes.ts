import { dirname, join, resolve } from 'node:path'
import { nodeFlag } from '../config/environment.ts'
import { settingsFor } from '../config/settings.ts'
import { openScope } from '../recording/open-scope.ts'
import {
  fileFolder,
  fileOfFolder,
  type NamePart,
  SUITE_HOOKS,
  testName,
  TOP_LEVEL,
} from '../scope/scope-name.ts'
import type { Scope } from '../scope/scope.ts'
import { nodeCommand, type Title } from './commands.ts'
import {
  entryFileOf,
  isFilteringByOnly,
  isSuite,
  type NodeTest,
  rootTest,
  runAfter,
} from './node-internals.ts'
import { steadyTitle } from './steady-title.ts'
import { commandOfWebServer, isWebServer } from './whole-run.ts'

const FILTERS = ['name-pattern', 'skip-pattern', 'only', 'rerun-failures'].map((name) => `--test-${name}`)

const steadyTitles = new WeakMap<NodeTest, string>()
const names = new WeakMap<NodeTest, string>()
const repeats = new WeakMap<NodeTest, number>()
const numbering = new WeakMap<NodeTest, { done: number; counts: Map<string, number> }>()

/** The file that node:test names, or else the script of this process. */
export function fileOf(known: string | undefined): string {
  return resolve(known ?? process.argv[1] ?? join(process.cwd(), '_eval'))
}

function ownTitle(test: NodeTest): Title {
  const steady =
    steadyTitles.get(test) ?? steadyTitle(settingsFor(dirname(fileOf(entryFileOf(test)))), test.name)
  steadyTitles.set(test, steady)
  return { given: test.name, steady }
}

export function isFiltered(): boolean {
  const values = [...FILTERS, '--experimental-test-tag-filter'].flatMap((flag) =>
    // Node 26 hands its children every flag, with an empty value where it was not given.
    nodeFlag(flag).filter((value) => value !== '' || flag === '--test-only'),
  )
  return values.length > 0 || isFilteringByOnly()
}

/** Equal titles are numbered in the order in which they were declared, whichever of them run. */
function stepOf(test: NodeTest): NamePart {
  const parent = test.parent ?? test
  const state = numbering.get(parent) ?? { done: 0, counts: new Map<string, number>() }
  numbering.set(parent, state)
  const keyOf = (each: NodeTest): string => `${entryFileOf(each)}\0${ownTitle(each).steady}`
  for (const sibling of parent.subtests.slice(state.done)) {
    const count = (state.counts.get(keyOf(sibling)) ?? 0) + 1
    state.counts.set(keyOf(sibling), count)
    repeats.set(sibling, count)
    state.done++
  }
  // A suite's body runs before the suite is listed in its parent.
  return {
    title: ownTitle(test).steady,
    repeat: repeats.get(test) ?? (state.counts.get(keyOf(test)) ?? 0) + 1,
  }
}

function lineageOf(test: NodeTest): NodeTest[] {
  return test.parent === null ? [] : [...lineageOf(test.parent), test]
}

export function titleOf(test: NodeTest): string {
  return lineageOf(test)
    .map((each) => ownTitle(each).steady)
    .join(' > ')
}

export function nameOf(test: NodeTest): string {
  const name = names.get(test) ?? testName(lineageOf(test).map(stepOf)) + (isSuite(test) ? SUITE_HOOKS : '')
  names.set(test, name)
  return name
}

/** Whether a declared test has that name, or is yet to run and may make a subtest that has it. */
function claims(parent: NodeTest, name: string, asking: NodeTest[]): boolean {
  return parent.subtests.some((test) => {
    const own = nameOf(test)
    const mayHaveIt = !isSuite(test) && !asking.includes(test) && name.startsWith(`${own}--`)
    return own === name || mayHaveIt || claims(test, name, asking)
  })
}

/** The scope of a test, or of a suite's `before` and `after` hooks. */
export function scopeForTest(test: NodeTest, file: string, parent: Scope): Scope {
  const settings = settingsFor(dirname(file))
  const folder = fileFolder(settings.root, file)
  const lineage = lineageOf(test)
  const isShared = isSuite(test)
  const scope: Scope = openScope({
    settings,
    parent,
    name: `${folder}/${nameOf(test)}`,
    title: titleOf(test) + (isShared ? ' (before and after hooks)' : ''),
    command: (mode) =>
      nodeCommand(
        file,
        lineage.map((each) => ({ title: ownTitle(each), isSuite: isSuite(each) })),
        mode,
      ),
    isShared,
    coverage: { isFiltered: isFiltered() },
    isTaken(name) {
      const own = name.slice(folder.length + 1)
      return own === TOP_LEVEL || claims(rootTest() ?? test, own, lineage)
    },
    // A suite's body runs while the suite is still being built, but its hooks are in place by then.
    onBusy: () => runAfter(test, () => scope.settle()),
  })
  return scope
}

/** The scope of a file's own statements and top-level hooks. */
export function scopeForFile(file: string): Scope {
  const settings = settingsFor(dirname(file))
  const folder = fileFolder(settings.root, file)
  return openScope({
    settings,
    name: `${folder}/${TOP_LEVEL}`,
    title: `${fileOfFolder(folder)} (top level)`,
    command(mode) {
      const isScript = rootTest() === undefined && process.env.NODE_TEST_CONTEXT === undefined
      return isScript && isWebServer() ? commandOfWebServer() : nodeCommand(file, [], mode, isScript)
    },
    isShared: true,
    coverage: { isFiltered: isFiltered() },
    // No test's cassette was the top level's, but that of a file which has moved may be.
    isTaken: () => true,
  })
}
