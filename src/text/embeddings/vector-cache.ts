import { readFileSync } from 'node:fs'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { sha256 } from '../../base/sha256.ts'
import { cacheFolder } from './cache-folder.ts'

function read(path: string): Float32Array | undefined {
  try {
    const vector = new Float32Array(new Uint8Array(readFileSync(path)).buffer)
    // Only unit vectors are stored, so any other length means damage.
    return Math.abs(Math.hypot(...vector) - 1) < 1e-3 ? vector : undefined
  } catch {
    return undefined
  }
}

/** The unit vector stored under `key`, or else the one that `compute` gives, which is then stored. */
export async function cachedVector(key: string, compute: () => Promise<Float32Array>): Promise<Float32Array> {
  const hash = sha256(key)
  const path = cacheFolder('vectors-1', hash.slice(0, 2), hash.slice(2, 40))
  const stored = read(path)
  if (stored !== undefined) return stored
  const vector = await compute()
  try {
    writeAtomically(path, new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength))
  } catch {
    // A full or read-only cache only costs time.
  }
  return vector
}
