import { nodeFlag } from '../../config/environment.ts'
import type { Scope } from '../../scope/scope.ts'
import { launcher } from '../commands.ts'
import { type Body, inScope } from '../in-scope.ts'
import { configFlags } from '../runner-flags.ts'
import { toMatchLLMSnapshot } from '../snapshot-matcher.ts'
import { closeFile, type Declared, declareTests, openFile, type TestFile } from '../test-file.ts'
import { findJest, type Jest, type JestSuite, type JestTest, placeError } from './internals.ts'

type Task = JestTest | JestSuite

const attached = new WeakSet<object>()

function follow(jest: Jest, file: TestFile): void {
  const { rootDescribeBlock: root } = jest.state
  const scopes = new Map<Task | undefined, Scope>()
  /** Tests by their last attempt, and suites by their own hooks. */
  const failed = new Set<Task>()
  /** Jest runs each-hooks only for tests that are not concurrent, and so for one at a time. */
  let sequential: JestTest | undefined
  const bodies = new Map<JestTest, Body>()
  let declared = new Map<Task, Declared>()

  const scopeOf = (task: Task | undefined): Scope => scopes.get(task) ?? file.topLevel
  const hasFailed = (task: Task): boolean =>
    failed.has(task) || ('children' in task && task.children.some(hasFailed))
  const hasRun = (task: Task): boolean => ('children' in task ? task.children.some(hasRun) : scopes.has(task))

  function wrap(task: Task): void {
    if ('children' in task) {
      for (const hook of task.hooks)
        hook.fn = inScope(hook.fn, () => scopeOf(hook.type.endsWith('Each') ? sequential : task))
    } else if (task.fn) {
      // Jest 29 runs the body of a concurrent test before it says that the test has started.
      task.fn = inScope(task.fn, () => (scopes.has(task) ? scopeOf(task) : begin(task)))
      bodies.set(task, task.fn)
    }
  }

  function begin(task: Task): Scope {
    failed.delete(task)
    const test = declared.get(task)
    if (test !== undefined && scopes.get(task)?.ended !== false) scopes.set(task, file.begin(test))
    return scopeOf(task)
  }

  async function endTest(test: JestTest): Promise<void> {
    const outcome = test.errors.length > 0 ? 'failed' : 'passed'
    const errors = await file.end(scopeOf(test), outcome, test.errors)
    if (errors !== undefined) placeError((test.errors = errors), test)
    if (test.errors.length > 0) failed.add(test)
    // Jest 29 would retry a concurrent test with its first result, and so pass one that swallowed a miss.
    test.fn = bodies.get(test) ?? test.fn
  }

  async function endSuite(suite: JestSuite, hasErrors = false): Promise<void> {
    // Jest leaves out the hooks of a suite in which no test runs.
    const outcome = hasErrors || hasFailed(suite) ? 'failed' : hasRun(suite) ? 'passed' : 'skipped'
    const errors = await file.end(scopeOf(suite), outcome)
    if (errors === undefined) return
    failed.add(suite)
    placeError(errors)
    jest.state.unhandledErrors.push(...errors)
  }

  // Not `async`: Jest also sends events while the file loads, and cannot wait for those.
  jest.listen((event) => {
    switch (event.name) {
      case 'run_start':
        declared = declareTests<Task>(file.settings, root.children, (task) => ({
          title: task.name,
          children: 'children' in task ? task.children : undefined,
        }))
        file.collected(declared.values(), jest.state.hasFocusedTests)
        return [root, ...declared.keys()].forEach(wrap)
      case 'run_describe_start':
        return void begin(event.describeBlock)
      case 'test_started':
        if (!event.test.concurrent) sequential = event.test
        return void begin(event.test)
      case 'hook_failure':
        if (event.describeBlock !== undefined) failed.add(event.describeBlock)
        return undefined
      case 'test_done':
        return endTest(event.test)
      case 'run_describe_finish':
        return event.describeBlock === root ? undefined : endSuite(event.describeBlock)
      case 'run_finish':
        return endSuite(root, jest.state.unhandledErrors.length > 0).finally(closeFile)
    }
  })
}

/** Gives each test, each suite's hooks and the top level of the file in `sandbox` a scope. */
export function attachToJest(sandbox: typeof globalThis): void {
  if (attached.has(sandbox)) return
  const jest = findJest(sandbox)
  attached.add(sandbox)
  const flag = '--experimental-vm-modules'
  const variables = nodeFlag(flag).length > 0 ? { NODE_OPTIONS: flag } : undefined
  const file = openFile(sandbox, {
    path: jest.path,
    command: (root) => ({
      variables,
      words: [...launcher('jest'), ...configFlags(root, 'jest'), '--runTestsByPath'],
    }),
    filterFlag: '-t',
    separator: ' ',
    updates: jest.updates,
    isFiltered: Boolean(jest.state.testNamePattern),
  })
  jest.addMatchers({ toMatchLLMSnapshot })
  follow(jest, file)
}
