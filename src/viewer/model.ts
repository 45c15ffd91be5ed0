// What the page is given. The page imports this file, so it may import no code that needs Node.
import type { Json } from '../base/json/json.ts'
import type { Finding } from '../compare/finding.ts'
import type { Comparison, TaskDrift } from '../drift/drift-report.ts'
import type { Changes, FileVersion } from '../project/changes/model.ts'
import type { LastRun } from '../project/last-run/model.ts'
import type { Decided } from '../project/review/decide.ts'
import type { PendingTest } from '../project/review/review.ts'
import type { Tone } from '../reports/drift/wording.ts'
import type { TrialReport } from '../trial/report.ts'

/** A report with its opening sentence, in the words that the terminal has for it. */
type Headed<Report> = Report & { headline: string }

/** `lead` is what follows that sentence. */
export type Opened<Report> = Headed<Report> & { lead: string }

export interface Effect extends Finding {
  /** The effect, its interval and its p-value in words. */
  figures: string
}

export interface TaskView extends TaskDrift {
  tone: Tone
  verdictText: string
  /** The terminal's columns, by their names. */
  cells: [name: string, value: string][]
  effects: Effect[]
  /** What explains a verdict that has no effects. */
  remarks: string[]
}

export interface DriftView extends Headed<Comparison> {
  method: string
  tasks: TaskView[]
}

/** Each part that is present gets a tab. */
export interface View {
  title: string
  changes?: Opened<Changes> & { effects: Effect[]; notes: string[] }
  run?: Opened<LastRun>
  drift?: DriftView
  trial?: Opened<TrialReport> & { effects: Effect[] }
  /** The last accept or reject, which can be taken back. */
  undo?: Decided
  /** Stands for the files as they were when the server read them. */
  stamp?: string
  /** Why a part is missing. */
  problems?: string[]
}

export interface BeforeAndAfter {
  before?: FileVersion
  after?: FileVersion
}

export interface Image {
  type: string
  base64: string
}

/** What is served or stored under a name: the value, or why it could not be read. */
export type Resource<Value = unknown> = { value: Value } | { error: string }

/** JSON in which equal parts stand once. See `pack`. */
export type Packed = (Exclude<Json, object> | number[] | { members: [key: string, node: number][] })[]

export interface Review {
  decision: 'accept' | 'reject'
  tests: PendingTest[]
}

const versionName = (file?: FileVersion): string => (file ? `${file.commit ?? ''}:${file.path}` : '')

/** The names under which the page asks for data. They are looked up, and never read as paths. */
export const NAMES = {
  view: 'view',
  stamp: 'stamp',
  conversation: ({ before, after }: BeforeAndAfter): string =>
    `conversation ${JSON.stringify([before, after].map(versionName))}`,
  exchanges: (cassette: FileVersion): string => `exchanges ${versionName(cassette)}`,
  image: (blob: string): string => `image ${blob}`,
}
