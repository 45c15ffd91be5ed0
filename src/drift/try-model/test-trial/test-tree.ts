import type { EndEntry } from './journal.ts'
import type { Attempt, Run } from './read-run.ts'

/** A test, or what stands around tests: a suite's hooks, a file's top level, or a test that only has subtests. */
export interface TestNode {
  about: EndEntry
  parent?: TestNode
  children: TestNode[]
  /** Its last attempt in the replay. */
  recorded?: Attempt
}

/** Everything that ended in any of the runs, in the order of the replay. */
export function nodesOf(replay: Run, runs: readonly Run[]): TestNode[] {
  const nodes = new Map<string | undefined, TestNode>()
  for (const { attempts } of [replay, ...runs]) {
    for (const [test, [{ end: about } = { end: undefined }]] of attempts)
      if (about && !nodes.has(test))
        nodes.set(test, { about, children: [], recorded: replay.attempts.get(test)?.at(-1) })
  }
  for (const node of nodes.values()) (node.parent = nodes.get(node.about.parent))?.children.push(node)
  return [...nodes.values()]
}

export function isGroup({ about, children, recorded }: TestNode): boolean {
  return about.isShared || (children.length > 0 && !recorded?.calls.length)
}

/** The node, and those around it from the inside out. */
export function lineageOf(node: TestNode): TestNode[] {
  return node.parent === undefined ? [node] : [node, ...lineageOf(node.parent)]
}

export function attemptsAt({ about }: TestNode, run: Run): Attempt[] {
  return run.attempts.get(about.test) ?? []
}

/** It passes in replay, and a crash or a failing hook kept it from its end in this run. */
export function isMissing(node: TestNode, run: Run): boolean {
  const wasSkipped = lineageOf(node).some((each) => attemptsAt(each, run).at(-1)?.end?.outcome === 'skipped')
  const hasEnded = attemptsAt(node, run).some(({ end }) => end !== undefined)
  return !hasEnded && !wasSkipped && !isGroup(node) && node.recorded?.end?.outcome === 'passed'
}

export function hasFailureBelow({ children }: TestNode, run: Run): boolean {
  return children.some(
    (child) =>
      attemptsAt(child, run).at(-1)?.end?.outcome === 'failed' ||
      isMissing(child, run) ||
      hasFailureBelow(child, run),
  )
}
