// All that llmh knows of Vitest beyond its documented API.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { LlmhError } from '../base/errors.ts'

export interface VitestTask {
  name: string
  mode: string
  /** Of a suite or a file. */
  tasks?: VitestTask[]
  /** Of a test: it is expected to fail. */
  fails?: boolean
  result?: { state: string; pending?: boolean; errors?: unknown[] }
}

export interface VitestFile extends VitestTask {
  filepath: string
  projectName?: string
  tasks: VitestTask[]
  /** From Vitest 5. */
  containsOnly?: boolean
}

type Run = () => Promise<void>

interface Hooks {
  aroundAll: ((run: Run) => Promise<void>)[]
  aroundEach: ((run: Run, context: { task: VitestTask }) => Promise<void>)[]
}

export interface VitestModule {
  aroundAll?: (hook: (run: Run) => Promise<void>, timeout: number) => void
  TestRunner?: { getSuiteHooks(suite: never): unknown }
  expect: { extend(matchers: never): void }
}

interface Filters {
  testNamePattern?: unknown
  tagsFilter?: unknown
  testTagsFilter?: unknown
  testLocations?: unknown
  testIds?: unknown
  testNames?: unknown
}

interface Worker {
  current: VitestFile
  config: Filters & { snapshotOptions: { updateSnapshot: string } }
  ctx: { files: (Filters & { filepath: string })[] }
}

export interface Vitest {
  file: VitestFile
  updates: boolean
  isFiltered: boolean
  /** What the name filter has between titles. */
  separator: string
  aroundFile(hook: Hooks['aroundAll'][number]): void
  /** Puts a hook outside all those of a collected suite, and outside its fixtures. */
  around<Kind extends keyof Hooks>(kind: Kind, suite: VitestTask, hook: Hooks[Kind][number]): void
}

function filters(given: Filters = {}): boolean {
  const { testNamePattern, tagsFilter, testTagsFilter, testLocations, testIds, testNames } = given
  return [testNamePattern, tagsFilter, testTagsFilter, testLocations, testIds, testNames].flat().some(Boolean)
}

function hasSkipped({ mode, tasks = [] }: VitestTask): boolean {
  return mode === 'skip' || tasks.some(hasSkipped)
}

/** Vitest 4 has turned `only` into skips of the others before any hook runs, so the source must tell. */
export function hasOnly(file: VitestFile): boolean {
  return (
    file.containsOnly ?? (hasSkipped(file) && /\.only\b|\bonly\s*:/.test(readFileSync(file.filepath, 'utf8')))
  )
}

export function findVitest(sandbox: object, { aroundAll, TestRunner }: VitestModule): Vitest {
  const worker = Reflect.get(sandbox, '__vitest_worker__') as Worker | undefined
  if (worker?.current?.filepath === undefined || aroundAll === undefined || TestRunner === undefined) {
    throw new LlmhError(
      'LLMH_UNSUPPORTED_RUNNER',
      "llmh/vitest needs Vitest 4.1 or later, and belongs in its config: test: { setupFiles: ['llmh/vitest'] }.",
    )
  }
  const { current: file, config, ctx } = worker
  // The worker's script is Vitest's own, and a test file may have no way to the package.
  const manifest = createRequire(process.argv[1] ?? file.filepath)('vitest/package.json') as {
    version: string
  }
  return {
    file,
    updates: config.snapshotOptions.updateSnapshot === 'all',
    isFiltered: filters(config) || filters(ctx.files.find(({ filepath }) => filepath === file.filepath)),
    separator: Number.parseInt(manifest.version) >= 5 ? ' > ' : ' ',
    // No time limit: a scope sets its own for the calls that a test left running.
    aroundFile: (hook) => aroundAll(hook, 0),
    around(kind, suite, hook) {
      const hooks: unknown[] = (TestRunner.getSuiteHooks(suite as never) as Hooks)[kind]
      hooks.unshift(Object.assign(hook, { [Symbol.for('VITEST_AROUND_TIMEOUT')]: 0 }))
    },
  }
}
