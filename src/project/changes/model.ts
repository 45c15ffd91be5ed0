// What differs between a commit and the working tree. Paths are from the project's root, with forward slashes.
import type { Json } from '../../base/json/json.ts'
import { type Change, CHANGE_KINDS, type ChangeKind } from '../../compare/change.ts'
import type { Finding, SuiteVerdict } from '../../compare/finding.ts'
import type { UnusedSamples } from '../../compare/samples.ts'
import type { BaselineComparison } from '../../eval/baseline/compare.ts'
import type { Usage } from '../../models/usage.ts'
import type { PendingTest } from '../review/review.ts'

/** A file as a commit has it, or else as the working tree does. The path of a pending file ends in `.new`. */
export interface FileVersion {
  path: string
  commit?: string
}

/** Something that could not be read. The message has the cause and the fix, and all else is still there. */
export interface Problem {
  file?: string
  message: string
}

/** Two texts at one place. A side is absent where it has nothing there. Values other than text are JSON. */
export interface Edit {
  /** Such as `the system prompt`, `the answer` or `tools[*].function.strict`. */
  place: string
  /** It is in a text for the model, or is a whole message or tool, and is no mere field of the request. */
  isContent?: boolean
  /** An image or a sound has taken another's place, and the texts only stand for them. */
  isMedia?: boolean
  before?: string
  after?: string
}

/** One edit to requests, with every test that has it. A test may have several. */
export interface Cause {
  id: string
  /** One line: `System prompt: brief → thorough`. */
  summary: string
  /** As the first test has it. Absent for a cause such as "no cassette yet". */
  edit?: Edit
  /** The ids of its tests. */
  tests: string[]
}

/** The kind of a test's worst change. `reworded` is all that chance explains, and `same` a change of requests alone. */
export type Behaviour = ChangeKind | 'same'

export const BEHAVIOURS: readonly Behaviour[] = [...CHANGE_KINDS, 'same']

export type Status = 'changed' | 'added' | 'removed' | 'renamed'

export interface TestChange {
  /** The path of its cassette, without a pending ending. */
  id: string
  title: string
  /** The test file. A cassette that was named by hand has none. */
  file?: string
  status: Status
  /** The earlier title of a renamed test. */
  renamedFrom?: string
  before?: FileVersion
  after?: FileVersion
  /** Absent for a test that is added or removed. */
  behaviour?: Behaviour
  /** The worst first. For a test that is only `reworded`, what differs all the same. */
  changes: Change[]
  /** What the test's earlier samples came to, where it has any that hold. */
  samples?: { passed: boolean; text: string }[]
  /** The samples in the working tree do not hold for the new recording. */
  needsSamples?: true
  /** The ids of its causes. */
  causes: string[]
  /** How many of its calls keep a reply that was given to another request. */
  amended: number
  usage: { before?: Usage; after?: Usage }
}

interface FileChange {
  /** Its path, without a pending ending. */
  id: string
  status: Status
  before?: FileVersion
  after?: FileVersion
}

export interface GoldenChange extends FileChange {
  /** The id that its test has or would have, where the golden is named after one. */
  test?: string
  mode: string
  /** The place of the whole value is empty. */
  edits: Edit[]
}

export interface BaselineFileChange extends FileChange {
  name: string
  comparison: BaselineComparison
}

export interface Changes {
  version: 1
  /** As it was given. */
  ref: string
  /** Absent where git could not give it. `problems` then says why, and only pending files are compared. */
  commit?: string
  /** What moved across the tests beyond chance. */
  findings: Finding[]
  /** Absent where no test has replies on both sides to compare. */
  suite?: SuiteVerdict
  /** Samples that could not be used. */
  unusedSamples: UnusedSamples[]
  /** The one with most tests first. */
  causes: Cause[]
  /** The worst first. A test that differs only in ids, times and stream chunking is not here. */
  tests: TestChange[]
  goldens: GoldenChange[]
  baselines: BaselineFileChange[]
  /** The ids of all tests with an amended call, changed or not. */
  amended: string[]
  pending: PendingTest[]
  /** Of the tests that both sides have and that changed. */
  usage: { before: Usage; after: Usage }
  problems: Problem[]
}

/** One message that a call sends. */
export interface Message {
  role: 'user' | 'assistant' | 'tool'
  text: string
  toolCalls?: { name: string; arguments: Json }[]
  /** The tool whose result this is. */
  tool?: string
  /** `blob` is the name to give `readImage`. Only a PNG, JPEG, GIF or WebP image inside the request has one. */
  media?: { type: string; blob?: string }[]
}

export interface Answer {
  text: string
  reasoning?: string
  toolCalls: { name: string; arguments: Json }[]
  finishReason?: string
}

/** One call of a cassette, less what the call that it continues has shown. */
export interface ConversationStep {
  /** In its cassette, from 1. */
  number: number
  /** `other` is a request that asks for no answer, such as one for embeddings. */
  kind: 'llm' | 'tool' | 'other'
  /** A tool's name, or else the method and the path. */
  name: string
  run?: string
  /** The number of the call whose conversation this one carries on. */
  continues?: number
  model?: string
  /** These three are absent where they are as in the call that it continues. */
  system?: string
  tools?: { name: string; description?: string; parameters?: Json }[]
  settings?: Record<string, Json>
  messages: Message[]
  answer?: Answer
  /** For `tool` and `other`, what went in and what came out, as text. */
  input?: string
  output?: string
  /** Why there is no whole answer: `HTTP 429: …`. */
  error?: string
  usage: Usage
  /** When the first event of a stream came. */
  firstEventMs?: number
  amended?: true
}

/** Two cassettes side by side, call by call. With one cassette, each row has that side alone. */
export interface Conversation {
  rows: { before?: ConversationStep; after?: ConversationStep; differs: boolean }[]
}

/** A call as it was stored, with whole requests. Bytes and long base64 texts give way to a note of their size. */
export interface Exchange {
  request: Json
  response: Json
  metadata: Json
}
