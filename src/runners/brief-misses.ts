import { LlmhError } from '../base/errors.ts'
import { BRIEF_MISS, isReported } from '../project/last-run/runner-process.ts'
import type { Scope } from '../scope/scope.ts'
import { missNoteOf } from '../scope/test-notes.ts'

/** Under `llmh/reporter` each cause is explained once, after the run, and a test only points there. */
export function withBriefMisses(scope: Scope, failures: unknown[]): unknown[] {
  if (!failures.some(missNoteOf) || !isReported(scope.settings.root)) return failures
  const brief = new LlmhError('LLMH_MISS', BRIEF_MISS)
  return [brief, ...failures.filter((failure) => !missNoteOf(failure))]
}
