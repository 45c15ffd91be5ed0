// What a test came to in a few live runs, kept beside its cassette. They show what varies by itself. Replay never reads them.
import { isLlmhError, LlmhError } from '../base/errors.ts'
import { writeAtomically } from '../base/files/atomic-write.ts'
import { displayPath, displayPlace } from '../base/files/paths.ts'
import { readJsonFile } from '../base/json/json-file.ts'
import { formatPath, omitPath } from '../base/json/json-path.ts'
import { canonicalJson, type Json, mapStrings, parseJson, stringifyJson } from '../base/json/json.ts'
import { amount, anything, findFlaw, flag, having, is, listOf, oneOf, refined, text } from '../base/schema.ts'
import { sha256 } from '../base/sha256.ts'
import { printable } from '../base/terminal/printable.ts'
import type { ReadCall } from '../cassette/changes/pair-calls.ts'
import { steadyRequest } from '../cassette/changes/request-differences.ts'
import { maskVariables } from '../cassette/matching/tolerance.ts'
import type { MatchRules } from '../config/config.ts'
import type { Settings } from '../config/settings.ts'
import type { Usage } from '../models/usage.ts'
import { modelOf } from '../providers/model.ts'
import { readInput } from '../providers/read-request.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { askingCalls, callsByPart } from './read-run.ts'
import { mapReply, type Run } from './run.ts'

import * as v from 'valibot'

const VERSION = 1
const SAMPLES_ENDING = '.samples.json'

export interface SampledRun extends Run {
  passed: boolean
  /** The frozen tool at which it stopped, and so came to no result. */
  stoppedAt?: string
  /** The hashes of values that it gave to `stable` goldens. It counts as passed only once they are approved. */
  proposed?: string[]
  usage?: Usage
}

/** What samples are taken of, and so must still be true of the cassette. */
interface Basis {
  models: string[]
  /** A hash of how the test opens. */
  requests: string
}

export interface Samples extends Basis {
  /** ISO 8601. */
  sampledAt: string
  runs: SampledRun[]
}

export const isSamples = (path: string): boolean => path.endsWith(SAMPLES_ENDING)
export const samplesPathOf = (cassette: string): string => cassette.replace(/\.yaml$/, SAMPLES_ENDING)
export const cassetteOfSamples = (path: string): string => `${path.slice(0, -SAMPLES_ENDING.length)}.yaml`

/**
 * Later requests hold earlier replies, and so differ in every recording. Those that count are the first of the test and of
 * each of its data set's cases, and the system prompt and the tools of every conversation.
 */
export function basisOf(calls: readonly ReadCall[], rules: MatchRules): Basis {
  const steady = ({ request, metadata }: ReadCall): RecordedRequest => {
    const { body = null } = steadyRequest(request, rules)
    return { ...request, json: mapStrings(body, (text) => maskVariables(text, metadata, rules.tolerate)) }
  }
  const parts = [...callsByPart(calls)].map(([part, own]) => {
    const [first, ...others] = own.filter(({ continues }) => continues === undefined).map(steady)
    const setUps = others
      .map((request) => readInput(request))
      .map((input) => canonicalJson([input?.system ?? '', input?.tools ?? []] as Json))
    return canonicalJson([part, omitPath(first?.json ?? null, ['model']), [...new Set(setUps)].sort()])
  })
  const models = askingCalls(calls).flatMap(({ request }) => modelOf(request) ?? [])
  return { models: [...new Set(models)].sort(), requests: sha256(parts.sort().join('\n')).slice(0, 24) }
}

const REPLY = having(
  { text, toolCalls: listOf(having({ name: text, arguments: anything })) },
  {
    part: text,
    thread: text,
    error: text,
    finishReason: oneOf(['length', 'refusal']),
    varying: v.record(v.string(), text),
  },
)
const USAGE = having(
  { calls: amount, inputTokens: amount, outputTokens: amount },
  { cost: amount, unpriced: amount, durationMs: amount },
)
const FILE = having({
  version: is(String(VERSION), (value) => value === VERSION),
  sampledAt: is('a time', (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value))),
  models: listOf(text),
  requests: text,
  runs: refined<unknown[]>(
    listOf(
      having(
        { passed: flag, replies: listOf(REPLY) },
        { stoppedAt: text, proposed: listOf(text), usage: USAGE },
      ),
    ),
    (runs) => runs.length === 0 && 'is empty',
  ),
})

function damaged(path: string, problem: string, line?: number): LlmhError {
  return new LlmhError('LLMH_BAD_SAMPLES', printable(`${displayPlace(path, line)} is damaged: ${problem}.`), {
    fix: ' Restore it from git, or take the samples again with "npx llmh sample -- COMMAND", where COMMAND runs its test.',
  })
}

/** Nothing where there is no such file. */
export function readSamples(path: string): Samples | undefined {
  const file = readJsonFile(path, { version: VERSION, subject: 'it', damaged, parse: parseJson })
  const flaw = file === undefined ? undefined : findFlaw(FILE, file)
  if (flaw !== undefined)
    throw damaged(path, `${flaw.path.length === 0 ? 'it' : formatPath(flaw.path)} ${flaw.problem}`)
  return file as Samples | undefined
}

export function writeSamples(path: string, { sampledAt, models, requests, runs }: Samples): void {
  writeAtomically(path, `${stringifyJson({ version: VERSION, sampledAt, models, requests, runs }, 2)}\n`)
}

/** Samples that are there, and are not used. */
export interface UnusedSamples {
  path: string
  why: 'damaged' | 'out-of-date' | 'other-model'
  /** Names the file, the cause and the fix. */
  message: string
}

export type SampleRules = MatchRules & Pick<Settings, 'scrubText'>

/** The samples in `path` if they hold for the recording `calls`, or else why they do not. `read` may read a commit's. */
export function samplesFor(
  path: string,
  calls: readonly ReadCall[],
  rules: SampleRules,
  read: () => Samples | undefined = () => readSamples(path),
  advice = 'Take the samples again with "npx llmh sample -- COMMAND".',
): { samples?: Samples; unused?: UnusedSamples } {
  let samples: Samples | undefined
  try {
    samples = read()
  } catch (error) {
    if (!isLlmhError(error)) throw error
    return { unused: { path: displayPath(path), why: 'damaged', message: error.message } }
  }
  if (samples === undefined) return {}
  const { models, requests } = basisOf(calls, rules)
  const unused = (why: UnusedSamples['why'], cause: string): { unused: UnusedSamples } => ({
    unused: {
      path: displayPath(path),
      why,
      message: printable(`${displayPath(path)} ${cause}. ${advice}`),
    },
  })
  if (calls.length > 0 && samples.models.join() !== models.join())
    return unused(
      'other-model',
      `is from ${samples.models.join(', ')}, and the recording from ${models.join(', ')}`,
    )
  if (samples.requests !== requests)
    return unused('out-of-date', 'is out of date, since its test now opens with other requests')
  // A scrubber or a credential may be newer than they are.
  const runs = samples.runs.map((run) => ({
    ...run,
    replies: run.replies.map((reply) => mapReply(reply, rules.scrubText)),
  }))
  return { samples: { ...samples, runs } }
}

/** The runs that came to an end, as what else the test may come to. */
export function wholeRuns({ runs }: Pick<Samples, 'runs'>): Run[] {
  return runs.filter(({ stoppedAt }) => stoppedAt === undefined).map(({ replies }) => ({ replies }))
}

/** Those that stand beside a recording, which passed. Where none did, as under an exact golden, failing says nothing of them. */
export function soundRuns({ runs }: Pick<Samples, 'runs'>): Run[] {
  const passing = runs.filter(({ passed }) => passed)
  return wholeRuns({ runs: passing.length > 0 ? passing : runs })
}
