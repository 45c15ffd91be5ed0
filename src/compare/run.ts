// What is compared, wherever it comes from: a cassette, a file of samples, a live run, a golden or a corpus.
import { canonicalJson, type Json, mapStrings } from '../base/json/json.ts'
import { replaceVariables } from '../cassette/matching/variables.ts'

/** One reply of a model, or the error that came in its place. */
export interface Reply {
  /** The data set's case, or the child process, that asked. */
  part?: string
  /** A hash of the message that opened its conversation. */
  thread?: string
  text: string
  toolCalls: { name: string; arguments: Json }[]
  /** Only where it ended badly. */
  finishReason?: 'length' | 'refusal'
  error?: string
  /** The dates and ids in it that are this run's own, each with a mark such as `<now>`. */
  varying?: Record<string, string>
}

/** What one run of a test, or of one prompt, came to. */
export interface Run {
  /** One conversation after another, in the order in which they began. A judge's replies are not among them. */
  replies: Reply[]
  /** Absent where nothing checked it, or where it was chosen for passing, as a recording is. */
  passed?: boolean
}

/** The runs of one test or prompt on both sides of a change. The first of each side is the one to show. */
export interface Case {
  part?: string
  /** All that the user's side said. An answer that repeats it adds nothing. */
  question: string
  before: Run[]
  after: Run[]
  /** So many of the runs before, at their end, are samples, which were taken at another time than the others. */
  samples?: number
}

/** What each part of a test asked. The test's own calls stand under the empty name. */
export type Questions = Map<string, string>

export function runOfText(text: string, passed?: boolean): Run {
  return { replies: [{ text, toolCalls: [] }], passed }
}

export function mapReply(reply: Reply, change: (text: string) => string): Reply {
  const { text, toolCalls, error } = reply
  return {
    ...reply,
    text: change(text),
    toolCalls: toolCalls.map((call) => ({ ...call, arguments: mapStrings(call.arguments, change) })),
    ...(error !== undefined && { error: change(error) }),
  }
}

/** What a model says beside a tool call is no answer, and comes and goes. */
export function isAnswer({ toolCalls, finishReason }: Reply): boolean {
  return toolCalls.length === 0 || finishReason !== undefined
}

/** The runs with a mark for whatever is the own of any of them. A weekday that is today in one is then lost in none. */
function withMarks(runs: readonly Run[]): Run[] {
  const marks = new Map(
    runs.flatMap(({ replies }) => replies.flatMap(({ varying }) => Object.entries(varying ?? {}))),
  )
  if (marks.size === 0) return [...runs]
  const mark = (text: string): string =>
    replaceVariables(text, (variable) => marks.get(variable.text) ?? variable.text)
  return runs.map((run) => ({ ...run, replies: run.replies.map((reply) => mapReply(reply, mark)) }))
}

/** Conversations that start together may begin in any order. Where two runs have the same ones, this gives them one order. */
export function inOrderOf(model: readonly Reply[], replies: Reply[]): Reply[] {
  const places = new Map([...new Set(model.map(({ thread }) => thread))].map((thread, at) => [thread, at]))
  if (!replies.every(({ thread }) => places.has(thread))) return replies
  return replies.toSorted((a, b) => places.get(a.thread)! - places.get(b.thread)!)
}

/** A test as cases, since each case of a data set has a question and an answer of its own. */
export function casesOf(
  questions: Questions,
  before: readonly Run[],
  after: readonly Run[],
  samples = 0,
): Case[] {
  const byPart = ({ replies }: Run): Map<string, Reply[]> => {
    const parts = new Map<string, Reply[]>()
    for (const reply of replies)
      if (!parts.get(reply.part ?? '')?.push(reply)) parts.set(reply.part ?? '', [reply])
    return parts
  }
  const all = withMarks([...before, ...after]).map(byPart)
  const [old, fresh] = [all.slice(0, before.length), all.slice(before.length)]
  const parts = new Set([...old, ...fresh].flatMap((each) => [...each.keys()]))
  return [...parts].map((part) => {
    const runsOf = (side: typeof old): Run[] =>
      side.map((each) => ({ replies: inOrderOf(all[0]!.get(part) ?? [], each.get(part) ?? []) }))
    return {
      ...(part && { part }),
      question: questions.get(part) ?? '',
      before: runsOf(old),
      after: runsOf(fresh),
      samples,
    }
  })
}

export function describeToolCall({ name, arguments: given }: Reply['toolCalls'][number]): string {
  return `${name}(${typeof given === 'string' ? given : canonicalJson(given)})`
}

/** All that a reply did, for a reader. */
export function describeReply({ text, toolCalls, error }: Reply): string {
  return [error ?? text, ...toolCalls.map(describeToolCall)].filter(Boolean).join('\n')
}
