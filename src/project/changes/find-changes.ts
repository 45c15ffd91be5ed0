import { slashedPath } from '../../base/files/paths.ts'
import { samplesPathOf } from '../../compare/samples.ts'
import { Suite } from '../../compare/suite.ts'
import type { Settings } from '../../config/settings.ts'
import { pendingTests } from '../review/review.ts'
import { projectOf, projectsOf, type Workspace } from '../workspace.ts'
import {
  compareBaselines,
  compareGoldens,
  type GoldenPair,
  isBaselinePair,
  readGoldens,
} from './approved-changes.ts'
import { Causes } from './causes.ts'
import { type Base, changedFiles, type FilePair, withoutLinksOut } from './changed-files.ts'
import { checkOut, listCommit, type Listing } from './commit-files.ts'
import { resolveCommit } from './git.ts'
import { type BaselineFileChange, BEHAVIOURS, type Changes, type Problem, type TestChange } from './model.ts'
import { attempt } from './problems.ts'
import { compareTest, type Context, joinRenamed } from './test-changes.ts'
import { totalUsage } from '../../models/usage.ts'

type Found = Pick<Changes, 'tests' | 'goldens' | 'baselines' | 'amended'>

const fallsIn = ({ comparison }: BaselineFileChange): number => comparison.regressions.length
const isCassette = ({ id }: FilePair): boolean => id.endsWith('.yaml')

function baseAt({ root, cassettesDir, goldenDir }: Settings, commit: string, pending: Set<string>): Base {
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
): Promise<Omit<Found, 'amended'>> {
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
  return { tests, goldens: compareGoldens(goldens, settings), baselines }
}

async function compareProject(
  context: Omit<Context, 'read' | 'listed'>,
  commit: string | undefined,
  waiting: Set<string>,
  problems: Problem[],
  isForReview: boolean,
): Promise<Found> {
  const { settings } = context
  const base =
    commit === undefined
      ? undefined
      : await attempt(problems, undefined, () => baseAt(settings, commit, waiting))
  const { files: changed, amended } = changedFiles(settings, base, waiting, isForReview)
  const files = withoutLinksOut(settings, changed, problems)
  const listed: Listing = base?.listed ?? new Map()
  const wanted = files.flatMap(({ before }) =>
    before?.commit === undefined ? [] : [before.path, samplesPathOf(before.path)],
  )
  const { read, remove } = checkOut(settings.root, listed, wanted)
  return { ...(await compareFiles(files, { ...context, read, listed }, problems).finally(remove)), amended }
}

/** How behaviour differs between a git ref and the working tree, pending files included. */
export async function findChanges(workspace: Workspace, ref = 'HEAD', isForReview = false): Promise<Changes> {
  const { root } = workspace
  const problems: Problem[] = []
  const pending = pendingTests(workspace)
  const commit = await attempt(problems, undefined, () => resolveCommit(root, ref))
  const shared = { causes: new Causes(), suite: new Suite(), unusedSamples: [] }
  const found: Found[] = []
  for (const project of projectsOf(workspace)) {
    // Packages may share their folders.
    if (projectsOf(workspace).find((each) => each.cassettesDir === project.cassettesDir) !== project) continue
    const waiting = pending.flatMap(({ files }) => files).filter((id) => projectOf(workspace, id) === project)
    const context = { settings: { ...project, root }, folder: slashedPath(root, project.root), ...shared }
    found.push(await compareProject(context, commit, new Set(waiting), problems, isForReview))
  }
  const tests = found.flatMap((each) => each.tests).sort((a, b) => rankOf(a) - rankOf(b))
  const onBothSides = tests.filter(({ behaviour }) => behaviour !== undefined).map(({ usage }) => usage)
  const { findings, suite } = shared.suite.verdict()
  return {
    version: 1,
    ref,
    ...(commit && { commit }),
    findings,
    ...(suite.cases > 0 && { suite }),
    unusedSamples: shared.unusedSamples,
    causes: shared.causes.list(),
    tests,
    goldens: found.flatMap(({ goldens }) => goldens),
    baselines: found.flatMap(({ baselines }) => baselines).sort((a, b) => fallsIn(b) - fallsIn(a)),
    amended: found.flatMap(({ amended }) => amended),
    pending,
    usage: {
      before: totalUsage(onBothSides.map(({ before }) => before)),
      after: totalUsage(onBothSides.map(({ after }) => after)),
    },
    problems,
  }
}
