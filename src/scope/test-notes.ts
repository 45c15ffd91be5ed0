// What features tell `llmh report` of a test. It is held as it is, and scrubbed when the run's notes are written.
import type { Difference } from '../base/json/json-path.ts'
import type { Json } from '../base/json/json.ts'
import { sharedState } from '../base/shared-state.ts'
import type { Command } from '../base/terminal/command.ts'
import type { RequestEdit } from '../cassette/changes/request-edit.ts'
import type { ToolKind } from '../wire/interaction.ts'
import { currentContext } from './call-context.ts'
import { currentScope } from './current-scope.ts'
import { scopeState } from './scope.ts'

/** An edit, or a reason for a miss that is no edit. */
export type Reason = Pick<RequestEdit, 'id' | 'summary'> & Partial<RequestEdit>

export interface MissNote {
  reasons: Reason[]
  advice?: string
  /** What mends it, where that is not a new recording. */
  command?: Command
  frozen?: FrozenStop
  /** What would make a call of the cassette, numbered from 1, answer this request. */
  amendment?: { call: number; patch: Difference[] }
}

export type CheckNote =
  | { kind: 'golden'; path: string; failure?: string; before?: string; after?: string }
  | { kind: 'evaluation'; result: object; text: string }
  | {
      kind: 'dataset'
      isGated: boolean
      result: object
      cases: { id: string; question?: unknown; values: Record<string, unknown> }[]
    }
  | { kind: 'comparison' | 'ranking'; result: object }
  | { kind: 'baseline'; result: object; name: string; path: string; stored: object[]; comparison: object }

/** A `stable` golden that a test has checked in a trial. */
export interface StableNote {
  path: string
  /** The hashes of its values. */
  approved: string[]
  /** A value that it does not allow, scrubbed. */
  offered?: { value: Json; repeats?: string; credentials?: number }
}

/** Where a run under a live model stopped, since a frozen tool had no recording for it. */
export interface FrozenStop {
  tool: string
  kind: ToolKind
  /** The fields of its input in which alone it differs from a recorded call, where they are all free text. */
  reworded?: string[]
  /** The input has other fields too. */
  hasMore?: boolean
}

const misses = sharedState('miss-notes', () => new WeakMap<object, MissNote>())

export const stableNotes = scopeState('stable-notes', (): StableNote[] => [])
export const checkNotes = scopeState('check-notes', (): CheckNote[] => [])

export function withMissNote<Thrown extends object>(error: Thrown, note: MissNote | undefined): Thrown {
  if (note !== undefined) misses.set(error, note)
  return error
}

export function missNoteOf(error: unknown): MissNote | undefined {
  return misses.get(error as object)
}

/** What a metric evaluates on its way to a score is no check of the test's. */
export function noteCheck(note: CheckNote): void {
  const scope = currentScope()
  if (scope !== undefined && !currentContext()?.isMetric) checkNotes.of(scope).push(note)
}
