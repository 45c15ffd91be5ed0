import { sha256 } from './sha256.ts'

const LONGEST_BYTES = 80
const RESERVED_ON_WINDOWS = /^(?:con|prn|aux|nul|com\d|lpt\d)$/

/**
 * A file name for any title: short, lower-case, and valid on every system. A title of lower-case
 * words keeps just those words. Any other gets a hash too, so that a name depends on its own title
 * alone, and two titles never share one, even on a disk that ignores letter case.
 */
export function safeName(title: string): string {
  const words =
    title
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}\p{M}]+/gu) ?? []
  let name = ''
  for (const character of words.join('-')) {
    if (Buffer.byteLength(name + character) > LONGEST_BYTES) break
    name += character
  }
  if (name !== '' && name.replaceAll('-', ' ') === title && !RESERVED_ON_WINDOWS.test(name)) return name
  return `${name.replace(/-$/, '') || 'test'}_${sha256(title).slice(0, 8)}`
}
