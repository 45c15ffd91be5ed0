/** `llmh/reporter` sets this to its process and its project, and the processes of the tests inherit it. */
export const REPORTER = 'LLMH_INTERNAL_REPORTER'

/** What a test fails with in place of each miss, where the reporter will explain them. */
export const BRIEF_MISS = "A call missed its recording. llmh's report at the end says why."

export function reporterMark(pid: number, root: string): string {
  return `${pid} ${root}`
}

function reporterProcess(root: string): number | undefined {
  return [process.pid, process.ppid].find((pid) => process.env[REPORTER] === reporterMark(pid, root))
}

/** Whether this run ends with a report on that project. A run that a test starts is another's. */
export function isReported(root: string): boolean {
  return reporterProcess(root) !== undefined
}

/** node:test marks the process that it gives a file, and Jest and Vitest talk to theirs. A thread has the runner's id. */
export function runnerProcess(root: string): number {
  const isForked = process.send !== undefined && process.getBuiltinModule('node:worker_threads').isMainThread
  return reporterProcess(root) ?? (isForked || process.env.NODE_TEST_CONTEXT ? process.ppid : process.pid)
}
