import { isAbsolute, relative, sep } from 'node:path'
import { sha256 } from '../sha256.ts'

/** A path as a message shows it: from the working folder where it lies below it. */
export function displayPath(path: string): string {
  const near = relative(process.cwd(), path)
  if (near === '') return '.'
  return near.split(sep)[0] === '..' || isAbsolute(near) ? path : near.replaceAll(sep, '/')
}

/** `file:line` for a message, or the file alone. */
export function displayPlace(path: string, line: number | undefined): string {
  return line === undefined ? displayPath(path) : `${displayPath(path)}:${line}`
}

export const PENDING_ENDING = '.new'

/** How to mend a damaged file. git holds no copy of a pending one, so the `usual` way does not fit those. */
export function mendingOf(path: string, usual: string): string {
  return path.endsWith(PENDING_ENDING)
    ? 'Mend it, or reject its test with "npx llmh review" and run the test again.'
    : usual
}

/** The path from `folder`, written alike on every system. */
export function slashedPath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/')
}

const LONGEST_BYTES = 80

/** Windows takes these for devices, with any ending. */
export function isReservedOnWindows(name: string): boolean {
  return /^(?:con|prn|aux|nul|(?:com|lpt)[\d\u00B9\u00B2\u00B3]|con(?:in|out)\$) *(?:\.|$)/i.test(name)
}

/** One form for names that a disk may take for the same: `Straße` and `STRASSE`, or two encodings of `é`. */
export function foldCase(name: string): string {
  return name.toUpperCase().toLowerCase().normalize('NFC')
}

/**
 * A file name for any title: short, lower-case, and valid on every system. A title of lower-case
 * words keeps just those words. Any other gets a hash too, so that a name depends on its own title
 * alone, and two titles never share one, even on a disk that ignores letter case.
 */
export function safeName(title: string): string {
  // Compiling the pattern for every script would cost each test file a hundredth of its time.
  const word = /^[ -~]*$/.test(title) ? /[a-z\d]+/g : new RegExp(String.raw`[\p{L}\p{N}\p{M}]+`, 'gu')
  const words = title.normalize('NFC').toLowerCase().match(word) ?? []
  let name = ''
  for (const character of words.join('-')) {
    if (Buffer.byteLength(name + character) > LONGEST_BYTES) break
    name += character
  }
  const isPlain = name !== '' && name.replaceAll('-', ' ') === title && foldCase(name) === name
  if (isPlain && !isReservedOnWindows(name)) return name
  return `${name.replace(/-$/, '') || 'test'}_${sha256(title).slice(0, 8)}`
}
