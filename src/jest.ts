import type {} from 'expect'
import type * as adapters from './adapters.ts'
import type { SnapshotMatcher } from './runners/snapshot-matcher.ts'
import { loadInRealRealm } from './runners/real-realm.ts'

declare global {
  namespace jest {
    interface Matchers<R> extends SnapshotMatcher {}
  }
}

// For `import { expect } from '@jest/globals'`.
declare module 'expect' {
  interface Matchers<R> extends SnapshotMatcher {}
}

loadInRealRealm<typeof adapters>(import.meta.url, './adapters.js').attachToJest(globalThis)
