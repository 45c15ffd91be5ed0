import * as vitest from 'vitest'
import type * as adapters from './adapters.ts'
import { loadInRealRealm } from './runners/real-realm.ts'
import type { SnapshotMatcher } from './runners/snapshot-matcher.ts'

declare module 'vitest' {
  interface Matchers extends SnapshotMatcher {}
}

loadInRealRealm<typeof adapters>(import.meta.url, './adapters.js').attachToVitest(globalThis, vitest)
