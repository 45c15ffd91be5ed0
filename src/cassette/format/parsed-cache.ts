import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { decodeText } from '../../base/files/read-text.ts'
import { sha256 } from '../../base/sha256.ts'
import { STATE_FOLDER, stateFolder } from '../../base/files/state-folder.ts'
import type { Cassette } from './cassette.ts'

// A smaller cassette parses in a few milliseconds. A larger one would be in memory twice.
const SMALLEST = 100_000
const LARGEST = 20_000_000
const SEAL_LENGTH = 64

function readSealed(file: string, source: string): Cassette | undefined {
  try {
    const stored = readFileSync(file)
    const json = stored.subarray(SEAL_LENGTH)
    if (stored.toString('latin1', 0, SEAL_LENGTH) !== sha256(source + sha256(json))) return undefined
    return JSON.parse(json.toString()) as Cassette
  } catch {
    return undefined
  }
}

function writeSealed(root: string, file: string, source: string, cassette: Cassette): void {
  try {
    const json = JSON.stringify(cassette)
    stateFolder(root)
    mkdirSync(dirname(file), { recursive: true })
    // In place: the seal of a torn write does not fit.
    writeFileSync(file, sha256(source + sha256(json)) + json)
  } catch {
    // A big integer or a read-only folder only costs the next run its head start.
  }
}

/**
 * What `parse` makes of a large cassette's text, kept as JSON for the next run. An entry's seal covers
 * the text, this build of llmh and the entry itself, so a stale or damaged one is never used.
 */
export function throughCache(
  root: string | undefined,
  path: string,
  bytes: Buffer,
  parse: (text: string) => Cassette,
): Cassette {
  if (root === undefined || bytes.length < SMALLEST || bytes.length > LARGEST)
    return parse(decodeText(path, bytes))
  // Named by path, so that an entry is replaced and no old text lingers. A chunk's URL holds its hash.
  const file = join(root, STATE_FOLDER, 'parsed', sha256(path).slice(0, 24))
  const source = import.meta.url + sha256(bytes)
  const cached = readSealed(file, source)
  if (cached !== undefined) return cached
  const text = decodeText(path, bytes)
  const cassette = parse(text)
  // Blobs can change while the text does not.
  if (!text.includes('$blob')) writeSealed(root, file, source, cassette)
  return cassette
}
