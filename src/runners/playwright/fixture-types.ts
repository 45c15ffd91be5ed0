import type { SnapshotOptions } from '../../golden/options.ts'

export interface LlmhFixtures {
  /**
   * Compares a value with its approved golden. With no value, it compares the model's answers and tool calls in this
   * test, the server's included. A mismatch fails the test when it ends, awaited or not.
   * @example
   * test('greets', async ({ page, snapshotLLM }) => { await ask(page, 'Hello'); await snapshotLLM() })
   */
  snapshotLLM: (value?: unknown, nameOrOptions?: string | SnapshotOptions) => Promise<void>
}
