import { createRequire, syncBuiltinESMExports } from 'node:module'
import { now, runStartedAt } from '../../base/clock.ts'
import { sharedState } from '../../base/shared-state.ts'

// Two generations bound the memory of a test that makes millions.
const GENERATION = 100_000
const made = sharedState('uuids', () => ({
  watching: false,
  recent: new Set<string>(),
  older: new Set<string>(),
}))

function watch(owner: { randomUUID: (...args: never[]) => string }): void {
  const original = owner.randomUUID
  owner.randomUUID = function randomUUID(this: unknown, ...args: never[]): string {
    const uuid = original.apply(this, args)
    if (made.recent.add(uuid).size >= GENERATION) [made.older, made.recent] = [made.recent, new Set()]
    return uuid
  }
}

/** Notes every result of `randomUUID` from now on: only that tells a made-up id from a fixture's. */
export function watchUuids(): void {
  if (made.watching) return
  made.watching = true
  const crypto = createRequire(import.meta.url)('node:crypto') as typeof import('node:crypto')
  watch(crypto)
  watch(Object.getPrototypeOf(crypto.webcrypto) as typeof crypto.webcrypto)
  syncBuiltinESMExports()
}

export function wasGenerated(text: string): boolean {
  const uuid = text.toLowerCase()
  if (made.recent.has(uuid) || made.older.has(uuid)) return true
  const stamp = Number.parseInt(uuid.slice(0, 8) + uuid.slice(9, 13), 16)
  return uuid[14] === '7' && stamp >= runStartedAt && stamp <= now() + 1000
}
