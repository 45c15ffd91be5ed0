// The test's side: a temporary folder for the children of each scope, and what becomes of their journals.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { Journals } from '../../base/journal.ts'
import { sharedState } from '../../base/shared-state.ts'
import { variables } from '../../base/variables.ts'
import { MODES } from '../../config/config.ts'
import { cassettePathOf } from '../../config/settings.ts'
import { listeningPorts, publishPortsIn } from '../../network/own-ports.ts'
import { adoptCalls } from '../../recording/adopt-calls.ts'
import { type ChildrenNote, childrenNoteOf, removeChildrenNote } from '../../recording/call-journal.ts'
import { cassetteFacts } from '../../recording/recordings.ts'
import { currentContext } from '../../scope/call-context.ts'
import { PLACEHOLDER_MARK } from '../../scope/call.ts'
import { warn } from '../../scope/failures.ts'
import type { CallReport } from '../../scope/parent-link.ts'
import type { Scope } from '../../scope/scope.ts'
import { withMissNote } from '../../scope/test-notes.ts'
import { type ChildEntry, type ChildSetup, ENDED, packOptions, type TestSetup } from './child-setup.ts'
import { linkedTestOf } from './linked-scope.ts'

const state = sharedState('children', () => ({
  root: undefined as string | undefined,
  releases: [] as (() => void)[],
  scopes: new Map<
    Scope,
    { folder: string; note?: ChildrenNote; journals: Journals<ChildEntry>; taken: Set<ChildEntry> }
  >(),
}))

function folderOf(scope: Scope): string {
  const known = state.scopes.get(scope)
  if (known !== undefined) return known.folder
  if (state.root === undefined) {
    state.root = mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'llmh-children-'))
    publishPortsIn(state.root)
    process.on('exit', releaseChildren)
  }
  const folder = join(state.root, String(state.scopes.size))
  mkdirSync(folder, { recursive: true })
  if (scope.ended) writeFileSync(join(folder, ENDED), '')
  const note = childrenNoteOf(scope, folder)
  state.scopes.set(scope, { folder, note, journals: new Journals(folder), taken: new Set() })
  return folder
}

/** The journals of those that work for a scope. */
export const journalsFor = (scope: Scope): Journals<ChildEntry> | undefined =>
  state.scopes.get(scope)?.journals

/** `release` runs when the temporary folder goes. */
export function onRelease(release: () => void): void {
  state.releases.push(release)
}

export function setupOf(scope: Scope, run: string | undefined): TestSetup {
  const { root, update, ci, mayWrite, hosts, trial } = scope.settings
  let folder = ''
  try {
    folder = folderOf(scope)
  } catch {
    // Without a temporary folder a child still replays, and reports by its own exit code.
  }
  return {
    folder,
    note: state.scopes.get(scope)?.note,
    cassettePath: cassettePathOf(scope),
    usedBy: cassetteFacts.of(scope).usedBy,
    run,
    isShared: scope.isShared,
    clockShift: scope.clockShift,
    commands: Object.fromEntries(MODES.map((mode) => [mode, scope.command(mode)])) as TestSetup['commands'],
    settings: {
      root,
      mode: scope.policy.models.mode,
      toolsMode: scope.policy.tools.mode,
      update,
      ci,
      mayWrite,
      hosts,
      trial,
    },
    options: packOptions(scope.settings),
    ports: [],
  }
}

/** Fails `scope` for an entry of one of its journals, once. */
export function takeFailure(scope: Scope, entry: ChildEntry & { kind: 'failure' }): void {
  const taken = state.scopes.get(scope)?.taken
  if (taken?.has(entry)) return
  taken?.add(entry)
  scope.miss(withMissNote(new LlmhError(entry.code as `LLMH_${string}`, entry.message), entry.note))
}

/** Gives `scope` the calls and the failures of its children so far. From then on they count as late. */
export function collectChildren(scope: Scope): void {
  const children = state.scopes.get(scope)
  if (children === undefined || !existsSync(children.folder)) return
  const calls = new Map<string, CallReport>()
  try {
    writeFileSync(join(children.folder, ENDED), '')
    // Children stand in the order in which they first had something to say.
    const journals = [...children.journals.byJournal()].sort(
      ([, a], [, b]) => (a[0]?.time ?? 0) - (b[0]?.time ?? 0),
    )
    for (const [journal, entries] of journals) {
      for (const entry of entries.filter((each) => !children.taken.has(each))) {
        if (entry.kind === 'failure') takeFailure(scope, entry)
        else if (entry.kind === 'warning') warn(entry.message)
        // Reports of one call share a name, so the last stays.
        else if (entry.kind !== 'shown' && entry.kind !== 'busy') calls.set(`${journal} ${entry.id}`, entry)
        children.taken.add(entry)
      }
    }
    if (calls.size > 0) adoptCalls(scope, calls)
    if (children.note !== undefined) removeChildrenNote(scope.settings.root, children.note)
  } catch (error) {
    scope.fail(error)
  }
}

/** At the end of a file or a process: takes in what children did after their tests had ended, and tidies up. */
export function releaseChildren(): void {
  if (state.root === undefined) return
  for (const scope of state.scopes.keys()) collectChildren(scope)
  for (const release of state.releases.splice(0)) release()
  publishPortsIn(undefined)
  // A child that is still running may add a file meanwhile.
  rmSync(state.root, { recursive: true, force: true, maxRetries: 3 })
  process.off('exit', releaseChildren)
  state.scopes.clear()
  state.root = undefined
}

const numbering = sharedState('child-numbers', () => ({
  /** By scope, and within it by a data set's case, since cases run in any order. */
  counts: new WeakMap<Scope, Map<string, number>>(),
  isLauncher: (_scope: Scope): boolean => false,
}))

/** A runner says here which of its scopes are those of a process that only starts the real run. */
export function setLauncherCheck(isLauncher: (scope: Scope) => boolean): void {
  numbering.isLauncher = isLauncher
}

function nextNumber(scope: Scope, group: string): number {
  const counts = numbering.counts.get(scope) ?? new Map<string, number>()
  const number = (counts.get(group) ?? 0) + 1
  numbering.counts.set(scope, counts.set(group, number))
  return number
}

function nextSetup(scope: Scope): TestSetup {
  const own = linkedTestOf(scope).setup
  if (own !== undefined) {
    const run = `${/\bchild #/.test(own.run ?? '') ? `${own.run}.` : `${own.run ? `${own.run}, ` : ''}child #`}${nextNumber(scope, '')}`
    return { ...own, run, ports: [...own.ports, ...listeningPorts()] }
  }
  const { run, within } = currentContext() ?? {}
  // A replay starts none of a tool's children, so they must not shift the numbers of the others.
  const group = [run, within].map((part) => (part === undefined ? '' : `${part}, `)).join('')
  return { ...setupOf(scope, `${group}child #${nextNumber(scope, group)}`), within }
}

/** Jest's tests see a copy of the environment, and a child inherits the real one, which has no placeholders. */
function sandboxPlaceholders(env: NodeJS.ProcessEnv): Record<string, string> {
  if (variables() === process.env || Object.keys(process.env).some((name) => !(name in env))) return {}
  const added = Object.entries(variables()).filter(
    ([name, value]) => value?.includes(PLACEHOLDER_MARK) && !env[name]?.trim(),
  )
  return Object.fromEntries(added) as Record<string, string>
}

/** The setup for a child that `scope` is about to start with the environment `env`. */
export function setupFor(scope: Scope, env: NodeJS.ProcessEnv): ChildSetup {
  const { LLMH_MODE, NODE_TEST_CONTEXT } = process.env
  return {
    ...nextSetup(scope),
    inherited: { LLMH_MODE, NODE_TEST_CONTEXT },
    fromLauncher: numbering.isLauncher(scope),
    placeholders: sandboxPlaceholders(env),
    proxied: undefined,
  }
}
