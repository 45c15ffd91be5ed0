// From Vitest 4.1, a hook can run around a test or a suite.
import { patch } from '../../network/patch.ts'
import { runInScope } from '../../scope/current-scope.ts'
import type { Scope } from '../../scope/scope.ts'
import { launcher } from '../commands.ts'
import { configFlags } from '../runner-flags.ts'
import { toMatchLLMSnapshot } from '../snapshot-matcher.ts'
import { closeFile, type Declared, openFile, type TestFile } from '../test-file.ts'
import { findVitest, type VitestFile, type VitestTask } from './internals.ts'
import { followRunnerClass, type RunnerClass } from './runner-class.ts'
import { beginTask, collect, noteIfUnrun } from './tasks.ts'

type Run = () => Promise<void>

interface Hooks {
  aroundAll: ((run: Run) => Promise<void>)[]
  aroundEach: ((run: Run, context: { task: VitestTask }) => Promise<void>)[]
}

interface AroundHooks {
  aroundAll: (hook: (run: Run) => Promise<void>, timeout: number) => void
  TestRunner: { prototype: object; getSuiteHooks(suite: never): unknown }
}

function followByHooks({ aroundAll, TestRunner }: AroundHooks, file: TestFile, root: VitestFile): void {
  /** Puts a hook outside all those of a collected suite, and outside its fixtures. */
  function around<Kind extends keyof Hooks>(kind: Kind, suite: VitestTask, hook: Hooks[Kind][number]): void {
    const hooks: unknown[] = (TestRunner.getSuiteHooks(suite as never) as Hooks)[kind]
    hooks.unshift(Object.assign(hook, { [Symbol.for('VITEST_AROUND_TIMEOUT')]: 0 }))
  }
  async function runAndEnd(scope: Scope, task: VitestTask, run: Run): Promise<void> {
    const end = beginTask(file, scope, task)
    await runInScope(scope, run)
    await end()
  }
  patch<(this: object, suite: VitestTask) => unknown>(
    TestRunner.prototype,
    'onBeforeRunSuite',
    (original) =>
      function (suite) {
        noteIfUnrun(file, root, suite)
        return original.call(this, suite)
      },
  )
  // No time limit: a scope sets its own for the calls that a test left running.
  aroundAll(async (runFile) => {
    const declared = collect(file, root)
    const runTask = (task: VitestTask, run: Run): Promise<void> =>
      runAndEnd(file.begin(declared.get(task) as Declared), task, run)
    for (const suite of declared.keys())
      if (suite.tasks !== undefined) around('aroundAll', suite, (run) => runTask(suite, run))
    around('aroundEach', root, (run, { task }) => runTask(task, run))
    await runAndEnd(file.topLevel, root, runFile).finally(closeFile)
  }, 0)
}

type VitestModule = (AroundHooks | RunnerClass) & { expect: { extend(matchers: never): void } }

const attached = new WeakSet<object>()

/** Gives each test, each suite's hooks and the top level of the file that is about to load a scope. */
export function attachToVitest(sandbox: typeof globalThis, module: VitestModule): void {
  const hasHooks = 'aroundAll' in module
  const { file: root, ...facts } = findVitest(sandbox, hasHooks)
  if (attached.has(root)) return
  attached.add(root)
  const file = openFile(sandbox, {
    ...facts,
    path: root.filepath,
    project: root.projectName,
    command: (folder) => ({ words: [...launcher('vitest'), 'run', ...configFlags(folder, 'vitest')] }),
    filterFlag: '-t',
  })
  module.expect.extend({ toMatchLLMSnapshot } as never)
  if (hasHooks) followByHooks(module, file, root)
  else followRunnerClass(module, file, root)
}
