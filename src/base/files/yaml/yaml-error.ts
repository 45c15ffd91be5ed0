/** `message` is a clause that can follow `file:line: `. */
export class YamlError extends Error {
  readonly line: number
  /** The text may be valid, and is past a limit. */
  readonly isLimit: boolean

  constructor(message: string, line: number, isLimit = false) {
    super(message)
    this.line = line
    this.isLimit = isLimit
  }
}
