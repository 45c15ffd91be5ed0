// All that llmh knows of Vitest beyond its documented API.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { LlmhError } from '../../base/errors.ts'

export interface VitestTask {
  id: string
  name: string
  mode: string
  meta: object
  /** Of a suite or a file. */
  tasks?: VitestTask[]
  /** Of a test: it is expected to fail. */
  fails?: boolean
  onFinished?: (() => Promise<void>)[]
  result?: { state: string; pending?: boolean; errors?: unknown[] }
}

export interface VitestFile extends VitestTask {
  filepath: string
  projectName?: string
  tasks: VitestTask[]
  /** From Vitest 5. */
  containsOnly?: boolean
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
}

function filters(given: Filters = {}): boolean {
  const { testNamePattern, tagsFilter, testTagsFilter, testLocations, testIds, testNames } = given
  return [testNamePattern, tagsFilter, testTagsFilter, testLocations, testIds, testNames].flat().some(Boolean)
}

function hasSkipped({ mode, tasks = [] }: VitestTask): boolean {
  return mode === 'skip' || tasks.some(hasSkipped)
}

/** Before 5, Vitest has turned `only` into skips of the others before any hook runs, so the source must tell. */
export function hasOnly(file: VitestFile): boolean {
  return (
    file.containsOnly ?? (hasSkipped(file) && /\.only\b|\bonly\s*:/.test(readFileSync(file.filepath, 'utf8')))
  )
}

/** The worker's script is Vitest's own, and a test file may have no way to the package. */
function majorOf({ filepath }: VitestFile): number {
  const manifest = createRequire(process.argv[1] ?? filepath)('vitest/package.json') as { version: string }
  return Number.parseInt(manifest.version)
}

export function findVitest(sandbox: object, hasAroundHooks: boolean): Vitest {
  const worker = Reflect.get(sandbox, '__vitest_worker__') as Worker | undefined
  if (worker?.current?.filepath === undefined) {
    throw new LlmhError(
      'LLMH_UNSUPPORTED_RUNNER',
      "llmh/vitest needs Vitest 2.1 or later, and belongs in its config: test: { setupFiles: ['llmh/vitest'] }.",
    )
  }
  const { current: file, config, ctx } = worker
  return {
    file,
    updates: config.snapshotOptions.updateSnapshot === 'all',
    isFiltered: filters(config) || filters(ctx.files.find(({ filepath }) => filepath === file.filepath)),
    separator: hasAroundHooks && majorOf(file) >= 5 ? ' > ' : ' ',
  }
}
