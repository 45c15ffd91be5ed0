// What a worker, a child process or a server is told of the test that it works for.
import { entryPoint } from '../../base/files/installed-file.ts'
import { isObject } from '../../base/json/json.ts'
import { sharedState } from '../../base/shared-state.ts'
import type { Command } from '../../base/terminal/command.ts'
import type { Config, Mode } from '../../config/config.ts'
import { type Settings, settingsFor } from '../../config/settings.ts'
import type { ChildrenNote } from '../../recording/call-journal.ts'
import type { LoggedCall } from '../../scope/call-log.ts'
import type { CallPlan } from '../../scope/call.ts'
import type { CallReport } from '../../scope/parent-link.ts'
import type { Scope } from '../../scope/scope.ts'
import type { MissNote } from '../../scope/test-notes.ts'
import type { RecordedResponse } from '../../wire/message.ts'

/** A process gets its setup in this variable, and a worker under this key of its environment data. */
export const CHILD_SETUP = 'LLMH_INTERNAL_CHILD'

/** In a test's folder, once it has ended. */
export const ENDED = 'ended'

export interface TestSetup {
  /** Where the test's children leave their journals. */
  folder: string
  note?: ChildrenNote
  cassettePath: string
  usedBy?: string
  run?: string
  /** The recorded tool that started the child. */
  within?: string
  isShared: boolean
  clockShift: number
  commands: Record<Mode, Command>
  settings: Pick<Settings, 'root' | 'mode' | 'toolsMode' | 'update' | 'ci' | 'mayWrite' | 'hosts' | 'trial'>
  /** The options of a `withCassette`, as `packOptions` gives them. */
  options: string
  /** The ports of servers in the children above this one. */
  ports: number[]
  /** Set where the work is for a request of the test's. */
  request?: RequestSetup
}

export interface RequestSetup {
  /** Names the test, or the part of it, that sent the request. */
  sender: number
  /** Where the test's process answers questions about a call. */
  socket: string
  /** The process of the test runner. */
  runner: string
  /** What the run was started with. A test may have another mode. */
  runMode: Mode
  /** The runner starts its servers itself, so an older one is left over. */
  startsServers: boolean
}

export interface ChildSetup extends TestSetup {
  /** The parent's own values. A child with others is a run of its own, if it loads llmh itself. */
  inherited: { LLMH_MODE?: string; NODE_TEST_CONTEXT?: string }
  /** The parent is no test but a launcher, such as npm with llmh in NODE_OPTIONS. */
  fromLauncher: boolean
  /** Those that a runner's sandbox holds, where the child inherits the real environment. */
  placeholders: Record<string, string>
  /** The variables that lead to llmh's proxy, each with the value that it had. A child with llmh needs no proxy. */
  proxied?: Record<string, [given: string, before?: string]>
  /** A worker's flags as they would be without llmh. */
  execArgv?: string[]
}

/** Set where this process or thread is a child. Its scope is made on first use. */
export const child = sharedState(
  'child',
  (): { setup?: ChildSetup; scope?: () => Scope; isOwnRun?: boolean } => ({}),
)

/** What a runner has said of this process. */
export const testProcess = sharedState('test-process', () => ({
  runsTests: (): boolean => false,
  /** It has llmh from a set-up file, and so the runner's main process may have none. */
  mayHaveBareRunner: false,
  hasRegistered: false,
}))

export const preloadPath = (): string => entryPoint('child-preload', '.cjs')

/** What llmh adds to NODE_OPTIONS, where a backslash escapes the next character inside quotes. */
export const preloadOption = (): string => `--require "${preloadPath().replace(/["\\]/g, '\\$&')}"`

/** What a child tells its test, through a journal in the test's folder. */
export type ChildEntry =
  | CallReport
  | { kind: 'failure'; code: string; message: string; note?: MissNote }
  | { kind: 'warning'; message: string }
  | ShownCall
  /** A server has work under way for the test, from which a call may come. */
  | { kind: 'busy'; isBusy: boolean }

/** A server's call as the test's log is to show it. A later entry with the same `id` replaces an earlier one. */
export interface ShownCall extends Pick<
  LoggedCall,
  'source' | 'isTool' | 'isInTool' | 'isListening' | 'replacedBy' | 'number' | 'seen'
> {
  kind: 'shown'
  id: number
  sender: number
  isRunning: boolean
}

/** What a server asks the test's process. It holds what no file may, and so goes through a socket. */
export interface Question {
  kind: 'plan' | 'script'
  sender: number
  call: { method: string; url: string; headers: [string, string][]; body: string }
}

export interface Answer {
  plan?: CallPlan
  reply?: RecordedResponse
  error?: { code: string; message: string }
}

// The options of a `withCassette` hold for its children too, and so must cross to another process.

interface Options {
  config: Config
  /** The options that hold a function, which cannot cross. */
  lost: string[]
}

/** The keys in which `settings` differ from the config file. */
export function packOptions({ root, config }: Settings): string {
  const file = settingsFor(root).config
  const own = Object.entries(config).filter(([key, value]) => value !== file[key as keyof Config])
  const lost = own.filter(([, value]) => [value].flat().some((each) => typeof each === 'function'))
  const options: Options = {
    config: Object.fromEntries(own.filter((entry) => !lost.includes(entry))),
    lost: lost.map(([key]) => key),
  }
  const { isRegExp } = process.getBuiltinModule('node:util').types
  return JSON.stringify(options, (_key, value: unknown) =>
    isRegExp(value) ? { regExp: value.source, flags: value.flags } : value,
  )
}

export function unpackOptions(text: string): Options {
  return JSON.parse(text, (_key, value: unknown) =>
    isObject(value) && typeof value.regExp === 'string'
      ? new RegExp(value.regExp, String(value.flags))
      : value,
  ) as Options
}
