import type { Outcome, Scope } from '../../scope/scope.ts'
import { type Declared, declareTests, type TestFile } from '../test-file.ts'
import { hasOnly, type VitestFile, type VitestTask } from './internals.ts'

const expectedToFail = new WeakSet<VitestTask>()

function outcomeOfTest({ result, fails = false }: VitestTask): Outcome {
  if (result?.pending || result?.state === 'skip') return 'skipped'
  return (result?.state === 'fail') === fails ? 'passed' : 'failed'
}

function hasFailed({ result, tasks = [] }: VitestTask): boolean {
  return result?.state === 'fail' || tasks.some(hasFailed)
}

/** Names the tests of a file that has loaded. */
export function collect(file: TestFile, root: VitestFile): Map<VitestTask, Declared> {
  const declared = declareTests(file.settings, root.tasks, ({ name, tasks }) => ({
    title: name,
    children: tasks,
  }))
  file.collected(declared.values(), hasOnly(root))
  return declared
}

/** Call it as a suite or an attempt at a test begins. It gives the function that ends it, which throws llmh's failure. */
export function beginTask(file: TestFile, scope: Scope, task: VitestTask): () => Promise<void> {
  const earlier = task.result?.errors?.length ?? 0
  if (expectedToFail.has(task)) task.fails = true
  return async () => {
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
}

/** As Vitest comes to a suite or a file. */
export function noteIfUnrun(file: TestFile, root: VitestFile, suite: VitestTask): void {
  if (suite !== root) return
  if (root.result?.state === 'fail') return file.endUnrun(root.result.errors?.[0])
  if (root.mode === 'skip' || root.mode === 'todo') file.endUnrun()
  if (root.mode !== 'skip') return
  collect(file, root)
  file.skipAll()
}
