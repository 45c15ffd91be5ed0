import { posix, resolve } from 'node:path'
import { slashedPath } from '../../base/files/paths.ts'
import { pairByKeys } from '../../base/pair-by-keys.ts'
import { sha256 } from '../../base/sha256.ts'
import { truncate } from '../../base/terminal/text.ts'
import { openingOf, type ReadCall } from '../../cassette/changes/pair-calls.ts'
import { steadyRequest } from '../../cassette/changes/request-differences.ts'
import { chargeOf } from '../../cassette/charge.ts'
import { shortTextOf } from '../../cassette/matching/request-key.ts'
import { describeReply } from '../../compare/run.ts'
import {
  type Samples,
  samplesFor,
  samplesPathOf,
  soundRuns,
  type UnusedSamples,
  readSamples,
} from '../../compare/samples.ts'
import { Suite } from '../../compare/suite.ts'
import type { Settings } from '../../config/settings.ts'
import { fileOfFolder } from '../../scope/scope-name.ts'
import type { Causes } from './causes.ts'
import type { FilePair } from './changed-files.ts'
import type { Listing, ReadVersion } from './commit-files.ts'
import type { FileVersion, TestChange } from './model.ts'
import { readRecording } from './read-recording.ts'
import { recordingChanges } from './recording-changes.ts'
import { type Usage, usageOf } from '../../models/usage.ts'

export interface Context {
  /** A package's, but for the root, which is its workspace's. */
  settings: Settings
  /** The package's folder, from that root. */
  folder: string
  read: ReadVersion
  /** The files that the commit has. */
  listed: Listing
  causes: Causes
  suite: Suite
  unusedSamples: UnusedSamples[]
}

interface Recording {
  title: string
  calls: ReadCall[]
}

const LONGEST_SAMPLE = 5000

function recordingAt(file: FileVersion | undefined, { read }: Context): Recording | undefined {
  const { test, calls = [] } = file === undefined ? {} : read(file, readRecording)
  // A pending file without calls stands for the removal of its cassette.
  return file && calls.length > 0 ? { title: test ?? file.path, calls } : undefined
}

function usageIn({ calls }: Recording): Promise<Usage> {
  return usageOf(calls.filter(({ tool }) => tool === undefined).map((call) => chargeOf(call, call.output)))
}

/** The samples that the commit has for the old recording, or else those that were taken of it since. */
function samplesAt(
  before: FileVersion,
  old: ReadCall[],
  fresh: ReadCall[],
  context: Context,
): Samples | undefined {
  const { settings, read, listed, unusedSamples } = context
  const path = samplesPathOf(before.path)
  const commit = listed.has(path) ? before.commit : undefined
  const { samples, unused } = samplesFor(
    resolve(settings.root, path),
    old,
    settings,
    () => read({ path, commit }, readSamples),
    commit && 'This is the file as that commit has it, so new samples serve only the next change.',
  )
  if (commit !== undefined && unused !== undefined) unusedSamples.push(unused)
  if (commit !== undefined) return samples
  if (unused?.why === 'damaged') unusedSamples.push(unused)
  // Samples that are newer than the new recording would take its changes for chance.
  const recordedAt = Math.max(...fresh.map(({ metadata }) => Date.parse(metadata.recordedAt)))
  return samples && Date.parse(samples.sampledAt) <= recordedAt ? samples : undefined
}

async function compareBoth(
  pair: FilePair,
  old: ReadCall[],
  fresh: ReadCall[],
  context: Context,
): Promise<Partial<TestChange>> {
  const { settings, causes, suite } = context
  const samples = samplesAt(pair.before!, old, fresh, context)
  const { compared, cases, changes, behaviour } = recordingChanges(
    old,
    fresh,
    samples ? soundRuns(samples) : [],
    settings,
  )
  // An amended or renamed test has not been asked again, and so is no evidence that nothing moved.
  const timesOf = (calls: ReadCall[]): string =>
    calls.map(({ metadata }) => `${metadata.recordedAt} ${metadata.durationMs}`).join()
  if (behaviour !== 'same' || timesOf(old) !== timesOf(fresh)) for (const each of cases) await suite.add(each)
  const { unused } = samplesFor(resolve(settings.root, samplesPathOf(pair.id)), fresh, settings)
  return {
    behaviour,
    changes,
    causes: causes.add(
      pair.id,
      compared.flatMap(({ edits }) => edits),
    ),
    ...(samples && {
      samples: samples.runs.map(({ passed, replies }) => ({
        passed,
        text: truncate(replies.map(describeReply).join('\n'), LONGEST_SAMPLE),
      })),
    }),
    ...(unused && { needsSamples: true }),
  }
}

/** How one test has changed, or nothing where it has not. */
export async function compareTest(pair: FilePair, context: Context): Promise<TestChange | undefined> {
  const { settings } = context
  const [old, fresh] = [recordingAt(pair.before, context), recordingAt(pair.after, context)]
  const { title } = fresh ?? old ?? {}
  if (title === undefined) return undefined
  const file = fileOfFolder(
    posix.dirname(slashedPath(settings.cassettesDir, resolve(settings.root, pair.id))),
  )
  const countAmended = ({ calls }: Recording): number =>
    calls.filter(({ metadata }) => metadata.amended).length
  const test: TestChange = {
    ...pair,
    title,
    ...(file && { file: posix.join(context.folder, file) }),
    status: old === undefined ? 'added' : fresh === undefined ? 'removed' : 'changed',
    changes: [],
    causes: [],
    amended: fresh === undefined ? 0 : countAmended(fresh),
    usage: {},
  }
  if (old && fresh) {
    Object.assign(test, await compareBoth(pair, old.calls, fresh.calls, context))
    if (pair.before?.path !== pair.id) Object.assign(test, { status: 'renamed', renamedFrom: old.title })
    else if (test.behaviour === 'same' && test.causes.length === 0 && test.amended <= countAmended(old))
      return undefined
  }
  test.usage = { ...(old && { before: await usageIn(old) }), ...(fresh && { after: await usageIn(fresh) }) }
  return test
}

/** What a test keeps when it is renamed or moved, from the surest sign to the weakest. */
function signsOf(file: FileVersion | undefined, context: Context): (string | undefined)[] {
  try {
    const { title, calls = [] } = recordingAt(file, context) ?? {}
    const requests = sha256(
      calls.map(({ request }) => shortTextOf(steadyRequest(request, context.settings))).join(),
    )
    const opening = calls[0] && openingOf(calls[0])
    return title === undefined ? [] : [`${requests}${title}`, requests, opening ? sha256(opening) : undefined]
  } catch {
    // Comparing it will say what is wrong with it.
    return []
  }
}

/** Joins each cassette that is gone to a new one that asks the same. */
export function joinRenamed(pairs: FilePair[], context: Context): FilePair[] {
  const [gone, added] = [pairs.filter(({ after }) => !after), pairs.filter(({ before }) => !before)]
  if (gone.length === 0 || added.length === 0) return pairs
  const signs = new Map(
    [...gone, ...added].map((pair) => [pair, signsOf(pair.before ?? pair.after, context)]),
  )
  const keys = [0, 1, 2].map((index) => (pair: FilePair) => signs.get(pair)?.[index])
  const earlier = pairByKeys(gone, added, keys)
  const moved = new Set(earlier.values())
  return pairs.flatMap((pair) =>
    moved.has(pair) ? [] : earlier.has(pair) ? { ...pair, before: earlier.get(pair)?.before } : pair,
  )
}
