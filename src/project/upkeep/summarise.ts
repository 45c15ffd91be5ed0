import { existsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readCalls } from '../../cassette/changes/pair-calls.ts'
import { BLOB_FOLDER } from '../../cassette/format/blobs.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { isError, readingOf } from '../../cassette/reply.ts'
import { isToolTraffic } from '../../cassette/tool-traffic.ts'
import { type SampleRules, samplesFor, samplesPathOf, type UnusedSamples } from '../../compare/samples.ts'
import { costOf } from '../../eval/cost.ts'
import { billOf, usesNoTokens } from '../../providers/billing/bill.ts'
import { modelOf } from '../../providers/model.ts'
import { readRequest } from '../../providers/request-readers.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { blobsNamedIn } from './unused-blobs.ts'

export interface Totals {
  calls: number
  /** With the samples, and the blobs that are named. */
  bytes: number
  inputTokens: number
  outputTokens: number
  /** US dollars at list prices, for the calls that have one. */
  cost: number
  /** Good replies that give no usage, or whose model has no known price. */
  unpricedCalls: number
  /** How long the calls took when they were recorded. */
  durationMs: number
}

export interface Summary extends Totals {
  path: string
  test?: string
  models: string[]
  /** The application's tools that a model was offered, and those that it called. */
  tools: { offered: string[]; called: string[] }
  /** Of its oldest call. */
  recordedAt?: string
  /** How many of its calls `llmh amend` has changed, if any. */
  amended?: number
  /** How many samples hold for it, or why those beside it are not used. */
  samples?: number | UnusedSamples['why']
}

const NOTHING: Totals = {
  calls: 0,
  bytes: 0,
  inputTokens: 0,
  outputTokens: 0,
  cost: 0,
  unpricedCalls: 0,
  durationMs: 0,
}

export function oldestOf(calls: Interaction[]): string | undefined {
  return calls.map(({ metadata }) => metadata.recordedAt).sort((a, b) => Date.parse(a) - Date.parse(b))[0]
}

function blobsOf(path: string): string[] {
  return blobsNamedIn(path).map((name) => join(dirname(path), BLOB_FOLDER, name))
}

const filesOf = (path: string): string[] => [path, samplesPathOf(path), ...blobsOf(path)]

function sizeOf(paths: Iterable<string>): number {
  return [...paths].reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0)
}

export async function summarise(path: string, rules: SampleRules): Promise<Summary> {
  const { test, calls } = readCassette(path) ?? { calls: [] }
  const [models, offered, called] = [new Set<string>(), new Set<string>(), new Set<string>()]
  const totals = { ...NOTHING, calls: calls.length, bytes: sizeOf(filesOf(path)) }
  for (const call of calls) {
    totals.durationMs += call.metadata.durationMs
    if (isToolTraffic(call)) continue
    const { output } = readingOf(call)
    const bill = billOf(call.request, call.response, output)
    const model = bill?.model ?? modelOf(call.request)
    const cost = bill ? await costOf({ ...bill, model }) : usesNoTokens(call.request) ? 0 : undefined
    // A judge's tools are no part of the application.
    for (const { name, builtIn } of (!call.metadata.metric && readRequest(call.request)?.tools) || [])
      if (!builtIn) offered.add(name)
    for (const { name } of output?.toolCalls ?? []) called.add(name)
    if (model !== undefined) models.add(model)
    totals.inputTokens += bill?.usage?.inputTokens ?? 0
    totals.outputTokens += bill?.usage?.outputTokens ?? 0
    totals.cost += cost ?? 0
    totals.unpricedCalls += Number(cost === undefined && !isError(call))
  }
  const amended = calls.filter(({ metadata }) => metadata.amended).length || undefined
  const { samples, unused } = existsSync(samplesPathOf(path))
    ? samplesFor(samplesPathOf(path), readCalls(calls), rules)
    : {}
  return {
    path,
    test,
    models: [...models],
    tools: { offered: [...offered], called: [...called] },
    recordedAt: oldestOf(calls),
    amended,
    samples: samples?.runs.length ?? unused?.why,
    ...totals,
  }
}

export function totalsOf(summaries: Summary[]): Totals {
  const totals = { ...NOTHING }
  for (const summary of summaries)
    for (const key of Object.keys(totals) as (keyof Totals)[]) totals[key] += summary[key]
  // Cassettes share their blobs.
  return { ...totals, bytes: sizeOf(new Set(summaries.flatMap(({ path }) => filesOf(path)))) }
}

/** The tools that are offered in some of these recordings, and called in none. */
export function neverCalled(summaries: Summary[]): string[] {
  const called = new Set(summaries.flatMap(({ tools }) => tools.called))
  return [...new Set(summaries.flatMap(({ tools }) => tools.offered))]
    .filter((name) => !called.has(name))
    .sort()
}
