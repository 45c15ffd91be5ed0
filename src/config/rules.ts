import type { TextChange } from '../base/json/rewrite-json.ts'

export interface MatchRules {
  /** Paths into the body, as steps. */
  ignoreFields: string[][]
  ignorePatterns: RegExp[]
  tolerate: readonly ('now' | 'uuid')[]
}

export interface CaptureRules {
  scrubText: TextChange
  /** Response headers to keep beside the usual ones, in lower case. */
  keepHeaders: string[]
}
