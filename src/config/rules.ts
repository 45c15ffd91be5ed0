import type { Hiding } from '../secrets/hiding.ts'

/** What may differ between a recording and a request that matches it. */
export const TOLERANCES = ['now', 'uuid', 'ids', 'order', 'paths'] as const
export type Tolerated = (typeof TOLERANCES)[number]

/** The parts of a URL that count only on request. */
export const URL_PARTS = ['host', 'prefix'] as const
export type UrlPart = (typeof URL_PARTS)[number]

export interface MatchRules {
  /** Paths into the body, as steps. */
  ignoreFields: string[][]
  ignorePatterns: RegExp[]
  tolerate: readonly Tolerated[]
  matchUrl?: readonly UrlPart[]
  /** The project's folder. */
  root?: string
  /** The servers that the user named, each `host[:port]`. */
  hosts?: readonly string[]
}

export interface CaptureRules extends Hiding {
  /** Response headers to keep beside the usual ones, in lower case. */
  keepHeaders: string[]
  /** Request headers to store and match beside the usual ones, in lower case. */
  matchHeaders?: readonly string[]
}

/** A header that logs in is absent or a placeholder on replay, so it could never match. */
export function isMatchableHeader(name: unknown): boolean {
  if (typeof name !== 'string') return false
  return /^\s*[\w!#$%&'*+.^`|~-]+\s*$/.test(name) && !/authorization|cookie|api-?key/i.test(name)
}
