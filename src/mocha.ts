import type * as adapters from './adapters.ts'
import type { SnapshotOptions } from './golden/options.ts'
import { loadInRealRealm } from './runners/real-realm.ts'

declare global {
  namespace Mocha {
    interface Context {
      /** The `snapshotLLM` of `llmh/mocha`, for a test that is no arrow function. */
      snapshotLLM: typeof snapshotLLM
    }
  }
}

const adapter = loadInRealRealm<typeof adapters>(import.meta.url, './adapters.js')
adapter.attachToMocha()

/**
 * Compares a value with its approved golden: a string, JSON, an `Output` or an SDK's response. With no
 * value, it compares the model's answers and tool calls in this test. A mismatch fails the test when it
 * ends, awaited or not.
 * @example
 * await snapshotLLM(response, { mode: 'fuzzy' })
 */
export const snapshotLLM: (value?: unknown, nameOrOptions?: string | SnapshotOptions) => Promise<void> =
  adapter.snapshotLLM
