import { LlmhError } from '../base/errors.ts'
import { isFilledText } from '../base/json/json.ts'

/** Throws `usage` unless a wrapper was given a name, and what it wraps. */
export function checkArguments(name: unknown, isSound: boolean, usage: string): void {
  if (!isFilledText(name) || !isSound) throw new LlmhError('LLMH_BAD_ARGUMENT', usage)
}
