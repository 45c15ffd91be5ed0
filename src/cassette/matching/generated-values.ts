import { createRequire, syncBuiltinESMExports } from 'node:module'
import { basename } from 'node:path'
import { now, runStartedAt, testClock } from '../../base/clock.ts'
import { sharedState } from '../../base/shared-state.ts'

// Two generations bound the memory of a test that makes millions.
const GENERATION = 100_000
const MOST_FOLDERS = 1000
const made = sharedState('generated values', () => ({
  watching: false,
  recent: new Set<string>(),
  older: new Set<string>(),
  folders: new Set<string>(),
}))

type Maker = (this: unknown, ...args: unknown[]) => unknown

function wrap(owner: object, name: string, around: (make: Maker) => Maker): void {
  const wrapped = around(Reflect.get(owner, name) as Maker)
  Reflect.set(owner, name, Object.defineProperty(wrapped, 'name', { value: name }))
}

function noteUuid(uuid: unknown): unknown {
  if (made.recent.add(uuid as string).size >= GENERATION) [made.older, made.recent] = [made.recent, new Set()]
  return uuid
}

function noteFolder(path: unknown): unknown {
  if (typeof path === 'string') made.folders.add(basename(path))
  if (made.folders.size > MOST_FOLDERS) made.folders.delete(made.folders.values().next().value!)
  return path
}

function noting(note: (result: unknown) => unknown): (make: Maker) => Maker {
  return (make) =>
    function (...args) {
      return note(make.apply(this, args))
    }
}

function notingInCallback(make: Maker): Maker {
  return function (...args) {
    const done = args.at(-1)
    if (typeof done !== 'function') return make.apply(this, args)
    const noted = (error: unknown, path: unknown): unknown => done(error, noteFolder(path))
    return make.apply(this, args.with(-1, noted))
  }
}

/** Notes every result of `randomUUID` and `mkdtemp` from now on: only that tells a made-up name from a fixture's. */
export function watchGeneratedValues(): void {
  if (made.watching) return
  made.watching = true
  const require = createRequire(import.meta.url)
  const crypto = require('node:crypto') as typeof import('node:crypto')
  const fs = require('node:fs') as typeof import('node:fs')
  wrap(crypto, 'randomUUID', noting(noteUuid))
  wrap(Object.getPrototypeOf(crypto.webcrypto) as object, 'randomUUID', noting(noteUuid))
  wrap(fs, 'mkdtempSync', noting(noteFolder))
  wrap(fs, 'mkdtemp', notingInCallback)
  wrap(
    fs.promises,
    'mkdtemp',
    noting((result) => (result as Promise<unknown>).then(noteFolder)),
  )
  syncBuiltinESMExports()
}

export function wasGenerated(text: string): boolean {
  const uuid = text.toLowerCase()
  if (made.recent.has(uuid) || made.older.has(uuid)) return true
  const stamp = Number.parseInt(uuid.slice(0, 8) + uuid.slice(9, 13), 16)
  const isOfRun = (shift: number): boolean => stamp >= runStartedAt + shift && stamp <= now() + shift + 1000
  return uuid[14] === '7' && [0, testClock.shift()].some(isOfRun)
}

/** The names of the latest folders that `mkdtemp` made. */
export function generatedFolders(): ReadonlySet<string> {
  return made.folders
}
