import { slashedPath } from '../../base/files/display-path.ts'
import type { Settings } from '../../config/settings.ts'
import { pendingTests } from '../review/pending-tests.ts'
import {
  compareBaselines,
  compareGoldens,
  isBaselinePair,
  readGoldens,
  type GoldenPair,
} from './approved-changes.ts'
import { Causes } from './causes.ts'
import { changedFiles, type Base, type FilePair } from './changed-files.ts'
import { checkOut, listCommit } from './commit-files.ts'
import { resolveCommit } from './git.ts'
import { withoutLinksOut } from './links.ts'
import { BEHAVIOURS, type BaselineFileChange, type Changes, type Problem, type TestChange } from './model.ts'
import { attempt } from './problems.ts'
import { compareTest, joinRenamed, type Context } from './test-changes.ts'
import { totalUsage } from './usage.ts'

const isCassette = ({ id }: FilePair): boolean => id.endsWith('.yaml')

function baseAt({ root, cassettesDir, goldenDir }: Settings, ref: string, pending: Set<string>): Base {
  const commit = resolveCommit(root, ref)
  const folders = [cassettesDir, goldenDir].map((folder) => slashedPath(root, folder))
  const elsewhere = [...pending].filter((id) => !folders.some((folder) => id.startsWith(`${folder}/`)))
  return { commit, listed: listCommit(root, commit, [...folders, ...elsewhere]) }
}

function rankOf({ behaviour, status }: TestChange): number {
  return behaviour === undefined
    ? BEHAVIOURS.length + Number(status === 'added')
    : BEHAVIOURS.indexOf(behaviour)
}

/** One file at a time, so that memory does not grow with their number. */
async function compareFiles(
  files: FilePair[],
  context: Context,
  problems: Problem[],
): Promise<Pick<Changes, 'tests' | 'goldens' | 'baselines'>> {
  const [tests, goldens, baselines]: [TestChange[], GoldenPair[], BaselineFileChange[]] = [[], [], []]
  const { read, settings } = context
  for (const pair of joinRenamed(files.filter(isCassette), context)) {
    const test = await attempt(problems, pair.id, () => compareTest(pair, context))
    if (test !== undefined) tests.push(test)
  }
  for (const pair of files.filter((each) => !isCassette(each))) {
    await attempt(problems, pair.id, () => {
      if (!isBaselinePair(pair, read)) return goldens.push(readGoldens(pair, read))
      const baseline = compareBaselines(pair, read)
      return baseline && baselines.push(baseline)
    })
  }
  const fallsIn = ({ comparison }: BaselineFileChange): number => comparison.regressions.length
  return {
    tests: tests.sort((a, b) => rankOf(a) - rankOf(b)),
    goldens: compareGoldens(goldens, settings),
    baselines: baselines.sort((a, b) => fallsIn(b) - fallsIn(a)),
  }
}

/** How behaviour differs between a git ref and the working tree, pending files included. */
export async function findChanges(settings: Settings, ref = 'HEAD'): Promise<Changes> {
  const problems: Problem[] = []
  const pending = pendingTests(settings)
  const waiting = new Set(pending.flatMap(({ files }) => files))
  const base = await attempt(problems, undefined, () => baseAt(settings, ref, waiting))
  const { files: changed, amended } = changedFiles(settings, base, waiting)
  const files = withoutLinksOut(settings, changed, problems)
  const wanted = files.flatMap(({ before }) => (before?.commit === undefined ? [] : before.path))
  const causes = new Causes()
  const { read, remove } = checkOut(settings.root, base?.listed ?? new Map<string, string>(), wanted)
  const found = await compareFiles(files, { settings, read, causes }, problems).finally(remove)
  const onBothSides = found.tests.filter(({ behaviour }) => behaviour !== undefined).map(({ usage }) => usage)
  return {
    version: 1,
    ref,
    ...(base && { commit: base.commit }),
    causes: causes.list(),
    ...found,
    amended,
    pending,
    usage: {
      before: totalUsage(onBothSides.map(({ before }) => before)),
      after: totalUsage(onBothSides.map(({ after }) => after)),
    },
    problems,
  }
}
