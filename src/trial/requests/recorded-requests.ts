import { canonicalJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { roleOf } from '../../cassette/call-role.ts'
import type { ReadCall } from '../../cassette/changes/pair-calls.ts'
import { runOfCalls } from '../../compare/read-run.ts'
import { inOrderOf, isAnswer, type Reply, type Run } from '../../compare/run.ts'
import {
  type SampleRules,
  samplesFor,
  samplesPathOf,
  wholeRuns,
  type UnusedSamples,
} from '../../compare/samples.ts'
import type { MatchRules } from '../../config/config.ts'
import { modelOf } from '../../providers/model.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { type Asked, askedOf } from '../choose-calls.ts'
import type { TestName } from '../evidence.ts'
import { cassettesIn } from '../recorded-cassettes.ts'

/** One distinct request in the cassettes, with every answer that they hold for it. */
export interface RecordedAsk extends Asked {
  id: string
  /** A metric asked it, and not the application. */
  isJudge: boolean
  request: RecordedRequest
  /** The calls before it in its first cassette. */
  earlier: ReadCall[]
  calls: ReadCall[]
  names: TestName[]
  /** What the samples of its test replied at the same step. */
  samples?: Run[]
}

// Only calls that ask for an answer are sent again. Others upload, start jobs or delete.
const GENERATES =
  /(?:\/(?:completions|responses|interactions|messages|chat|generate|language-model|converse[a-z-]*|invoke[a-z-]*)|(?::|%3A)(?:stream)?(?:generateContent|rawPredict))\/?$/i
// A message that is added to a thread or a conversation is only stored there.
const STORES = /\/(?:threads|conversations)\//

function isAsking({ request, metadata, output }: ReadCall): boolean {
  const { pathname } = new URL(request.url)
  const isWhole = output !== undefined && output.finishReason !== 'error' && metadata.cutShort === undefined
  return (
    request.method === 'POST' &&
    request.json !== undefined &&
    isWhole &&
    GENERATES.test(pathname) &&
    !STORES.test(pathname)
  )
}

/** For each call that opens its case or gives an answer, the same reply of each sample. Steps between differ from run to run. */
function samplesByCall(
  calls: readonly ReadCall[],
  runs: readonly Run[],
  rules: MatchRules,
): Map<ReadCall, Reply[]> {
  const callOf = new Map<Reply, ReadCall>()
  const recorded = runOfCalls(calls, rules, (reply, call) => (callOf.set(reply, call), reply))
  const found = new Map<ReadCall, Reply[]>()
  for (const part of new Set(recorded.replies.map((reply) => reply.part))) {
    const [own = [], ...sampled] = [recorded, ...runs].map(({ replies }) =>
      replies.filter((reply) => reply.part === part),
    )
    const others = sampled.map((replies) => inOrderOf(own, replies))
    const answers = own.filter(isAnswer)
    const alike = others
      .map((replies) => replies.filter(isAnswer))
      .filter(({ length }) => length === answers.length)
    for (const [at, answer] of answers.entries())
      found.set(
        callOf.get(answer)!,
        alike.map((each) => each[at]!),
      )
    found.set(
      callOf.get(own[0]!)!,
      others.flatMap((replies) => replies[0] ?? []),
    )
  }
  return found
}

/** `skipped` counts the calls with no answer to compare. */
export function readRequests(
  folder: string,
  only: string | undefined,
  rules: SampleRules,
): { asks: RecordedAsk[]; skipped: number; unusedSamples: UnusedSamples[] } {
  const asks = new Map<string, RecordedAsk>()
  const unusedSamples: UnusedSamples[] = []
  let skipped = 0
  for (const { path, file, title, calls } of cassettesIn(folder, only)) {
    const { samples, unused } = samplesFor(samplesPathOf(path), calls, rules)
    const sampled = samples && samplesByCall(calls, wholeRuns(samples), rules)
    if (unused !== undefined) unusedSamples.push(unused)
    for (const call of calls.filter(({ tool }) => tool === undefined)) {
      const { request, metadata, number } = call
      const model = modelOf(request)
      if (!isAsking(call) || model === undefined) {
        skipped++
        continue
      }
      const id = sha256(
        canonicalJson([new URL(request.url).pathname, request.headers ?? {}, request.json ?? null]),
      )
      const isJudge = roleOf(request, metadata.metric) === 'judge'
      const ask = asks.get(id) ?? {
        id,
        ...askedOf(model, new URL(request.url)),
        earlier: calls.slice(0, number - 1),
        isJudge,
        request,
        calls: [],
        names: [],
      }
      ask.calls.push(call)
      ask.names.push({ file, title, call: number })
      if (sampled?.get(call)?.length)
        ask.samples = [
          ...(ask.samples ?? []),
          ...sampled.get(call)!.map(({ part: _part, ...reply }) => ({ replies: [reply] })),
        ]
      asks.set(id, ask)
    }
  }
  return { asks: [...asks.values()], skipped, unusedSamples }
}
