import * as vitest from 'vitest'
import type * as adapters from './adapters.ts'
import { loadInRealRealm } from './runners/real-realm.ts'
import type { SnapshotMatcher } from './runners/snapshot-matcher.ts'

declare module 'vitest' {
  interface Matchers extends SnapshotMatcher {}
  // Vitest has `Matchers` from 3.2.
  interface Assertion extends SnapshotMatcher {}
}

const module = { ...vitest }
// Newer versions lack these entry points, so Vite must not see their names.
for (const entry of 'aroundAll' in module ? [] : ['runners', 'suite']) {
  const name = ['vitest', entry].join('/')
  Object.assign(module, await import(name))
}

loadInRealRealm<typeof adapters>(import.meta.url, './adapters.js').attachToVitest(globalThis, module)
