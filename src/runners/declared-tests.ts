import { SUITE_HOOKS, testName, type Step } from '../scope/scope-name.ts'

/** A test or a suite, in a runner that collects them all before it runs any. */
export interface Declared {
  /** Of its files, within the test file's folder. */
  name: string
  /** The suites from the outside in, then its own. */
  titles: string[]
  isSuite: boolean
  /** The name of the suite around it. */
  parent?: string
}

/** Names each task of a tree. Equal titles are numbered in the order in which they were declared. */
export function declareTests<Task extends { name: string }>(
  tasks: Task[],
  childrenOf: (task: Task) => Task[] | undefined,
  above: Step[] = [],
  found = new Map<Task, Declared>(),
): Map<Task, Declared> {
  const parent = above.length > 0 ? testName(above) + SUITE_HOOKS : undefined
  const counts = new Map<string, number>()
  for (const task of tasks) {
    const repeat = (counts.get(task.name) ?? 0) + 1
    counts.set(task.name, repeat)
    const steps = [...above, { title: task.name, repeat }]
    const children = childrenOf(task)
    const isSuite = children !== undefined
    const name = testName(steps) + (isSuite ? SUITE_HOOKS : '')
    found.set(task, { name, titles: steps.map(({ title }) => title), isSuite, parent })
    if (isSuite) declareTests(children, childrenOf, steps, found)
  }
  return found
}
