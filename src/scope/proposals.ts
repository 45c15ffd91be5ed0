// A cassette, a golden and a baseline all change in one way. A test proposes them, and when it ends they take their
// places together, or wait together for a review.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { removeFile, writeAtomically } from '../base/files/atomic-write.ts'
import { FileChanges } from '../base/files/change-together.ts'
import { displayPath } from '../base/files/paths.ts'
import { readText } from '../base/files/read-text.ts'
import { commandLine } from '../base/terminal/command.ts'
import { HANDLING } from '../config/config.ts'
import { cassettePathOf, type Settings } from '../config/settings.ts'
import { trialRun } from '../config/trial.ts'
import { currentScope } from './current-scope.ts'
import {
  changeFilesOf,
  notedFiles,
  noteGroup,
  pendingPath,
  testKey,
  type TestKey,
  withOwner,
} from './pending.ts'
import { fileOfFolder } from './scope-name.ts'
import { type Outcome, Scope, type ScopeState, scopeState } from './scope.ts'

/** New content for a file. `undefined` takes the file away. */
export interface Proposal {
  path: string
  content: string | undefined
  /** It may take its place without a review, if the test passes. */
  approved: boolean
}

/** Why a test's files wait for a review, though it has approved them. */
export interface HoldBack {
  /** Ends the sentence "Left pending, because …". */
  reason: string
  /** Once the test is mended, its replies can be used again. */
  isReusable?: boolean
}

/** What is to become of a test's cassette, which its other files follow. */
export interface CassettePlan {
  heldBack?: HoldBack
  /** The pending recording may be that of calls which this run did not see. */
  keepsPending?: boolean
  /** This run's calls gave way to an earlier pending recording, and so must its other files. */
  givesWay?: boolean
  /** The text of the cassette, where the test replayed it and leaves it as it is. */
  replayed?: string
  warnings: string[]
  failure?: Error
}

export interface Saving {
  outcome: Outcome
  changes: FileChanges
  /** A reason to leave a new recording pending, even if the test passed. */
  doubt: string | undefined
}

/** The calls of a test, as its end needs them. */
export interface CassetteSaver {
  /** Plans the cassette through `planProposal`. */
  plan(saving: Saving): CassettePlan
  /** After the files have changed, or have failed to. Gives a note on where the paid calls wait, if they do. */
  close(hasFailed: boolean): string | undefined
}

const OVERTAKEN = 'another run or an edit changed its files while it ran'

export const targetOfProposal = ({ path, approved }: Omit<Proposal, 'content'>): string =>
  approved ? path : pendingPath(path)

export function planProposal(changes: FileChanges, proposal: Proposal): void {
  changes.set(targetOfProposal(proposal), proposal.content)
}

function describe(scope: Scope, written: string[], heldBack: HoldBack | undefined): string {
  const why = heldBack === undefined ? '' : `, because ${heldBack.reason}`
  const list = written.map((file) => `\n  ${displayPath(file)}`).join('')
  const reuse = heldBack?.isReusable
    ? `, or mend the test and reuse its replies:\n  ${commandLine(scope.command('hybrid'))}`
    : '.'
  return `Left pending${why}:${list}\nAccept or reject it with "npx llmh review"${reuse}`
}

/** What one test has proposed. */
class TestFiles {
  readonly proposals = new Map<string, Proposal>()
  /** What each approved file held when the test agreed with it. Another run may replace it before this one ends. */
  readonly reliedOn = new Map<string, string>()
  cassette: CassetteSaver | undefined
  readonly #scope: Scope

  constructor(scope: Scope) {
    this.#scope = scope
    scope.atEnd((outcome) => this.#save(outcome))
  }

  /** Gives warnings. */
  #save(outcome: Outcome): string[] {
    const { settings, name } = this.#scope
    if (settings.trial?.isLive) return []
    try {
      const test = testKey(settings.root, name)
      const { warnings, failure } = changeFilesOf(test, (changes) => this.#plan(test, changes, outcome))
      this.cassette?.close(false)
      if (failure !== undefined) this.#scope.fail(failure)
      return warnings
    } catch (error) {
      this.#scope.fail(error)
      return [this.cassette?.close(true) ?? []].flat()
    } finally {
      this.reliedOn.clear()
    }
  }

  #plan(test: TestKey, changes: FileChanges, outcome: Outcome): CassettePlan {
    const { missed, settings } = this.#scope
    const proposals = missed ? [] : [...this.proposals.values()]
    const isReplaced = ([path, content]: [string, string]): boolean => changes.read(path) !== content
    const replaced = [...this.reliedOn].filter(
      (file) => !missed && !this.proposals.has(file[0]) && isReplaced(file),
    )
    const doubt = replaced.length > 0 ? OVERTAKEN : undefined
    const plan = this.cassette?.plan({ outcome, changes, doubt }) ?? { warnings: [] }
    if (outcome === 'skipped') return { warnings: plan.warnings }
    if (!settings.mayWrite) return plan

    const cassette = cassettePathOf(this.#scope)
    if (proposals.length > 0 && plan.replayed !== undefined && isReplaced([cassette, plan.replayed]))
      replaced.push([cassette, plan.replayed])
    // What this run leaves does not fit the other run's files, so it waits as a whole set of its own.
    if (replaced.length > 0 && (proposals.length > 0 || plan.heldBack !== undefined)) {
      proposals.push(...replaced.map(([path, content]) => ({ path, content, approved: false })))
      plan.heldBack ??= { reason: OVERTAKEN }
    }
    const hasPassed = outcome === 'passed' && plan.failure === undefined
    return {
      ...plan,
      warnings: [...plan.warnings, ...this.#settle(test, changes, proposals, hasPassed, plan)],
    }
  }

  /** Plans the goldens and baselines, in place or as pending, and clears what earlier runs left. Gives warnings. */
  #settle(
    test: TestKey,
    changes: FileChanges,
    proposals: Proposal[],
    hasPassed: boolean,
    plan: CassettePlan,
  ): string[] {
    const scope = this.#scope
    const [{ heldBack, keepsPending, givesWay }, { settlesPending, isPartial }] = [plan, scope.policy]
    const cassette = pendingPath(cassettePathOf(scope))
    // Most tests have nothing to change, and need no lock.
    const isIdle = existsSync(cassette) ? !settlesPending : proposals.length + notedFiles(test).length === 0
    if (isIdle && changes.isEmpty) return []
    const waits = changes.exists(cassette)
    // This run never looked at the pending recording, so it says nothing about it or about its goldens.
    if (waits && !settlesPending) return []
    if (givesWay) return heldBack === undefined ? [] : [describe(scope, [cassette], heldBack)]

    const written = new Set(heldBack !== undefined && waits ? [cassette] : [])
    const stale = new Set([...notedFiles(test), ...(waits ? [cassette] : [])])
    for (const proposal of proposals) {
      const approved = proposal.approved && hasPassed && heldBack === undefined
      ;(approved ? stale : written).add(pendingPath(proposal.path))
      const { path, content } = proposal
      const needsOwner = !approved && content !== undefined && fileOfFolder(dirname(path)) === undefined
      planProposal(changes, {
        path,
        approved,
        content: needsOwner ? withOwner(content, scope.name) : content,
      })
    }
    for (const file of written) stale.delete(file)
    const keepsEarlier =
      heldBack === undefined &&
      (!hasPassed || (keepsPending && waits) || (isPartial && scope.log.own.length === 0))
    if (!keepsEarlier) for (const file of stale) changes.set(file, undefined)
    if (written.size === 0) return []
    noteGroup({
      ...test,
      title: scope.title,
      failure: scope.ownFailure,
      files: keepsEarlier ? [...written, ...stale] : [...written],
    })
    return [describe(scope, [...written], heldBack)]
  }
}

export const testFiles: ScopeState<TestFiles> = scopeState('files', (scope) => new TestFiles(scope))

/** Whether this run may write a golden or a baseline without a review. */
export function approves({ mode, update }: Settings, state: 'missing' | 'changed'): boolean {
  return update || (state === 'missing' && HANDLING[mode].stores)
}

/** Takes back what a test has proposed for a file. */
export function retract(scope: Scope, path: string): void {
  testFiles.find(scope)?.proposals.delete(path)
  testFiles.find(scope)?.reliedOn.delete(path)
}

/** Writes a golden or a baseline now, and drops a pending one, which would be out of date. */
export function writeApproved(path: string, content: string): void {
  if (trialRun() !== undefined) return
  writeAtomically(path, content)
  removeFile(pendingPath(path))
  for (let scope = currentScope(); scope !== undefined; scope = scope.parent) retract(scope, path)
}

/** Offers new content for a file: in place if `approved`, else as pending. A test's files wait for its end. */
export function propose(settings: Settings, path: string, content: string, approved: boolean): void {
  const scope = currentScope()
  if (scope !== undefined) testFiles.of(scope).proposals.set(path, { path, content, approved })
  else if (settings.mayWrite && approved) writeApproved(path, content)
  else if (settings.mayWrite) writeAtomically(pendingPath(path), content)
}

/** The approved file holds again, so what an earlier run left pending is out of date. A test's end sees to its own. */
export function withdraw(settings: Settings, path: string): void {
  const scope = currentScope()
  if (!settings.mayWrite) return
  if (scope === undefined) return removeFile(pendingPath(path))
  const content = scope.policy.records || settings.update ? readText(path) : undefined
  if (content !== undefined) testFiles.of(scope).reliedOn.set(path, content)
}

/** How to approve what `propose` has left pending. */
export function approvalAdvice({ mayWrite, trial }: Settings): string {
  if (trial !== undefined) return 'A trial approves nothing.'
  if (currentScope()?.missed)
    return 'A call missed its recording, so nothing can be approved. Mend that first.'
  return mayWrite
    ? 'To approve it, run "npx llmh review", or run again with LLMH_UPDATE=1.'
    : 'Nothing is written in CI. To approve it, run with LLMH_UPDATE=1 on your own machine and commit the file.'
}
