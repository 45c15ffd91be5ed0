import { existsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readCalls } from '../../cassette/changes/pair-calls.ts'
import { type Charge, chargeOf } from '../../cassette/charge.ts'
import { BLOB_FOLDER } from '../../cassette/format/blobs.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { readingOf } from '../../cassette/reply.ts'
import { isToolTraffic } from '../../cassette/tool-traffic.ts'
import { type SampleRules, samplesFor, samplesPathOf, type UnusedSamples } from '../../compare/samples.ts'
import { totalUsage, type Usage, usageOf } from '../../models/usage.ts'
import { modelOf } from '../../providers/model.ts'
import { readRequest } from '../../providers/request-readers.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { blobsNamedIn } from './unused-blobs.ts'

export interface Totals extends Usage {
  /** With the samples, and the blobs that are named. */
  bytes: number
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
  const charges: Charge[] = []
  for (const call of calls) {
    if (isToolTraffic(call)) {
      charges.push({ isFree: true, durationMs: call.metadata.durationMs })
      continue
    }
    const { output } = readingOf(call)
    charges.push(chargeOf(call, output))
    const model = charges.at(-1)!.bill?.model ?? modelOf(call.request)
    // A judge's tools are no part of the application.
    for (const { name, builtIn } of (!call.metadata.metric && readRequest(call.request)?.tools) || [])
      if (!builtIn) offered.add(name)
    for (const { name } of output?.toolCalls ?? []) called.add(name)
    if (model !== undefined) models.add(model)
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
    ...(await usageOf(charges)),
    bytes: sizeOf(filesOf(path)),
  }
}

export function totalsOf(summaries: Summary[]): Totals {
  // Cassettes share their blobs.
  return { ...totalUsage(summaries), bytes: sizeOf(new Set(summaries.flatMap(({ path }) => filesOf(path)))) }
}

/** The tools that are offered in some of these recordings, and called in none. */
export function neverCalled(summaries: Summary[]): string[] {
  const called = new Set(summaries.flatMap(({ tools }) => tools.called))
  return [...new Set(summaries.flatMap(({ tools }) => tools.offered))]
    .filter((name) => !called.has(name))
    .sort()
}
