import { displayPath } from '../base/files/display-path.ts'
import { escapeRegExp } from '../base/patterns.ts'
import { unicodeEscape } from '../base/terminal/printable.ts'
import { shellQuote } from '../base/terminal/shell-quote.ts'

/** A runner's name filter for exactly this name, on one printable line. */
export function namePattern(name: string): string {
  const edge = /^\s|\s$/.test(name) ? '\\s*' : ''
  return `^${edge}${escapeRegExp(name.trim()).replace(/[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu, unicodeEscape)}${edge}$`
}

/** A test file as a word of a command, where it cannot pass for a flag. */
export function fileArgument(file: string, escape: (path: string) => string = String): string {
  return shellQuote(escape(displayPath(file)).replace(/^-/, './-'))
}
