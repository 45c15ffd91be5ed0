import type { Path } from '../../../base/json/json-path.ts'
import { FILE_DEPTH, LIMITS, MEGABYTE, TOO_DEEP } from '../../../base/limits.ts'

/** A mark that cannot be followed. `message` is a clause that can come after its path. */
export class MarkError extends Error {
  readonly path: Path
  readonly isLimit: boolean

  constructor(path: Path, message: string, isLimit = false) {
    super(message)
    this.path = [...path]
    this.isLimit = isLimit
  }
}

interface Weight {
  size: number
  depth: number
}

// A smaller value is quicker to weigh again than to remember.
const WORTH_REMEMBERING = 64

// A function, since the first number that a process formats costs it 10 ms.
export const tooRepetitive = (): string =>
  `repeats more than ${LIMITS.repeatedItems.toLocaleString('en')} earlier messages in all, which is llmh's limit`

/** A few lines of marks can stand for more than any memory holds, so what they come to is measured. */
export class Allowance {
  readonly #weights = new Map<object, Weight>()
  #repeated = 0
  #nesting = 0

  repeat(count: number, path: Path): void {
    if ((this.#repeated += count) > LIMITS.repeatedItems) throw new MarkError(path, tooRepetitive(), true)
  }

  /** Follows a name at `path`, unless so many are being followed that the stack might overflow. */
  nested<Result>(path: Path, work: () => Result): Result {
    if ((this.#nesting += path.length - 1) > 2 * FILE_DEPTH) throw new MarkError(path, `is ${TOO_DEEP}`, true)
    const result = work()
    this.#nesting -= path.length - 1
    return result
  }

  checkSize(value: unknown, path: Path): void {
    const { size, depth } = this.#weigh(value)
    if (depth > FILE_DEPTH) throw new MarkError(path, `is ${TOO_DEEP}`, true)
    if (size > LIMITS.fileMegabytes * MEGABYTE)
      throw new MarkError(path, `comes to more than ${LIMITS.fileMegabytes} MB, which is llmh's limit`, true)
  }

  #weigh(value: unknown): Weight {
    if (typeof value === 'string') return { size: value.length + 1, depth: 0 }
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return { size: 1, depth: 0 }
    const known = this.#weights.get(value)
    if (known !== undefined) return known
    const weight = { size: 1, depth: 1 }
    for (const member of Array.isArray(value) ? value : Object.values(value)) {
      const { size, depth } = this.#weigh(member)
      weight.size += size
      weight.depth = Math.max(weight.depth, depth + 1)
    }
    if (weight.size >= WORTH_REMEMBERING) this.#weights.set(value, weight)
    return weight
  }
}
