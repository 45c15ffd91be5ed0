import { runInScope } from '../scope/current-scope.ts'
import type { Scope } from '../scope/scope.ts'
import type { Outcome } from '../scope/scope-facts.ts'
import { declareTests, type Declared } from './declared-tests.ts'
import { closeFile, openFile } from './open-file.ts'
import { toMatchLLMSnapshot } from './snapshot-matcher.ts'
import type { TestFile } from './test-file.ts'
import { findVitest, hasOnly, type VitestModule, type VitestTask } from './vitest-internals.ts'

type Run = () => Promise<void>

const attached = new WeakSet<object>()
const expectedToFail = new WeakSet<VitestTask>()

function outcomeOfTest({ result, fails = false }: VitestTask): Outcome {
  if (result?.pending || result?.state === 'skip') return 'skipped'
  return (result?.state === 'fail') === fails ? 'passed' : 'failed'
}

function hasFailed({ result, tasks = [] }: VitestTask): boolean {
  return result?.state === 'fail' || tasks.some(hasFailed)
}

/** Runs a test or a suite in its scope. */
async function runAndEnd(file: TestFile, scope: Scope, task: VitestTask, run: Run): Promise<void> {
  const earlier = task.result?.errors?.length ?? 0
  await runInScope(scope, run)
  const { result = { state: 'run' }, tasks } = task
  const outcome = tasks === undefined ? outcomeOfTest(task) : hasFailed(task) ? 'failed' : 'passed'
  const errors = await file.end(scope, outcome, result.errors?.slice(earlier))
  if (errors === undefined) return
  const [own, ...others] = errors
  result.errors = [...(result.errors?.slice(0, earlier) ?? []), ...others]
  // Skipping on an error, or expecting one, are two more ways to swallow a miss.
  result.pending = false
  if (task.fails) expectedToFail.add(task)
  task.fails &&= false
  throw own
}

/** Gives each test, each suite's hooks and the top level of the file that is about to load a scope. */
export function attachToVitest(sandbox: typeof globalThis, module: VitestModule): void {
  const vitest = findVitest(sandbox, module)
  const { file: root, separator, updates, isFiltered } = vitest
  if (attached.has(root)) return
  attached.add(root)
  const file = openFile(sandbox, {
    path: root.filepath,
    project: root.projectName,
    command: 'npx vitest run',
    separator,
    updates,
    isFiltered,
  })
  module.expect.extend({ toMatchLLMSnapshot } as never)
  vitest.aroundFile(async (runFile) => {
    const declared = declareTests<VitestTask>(root.tasks, ({ tasks }) => tasks)
    const around = (task: VitestTask, run: Run): Promise<void> =>
      runAndEnd(file, file.begin(declared.get(task) as Declared), task, run)
    file.collected(declared.values(), hasOnly(root))
    for (const suite of declared.keys())
      if (suite.tasks !== undefined) vitest.around('aroundAll', suite, (run) => around(suite, run))
    vitest.around('aroundEach', root, (run, { task }) => {
      if (expectedToFail.has(task)) task.fails = true
      return around(task, run)
    })
    await runAndEnd(file, file.topLevel, root, runFile).finally(closeFile)
  })
}
