import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { codeOf, LlmhError, messageOf } from '../errors.ts'
import { LIMITS, MEGABYTE, tooLarge } from '../limits.ts'
import { sha256 } from '../sha256.ts'
import { displayPath } from './paths.ts'

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8'
}

/** A file that does not exist gives `undefined`. */
export function readBytes(path: string): Buffer | undefined {
  try {
    if (statSync(path).size <= LIMITS.fileMegabytes * MEGABYTE) return readFileSync(path)
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    const cause = codeOf(error) === 'EISDIR' ? 'it is a folder, and a file is needed' : messageOf(error)
    throw new LlmhError('LLMH_READ_FAILED', `Cannot read ${displayPath(path)}: ${cause}.`, { cause: error })
  }
  throw tooLarge(
    `Cannot read ${displayPath(path)}: it is larger than ${LIMITS.fileMegabytes} MB, which is llmh's limit. Split it, or the test that made it.`,
  )
}

/**
 * A text file as people save it: UTF-8, or UTF-16 with its BOM, with any line ending.
 * Lines come back ending in a line feed. A file that does not exist gives `undefined`.
 */
export function readText(path: string): string | undefined {
  const bytes = readBytes(path)
  return bytes && decodeText(path, bytes)
}

/** The same, for the bytes of the file at `path`. */
function decodeText(path: string, bytes: Buffer): string {
  const encoding = encodingOf(bytes)
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    throw new LlmhError(
      'LLMH_READ_FAILED',
      `${displayPath(path)}:${lineAt(text, text.indexOf('\uFFFD'))}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.`,
    )
  }
  return text
}

/** The line, counted from 1, that holds the character at `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++
  return line
}

/** What git leaves in a file with a merge conflict. */
export const CONFLICT_MARKER = /^(?:<{7}|\|{7}|>{7})(?: |$)|^={7} *$/m

/** The line of the first such marker. */
export function conflictLine(text: string): number | undefined {
  const marker = CONFLICT_MARKER.exec(text)
  return marker === null ? undefined : lineAt(text, marker.index)
}

/** Stands for a file's content. Nothing where it cannot be read. */
export function hashOf(path: string): string | undefined {
  try {
    return sha256(readFileSync(path))
  } catch {
    return undefined
  }
}
