import type { SnapshotOptions } from './options.ts'

interface SnapshotContext {
  /**
   * Compares a value with its approved golden: a string, JSON, an `Output` or an SDK's response. With no
   * value, it compares the model's answers and tool calls in this test. A mismatch fails the test when it
   * ends, awaited or not. Needs `--import llmh/register`.
   * @example
   * await t.snapshotLLM(response, { mode: 'fuzzy' })
   */
  snapshotLLM(value?: unknown, nameOrOptions?: string | SnapshotOptions): Promise<void>
}

declare module 'node:test' {
  interface TestContext extends SnapshotContext {}
}
