import { LlmhError } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { type Json, mapStrings, stringifyJson } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { describeRequest } from '../cassette/matching/describe-request.ts'
import { maskVariables } from '../cassette/matching/tolerance.ts'
import type { Settings } from '../config/settings.ts'
import { withRecordedValues } from '../recording/test-calls.ts'
import { currentScope, currentSettings } from '../scope/current-scope.ts'
import { unlessConflicted } from '../scope/merge-conflicts.ts'
import { approvalAdvice, approves, propose, withdraw } from '../scope/proposals.ts'
import { Scope } from '../scope/scope.ts'
import { noteCheck, stableNotes } from '../scope/test-notes.ts'
import { brief } from './compare-values.ts'
import { compare } from './compare.ts'
import {
  formatGolden,
  type Golden,
  hashOfValue,
  isSameGolden,
  mayHideData,
  readGolden,
} from './golden-file.ts'
import { comparable, type HiddenJson, scrubbed, scrubbedToStore } from './hide-in-golden.ts'
import { MissingGoldenError } from './missing-golden-error.ts'
import type { CompareOptions, Comparison } from './options.ts'
import { useName } from './shared-names.ts'

async function questionOfTest(): Promise<string> {
  const { questionIn } = await import('../compare/read-run.ts')
  return questionIn(
    currentScope()
      ?.log.calls(false)
      .map(({ input }) => input) ?? [],
  )
}

/** A value with marks for the dates, ids and paths that this run put into its requests, which a model may repeat. */
function withoutVariables(value: Json, settings: Settings): Json {
  const notes = (currentScope()?.log.entries(false) ?? []).flatMap(({ seen }) =>
    // A replayed reply has the dates of its recording.
    seen ? [seen.metadata, { ...seen.metadata, ...describeRequest(seen.request, settings) }] : [],
  )
  return mapStrings(value, (text) =>
    notes.reduce((all, each) => maskVariables(all, each, settings.tolerate), text),
  )
}

/** Compares a value with a golden. Both are scrubbed here. */
export async function compareWithGolden(
  stored: HiddenJson & Pick<Golden, 'others' | 'repeats'>,
  given: Json,
  options: CompareOptions,
  settings: Settings,
): Promise<Comparison> {
  if (options.mode !== 'stable') return compare(...comparable(stored, given, settings), options)
  const [expected, actual] = comparable(stored, withoutVariables(given, settings), settings)
  const others = (stored.others ?? []).map((value) => scrubbed(value, settings).value)
  const question = `${stored.repeats ?? ''}\n${await questionOfTest()}`
  return compare(expected, actual, options, { others, question })
}

/**
 * The approved value stays, or small rewordings could add up to anything. Only its options follow, and what an
 * older llmh hid wrongly or left in clear is mended. It is `undefined` where there is nothing to write.
 */
function updated(old: Golden, golden: Golden, settings: Settings): Golden | undefined {
  if (mayHideData(old)) return golden
  const bare = scrubbed(old.value, { ...settings, scrubbers: [] })
  const { others, repeats } = golden.options.mode === 'stable' ? { ...golden, ...old } : golden
  if (isSameGolden(old, { ...golden, others, value: bare.value })) return undefined
  const { value } = scrubbed(bare.value, settings)
  return { ...golden, value, others, repeats, credentials: (old.credentials ?? 0) + bare.credentials }
}

interface Failure {
  error: LlmhError
  /** The golden's value and the test's, where there is a golden. */
  before?: string
  after?: string
}

const MAY_VARY =
  'That replaces the approved values. If the model only varies in this, let "npx llmh sample -- COMMAND" propose further ones.'

const asText = (value: Json): string => (typeof value === 'string' ? value : stringifyJson(value, 2))

/**
 * Tells a trial which values a `stable` golden has. A run that takes samples is there to find more, so it offers one
 * that does not fit, and does not fail for it.
 */
function offersValue(
  scope: Scope | undefined,
  path: string,
  old: Golden,
  golden: Golden,
  fits: boolean,
): boolean {
  const trial = scope?.settings.trial
  if (
    scope === undefined ||
    trial === undefined ||
    old.options.mode !== 'stable' ||
    golden.options.mode !== 'stable'
  )
    return false
  const { value, repeats, credentials } = golden
  const offers = !fits && trial.isSampling === true
  stableNotes.of(scope).push({
    path,
    approved: [old.value, ...(old.others ?? [])].map(hashOfValue),
    ...(offers && { offered: { value, repeats, credentials } }),
  })
  return offers
}

async function findFailure(path: string, taken: Golden): Promise<Failure | undefined> {
  const [scope, settings] = [currentScope(), currentSettings()]
  const given = { ...taken, value: withRecordedValues(scope, taken.value) }
  const isStable = given.options.mode === 'stable'
  const golden = {
    ...given,
    ...scrubbedToStore(isStable ? withoutVariables(given.value, settings) : given.value, settings),
  }
  if (isStable)
    golden.repeats = (await import('./compare-stable.ts')).repeatedIn(golden.value, await questionOfTest())
  const old = unlessConflicted(() => readGolden(path, golden.value))
  const comparison = old && (await compareWithGolden(old, given.value, golden.options, settings))
  if (old !== undefined && offersValue(scope, path, old, golden, comparison!.passed)) return undefined
  if (!golden.automatic && scope !== undefined) await useName(scope, path, golden)

  if (old !== undefined && comparison?.passed) {
    const kept = settings.update ? updated(old, golden, settings) : undefined
    if (kept !== undefined) propose(settings, path, formatGolden(kept), true)
    else withdraw(settings, path)
    return undefined
  }
  const approved = approves(settings, old === undefined ? 'missing' : 'changed') && !scope?.missed
  propose(settings, path, formatGolden(golden), approved)
  if (approved) return undefined
  const mayVary = old !== undefined && isStable && settings.trial === undefined
  const advice = approvalAdvice(settings) + (mayVary ? `\n${MAY_VARY}` : '')
  if (old === undefined || comparison === undefined)
    return { error: new MissingGoldenError(path, advice, `The value is ${printable(brief(golden.value))}`) }
  const problem = `The value does not match its golden ${displayPath(path)} (mode ${comparison.mode}):\n${comparison.detail.replace(/^/gm, '  ')}`
  const [before, after] = comparable(old, given.value, settings).map(asText)
  return { error: new LlmhError('LLMH_GOLDEN_MISMATCH', problem, { fix: `\n${advice}` }), before, after }
}

/** Checks a value against the golden at `path`, and proposes it where they differ. Gives the failure, if any. */
export async function verifyGolden(path: string, given: Golden): Promise<LlmhError | undefined> {
  const { error, before, after } = (await findFailure(path, given)) ?? {}
  // A report says once for all how to approve them.
  noteCheck({ kind: 'golden', path, failure: error?.problem, before, after })
  return error
}
