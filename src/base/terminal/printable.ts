// Control characters but tab and line feed, and the marks that reorder a line.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu

/** `\u001b`, as JavaScript, JSON and YAML read it. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Text from a user or a model, made unable to move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\r' ? '\\r' : unicodeEscape(character)))
}

/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`
}
