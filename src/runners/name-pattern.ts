import { displayPath } from '../core/display-path.ts'
import { escapeRegExp } from '../core/patterns.ts'
import { shellQuote } from '../core/shell-quote.ts'

/** A runner's name filter for exactly this name, on one printable line. */
export function namePattern(name: string): string {
  const unicode = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  const edge = /^\s|\s$/.test(name) ? '\\s*' : ''
  return `^${edge}${escapeRegExp(name.trim()).replace(/[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu, unicode)}${edge}$`
}

/** A test file as a word of a command, where it cannot pass for a flag. */
export function fileArgument(file: string): string {
  return shellQuote(displayPath(file).replace(/^-/, './-'))
}
