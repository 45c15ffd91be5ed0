// Before 4.1 no hook runs around a test, so llmh listens to what Vitest tells its runner class.
import { LlmhError, messageOf } from '../../base/errors.ts'
import { patch } from '../../network/patch.ts'
import { enterScope } from '../../scope/current-scope.ts'
import type { Scope } from '../../scope/scope.ts'
import { type Body, inScope } from '../in-scope.ts'
import { closeFile, type Declared, type TestFile } from '../test-file.ts'
import type { VitestFile, VitestTask } from './internals.ts'
import { beginTask, collect, noteIfUnrun } from './tasks.ts'

interface Runner {
  onTaskUpdate(results: unknown[], events: unknown[]): Promise<void>
}

type Listener = (this: Runner, task: VitestTask, ...rest: unknown[]) => unknown

/** From `vitest`, `vitest/runners` and `vitest/suite`. */
export interface RunnerClass {
  beforeAll: (hook: () => void) => void
  VitestTestRunner: { prototype: object }
  getHooks: (suite: never) => Record<'beforeAll' | 'afterAll', Body[]>
}

/** A `beforeAll` hook may return a function that cleans up. */
function hookInScope(hook: Body, scope: Scope): Body {
  const withCleanUp = (result: unknown): unknown =>
    typeof result === 'function' ? inScope(result as Body, () => scope) : result
  return new Proxy(
    inScope(hook, () => scope),
    { apply: async (target, self, args: unknown[]) => withCleanUp(await target.apply(self, args)) },
  )
}

/** For a task whose result Vitest has already sent. */
async function endLate(runner: Runner, task: VitestTask, end: () => Promise<void>): Promise<void> {
  try {
    await end()
  } catch (error) {
    const { name = 'Error', stack } = error as Partial<Error>
    const errors = [...(task.result?.errors ?? []), { name, message: messageOf(error), stack }]
    task.result = Object.assign(task.result ?? {}, { state: 'fail', errors })
    if (task.mode === 'skip') task.mode = 'run'
    await runner.onTaskUpdate([[task.id, task.result, task.meta]], [])
  }
}

export function followRunnerClass(vitest: RunnerClass, file: TestFile, root: VitestFile): void {
  const { prototype } = vitest.VitestTestRunner
  const running = new Map<VitestTask, () => Promise<void>>()
  let declared: Map<VitestTask, Declared> | undefined

  function begin(task: VitestTask): Scope | undefined {
    const test = declared?.get(task)
    const scope = task === root ? file.topLevel : test && file.begin(test)
    if (scope !== undefined) running.set(task, beginTask(file, scope, task))
    return scope
  }

  async function end(task: VitestTask): Promise<void> {
    const finish = running.get(task)
    running.delete(task)
    await finish?.()
  }

  // Patching again hands each of these to the newest file.
  patch<Listener>(
    prototype,
    'onBeforeRunSuite',
    (original) =>
      async function (suite, ...rest) {
        await original.call(this, suite, ...rest)
        noteIfUnrun(file, root, suite)
        if (suite.mode === 'skip' || suite.mode === 'todo' || suite.result?.state === 'fail') return
        if (suite === root) declared = collect(file, root)
        const scope = begin(suite)
        if (scope === undefined) return
        const hooks = vitest.getHooks(suite as never)
        hooks.beforeAll = hooks.beforeAll.map((hook) => hookInScope(hook, scope))
        hooks.afterAll = hooks.afterAll.map((hook) => inScope(hook, () => scope))
      },
  )
  patch<Listener>(
    prototype,
    'onBeforeTryTask',
    (original) =>
      function (test, ...rest) {
        const scope = begin(test)
        // Vitest calls this from the function that goes on to run the test's hooks, fixtures and body.
        if (scope !== undefined) enterScope(scope)
        // These run last to first, after all else.
        test.onFinished = [() => end(test), ...(test.onFinished ?? [])]
        return original.call(this, test, ...rest)
      },
  )
  patch<Listener>(
    prototype,
    'onAfterRunSuite',
    (original) =>
      async function (suite, ...rest) {
        // Vitest 2 drops a test that skips itself, and runs nothing after it.
        const dropped = (suite.tasks ?? []).filter((task) => running.has(task))
        for (const task of [...dropped, suite]) await endLate(this, task, () => end(task))
        if (dropped.some(({ result }) => result?.state === 'fail') && suite.result)
          suite.result.state = 'fail'
        if (suite === root) closeFile()
        return original.call(this, suite, ...rest)
      },
  )
  vitest.beforeAll(() => {
    if (declared !== undefined) return
    throw new LlmhError(
      'LLMH_UNSUPPORTED_RUNNER',
      'Before Vitest 4.1, llmh needs a custom runner to extend VitestTestRunner and to call its methods. Do that, or upgrade Vitest.',
    )
  })
}
