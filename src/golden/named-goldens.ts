// What the functions of goldens.ts do. They load it on first use.
import { removeFile } from '../base/files/atomic-write.ts'
import { currentSettings } from '../scope/current-scope.ts'
import { unlessConflicted } from '../scope/merge-conflicts.ts'
import { pendingPath } from '../scope/pending.ts'
import { writeApproved } from '../scope/proposals.ts'
import { refuseOtherSpelling } from '../scope/scope-name.ts'
import { releaseName } from './shared-names.ts'
import { formatGolden, isSameGolden, mayHideData, readGolden } from './golden-file.ts'
import { goldenValue } from './golden-value.ts'
import { scrubbed, scrubbedToStore } from './hide-in-golden.ts'
import { MissingGoldenError } from './missing-golden-error.ts'
import { checkOptions, type CompareOptions, type Comparison } from './options.ts'
import { compareWithGolden, verifyGolden } from './verify-golden.ts'

/** The options given, and the recorded ones for the rest. A threshold means nothing in another mode. */
function withRecorded(given: CompareOptions, recorded: CompareOptions = {}): CompareOptions {
  const mode = given.mode ?? recorded.mode
  return {
    mode,
    threshold: given.threshold ?? (mode === recorded.mode ? recorded.threshold : undefined),
    ignore: given.ignore ?? recorded.ignore,
    guards: given.guards ?? recorded.guards,
    model: given.model ?? recorded.model,
  }
}

export function record(value: unknown, path: string, options: CompareOptions): void {
  refuseOtherSpelling(path)
  const old = unlessConflicted(() => readGolden(path))
  const golden = { ...scrubbedToStore(goldenValue(value), currentSettings()), options }
  releaseName(path)
  if (old === undefined || mayHideData(old) || !isSameGolden(old, golden))
    writeApproved(path, formatGolden(golden))
  else removeFile(pendingPath(path))
}

export async function check(value: unknown, path: string, options: CompareOptions): Promise<Comparison> {
  const actual = goldenValue(value)
  const golden = readGolden(path, actual)
  if (golden === undefined) throw new MissingGoldenError(path)
  return compareWithGolden(golden, actual, withRecorded(options, golden.options), currentSettings())
}

export async function assert(value: unknown, path: string, options: CompareOptions): Promise<void> {
  const golden = {
    value: goldenValue(value),
    options: withRecorded(options, unlessConflicted(() => readGolden(path))?.options),
  }
  const failure = await verifyGolden(path, golden)
  if (failure !== undefined) throw failure
}

export async function compareTwo(
  expected: unknown,
  actual: unknown,
  options: CompareOptions,
): Promise<Comparison> {
  checkOptions(options)
  const settings = currentSettings()
  return compareWithGolden(scrubbed(goldenValue(expected), settings), goldenValue(actual), options, settings)
}
