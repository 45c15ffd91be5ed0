import {
  type Expect,
  expect as baseExpect,
  type Fixtures,
  test as baseTest,
  type TestType,
} from '@playwright/test'
import type * as adapters from './adapters.ts'
import type { SnapshotOptions } from './golden/options.ts'
import type { LlmhFixtures } from './runners/playwright/fixture-types.ts'
import { loadInRealRealm } from './runners/real-realm.ts'

export * from '@playwright/test'
export type { LlmhFixtures }

const adapter = loadInRealRealm<typeof adapters>(import.meta.url, './adapters.js').attachToPlaywright()

/**
 * For a `test` of your own.
 * @example
 * export const test = base.extend<LlmhFixtures>(fixtures)
 */
export const fixtures = adapter.fixtures as Fixtures<LlmhFixtures>

type WithLlmh<Base> =
  Base extends TestType<infer OfTest, infer OfWorker> ? TestType<OfTest & LlmhFixtures, OfWorker> : never

/** Playwright's `test`. Each LLM call that the server makes for a test's page or `request` is recorded with that test. */
export const test: WithLlmh<typeof baseTest> = baseTest.extend<LlmhFixtures>(fixtures)

type Matchers = {
  toMatchLLMSnapshot(
    value: unknown,
    nameOrOptions?: string | SnapshotOptions,
  ): Promise<{ pass: boolean; message: () => string }>
}

/** Playwright's `expect`, with `toMatchLLMSnapshot`. */
export const expect: Expect<Matchers> = baseExpect.extend({ toMatchLLMSnapshot: adapter.toMatchLLMSnapshot })
