import { codeOf, LlmhError } from '../base/errors.ts'
import { sharedState } from '../base/shared-state.ts'
import { passedOverConfig } from '../config/workspace.ts'
import { adviseOnKeys } from '../network/placeholders/missing-keys.ts'
import { silentHostWarning } from '../network/silent-hosts.ts'
import { BRIEF_MISS, isReported } from '../project/last-run/runner-process.ts'
import { failureText, noteEnded } from '../project/last-run/write-note.ts'
import { hasCalls } from '../recording/test-calls.ts'
import type { Ending, Outcome, Scope } from '../scope/scope.ts'
import { sharedQueueWarning } from '../scope/shared-queues.ts'
import { missNoteOf } from '../scope/test-notes.ts'
import { noteTrialEnd } from '../trial/command/journal.ts'
import { collectChildren } from './processes/test-children.ts'

/** Under `llmh/reporter` each cause is explained once, after the run, and a test only points there. */
function withBriefMisses(scope: Scope, failures: unknown[]): unknown[] {
  if (!failures.some(missNoteOf) || !isReported(scope.settings.root)) return failures
  const brief = new LlmhError('LLMH_MISS', BRIEF_MISS)
  return [brief, ...failures.filter((failure) => !missNoteOf(failure))]
}

const AWAITS_APPROVAL = /^LLMH_(?:GOLDEN_MISMATCH|MISSING_\w+|REGRESSION)$/

const state = sharedState('endings', () => ({
  checkedRoots: new Set<string>(),
  ifPassed: new WeakMap<Scope, string[]>(),
}))

/** Keeps a warning that would be noise beside a failure. */
export function warnIfPassed(scope: Scope, warning: string): void {
  state.ifPassed.set(scope, [...(state.ifPassed.get(scope) ?? []), warning])
}

function configWarning(scope: Scope): string | undefined {
  const { root } = scope.settings
  if (!hasCalls(scope) || !scope.policy.models.stores || state.checkedRoots.has(root)) return undefined
  state.checkedRoots.add(root)
  return passedOverConfig(root)
}

/** Ends a scope as every runner does. `thrown` is what the test failed with. */
export function finishScope(scope: Scope, outcome: Outcome, thrown?: unknown): Ending {
  if (scope.ended) return { failures: [], warnings: [] }
  collectChildren(scope)
  if (thrown !== undefined && !scope.missed && !AWAITS_APPROVAL.test(codeOf(thrown) ?? ''))
    scope.ownFailure = failureText(scope.settings, thrown)
  const { failures, warnings } = scope.finish(outcome)
  noteTrialEnd(scope, outcome, [...failures, thrown])
  noteEnded(scope, outcome, failures)
  const more = [
    configWarning(scope),
    sharedQueueWarning(scope),
    outcome === 'failed' ? silentHostWarning(scope) : undefined,
    ...((scope.passed && state.ifPassed.get(scope)) || []),
    thrown === undefined ? undefined : adviseOnKeys(scope.settings, thrown),
  ]
  return {
    failures: withBriefMisses(scope, failures),
    warnings: [...warnings, ...more.filter((warning) => warning !== undefined)],
  }
}
