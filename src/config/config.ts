import type { Hiding } from '../secrets/hiding.ts'
import type { Interaction } from '../wire/interaction.ts'

export const MODES = ['replay', 'record', 'hybrid', 'passthrough'] as const
export type Mode = (typeof MODES)[number]

export const SCRUBBER_NAMES = ['apiKey', 'email', 'uuid', 'ipAddress', 'standard'] as const

/** One of `Scrubbers` or its name, a pattern to redact, or any function from text to text. */
export type Scrub = ((text: string) => string) | RegExp | (typeof SCRUBBER_NAMES)[number]

/** What `llmh.config.js` exports. The environment wins over it. */
export interface Config {
  /** From the root. Default `cassettes`. */
  cassettesDir?: string
  /** From the root. Default `golden`. */
  goldenDir?: string
  /** Default `replay`. Ignored in CI, where only `LLMH_MODE` counts. */
  mode?: Mode
  /** Every request to these, each `host[:port]`, is LLM traffic. Default none. */
  hosts?: string[]
  /** The hosts of tools, each `host[:port]`, by the names under which their calls are recorded. Default none. */
  services?: Record<string, string>
  /** Stdio MCP servers to record, by name. Each is known by a part of its command line. Default none. */
  mcpCommands?: Record<string, string | RegExp>
  /** Under a live model, these frozen tools run for a call that was never recorded. The names are those of `toolRuns()`. Default none. */
  readOnlyTools?: string[]
  /** No request to these is LLM traffic. Default none. */
  ignoreHosts?: string[]
  /** Dot paths into the request body that matching leaves out; `*` is any key or index. Default none. */
  ignoreFields?: string[]
  /** Text in a request that matching leaves out. A string is the source of a pattern. Default none. */
  ignorePatterns?: (RegExp | string)[]
  /** What may differ from run to run. Default `['now', 'uuid', 'ids', 'order', 'paths']`. */
  tolerate?: Tolerated[]
  /** With `recorded`, a test's `Date` starts in replay at the time of its recording. Default `real`. */
  clock?: 'real' | 'recorded'
  /** Request headers to match beside the few that are known to change an answer. Default none. */
  matchHeaders?: string[]
  /** Parts of the URL to match beside the endpoint and the query. Default none. */
  matchUrl?: UrlPart[]
  /** Applied to all text that is stored or compared, after credentials are hidden. Default none. */
  scrub?: Scrub | Scrub[]
  /** Names, or patterns for names and values, that are ordinary data though they look like credentials. Default none. */
  notSecret?: (string | RegExp)[]
  /** Changes an interaction before it is stored. Its change to the request is made on replay too. */
  onBeforeRecord?: (interaction: Interaction) => Interaction
  /** Response headers to store beside the few that clients act on. Default none. */
  keepHeaders?: string[]
  /** Never replace or drop a recorded call. Default false. */
  noOverwrite?: boolean
  /** Fail a test that leaves recorded calls unused. Default false: it draws a warning. */
  failOnUnused?: boolean
  /** Replay's share of the recorded time: 0 is at once, 1 as recorded. Default 0. */
  pace?: number
  /** Gives the title of a test or a suite without what varies from run to run. It names the files. Default none. */
  testName?: (title: string) => string
  /** The variables that get a placeholder in replay and hybrid, or false for none. Default `['...']`: the known providers' keys. */
  placeholderKeys?: false | string[]
}

/**
 * Gives `llmh.config.js` its types.
 * @example
 * export default defineConfig({ ignoreFields: ['metadata.request_id'] })
 */
export function defineConfig(config: Config): Config {
  return config
}

/** What a mode means for a call. */
export interface Handling {
  /** A recording answers it, if there is one. */
  replays: boolean
  /** It may reach its provider or its tool. */
  goesLive: boolean
  /** A live call is recorded. */
  stores: boolean
  /** Its cassette is looked at. */
  usesCassette: boolean
}

export const HANDLING: Record<Mode, Handling> = {
  replay: { replays: true, goesLive: false, stores: false, usesCassette: true },
  hybrid: { replays: true, goesLive: true, stores: true, usesCassette: true },
  record: { replays: false, goesLive: true, stores: true, usesCassette: true },
  passthrough: { replays: false, goesLive: true, stores: false, usesCassette: false },
}

/** What may differ between a recording and a request that matches it. */
export const TOLERANCES = ['now', 'uuid', 'ids', 'order', 'paths'] as const
export type Tolerated = (typeof TOLERANCES)[number]

/** The parts of a URL that count only on request. */
export const URL_PARTS = ['host', 'prefix'] as const
type UrlPart = (typeof URL_PARTS)[number]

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
