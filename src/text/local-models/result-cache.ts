import { readFileSync } from 'node:fs'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { sha256 } from '../../base/sha256.ts'
import { cacheFolder } from './model-folder.ts'

type Cached = (key: string, compute: () => Promise<Float32Array>) => Promise<Float32Array>

function read(path: string): Float32Array | undefined {
  try {
    return new Float32Array(new Uint8Array(readFileSync(path)).buffer)
  } catch {
    return undefined
  }
}

/**
 * Gives the numbers stored under a key in `folder`, or else those that `compute` gives, which are then
 * stored. Stored numbers that are not `whole` were damaged, and are computed again.
 */
export function resultCache(folder: string, whole: (numbers: Float32Array) => boolean): Cached {
  return async (key, compute) => {
    const hash = sha256(key)
    const path = cacheFolder(folder, hash.slice(0, 2), hash.slice(2, 40))
    const stored = read(path)
    if (stored !== undefined && whole(stored)) return stored
    const numbers = await compute()
    try {
      writeAtomically(path, new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength))
    } catch {
      // A full or read-only cache only costs time.
    }
    return numbers
  }
}
