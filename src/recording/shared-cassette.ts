// Several test files may use one named cassette, in turn or at once. Each call says which test made it, and a
// test file replaces only its own. The pending recording is the whole cassette as it would be, so it is shared too.
import { existsSync, readdirSync } from 'node:fs'
import { join, posix } from 'node:path'
import { isLlmhError } from '../base/errors.ts'
import type { FileChanges } from '../base/files/change-together.ts'
import { slashedPath } from '../base/files/paths.ts'
import { readText } from '../base/files/read-text.ts'
import { readMerging } from '../cassette/format/read-cassette.ts'
import { type Accepts, Matcher } from '../cassette/matching/matcher.ts'
import type { Tolerance } from '../cassette/matching/tolerance.ts'
import type { Settings } from '../config/settings.ts'
import { withoutScope } from '../scope/current-scope.ts'
import { pendingPath } from '../scope/pending.ts'
import { fileFolder, fileOfFolder, TOP_LEVEL } from '../scope/scope-name.ts'
import type { Interaction, Metadata } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'

const TEST_FILE = /(?:[.-](?:test|spec)|[\\/](?:tests?|__tests__)[\\/].*)\.[cm]?[jt]sx?$/
const NAMING = /\bwithCassette\(\s*(['"`])(.+?)(?:\.ya?ml)?\1/g

const folderOf = ({ metadata }: Interaction): string => posix.dirname(metadata.usedBy ?? '')

const areEqual = (a: unknown, b: unknown): boolean =>
  process.getBuiltinModule('node:util').isDeepStrictEqual(a, b)

const madeBy = (usedBy: string, call: Interaction): Interaction => ({
  ...call,
  metadata: { ...call.metadata, usedBy },
})

/** By root: the test files of a project, with the names that each spells out. */
const namings = new Map<string, [folder: string, names: string[]][]>()

function namingsIn(root: string, folder: string): [folder: string, names: string[]][] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name)
      if (/^\.|^node_modules$/.test(entry.name)) return []
      if (entry.isDirectory()) return existsSync(join(path, 'package.json')) ? [] : namingsIn(root, path)
      if (!TEST_FILE.test(path.slice(root.length))) return []
      return [
        [fileFolder(root, path), [...(readText(path) ?? '').matchAll(NAMING)].map((match) => match[2]!)],
      ]
    })
  } catch {
    // What cannot be read runs no test.
    return []
  }
}

/** One test file's view of a named cassette. */
export class SharedCassette {
  readonly #path: string
  readonly #settings: Settings
  readonly #usedBy: string
  readonly #folder: string
  readonly #isThere = new Map<string, boolean>()
  /** By path: the other test files' calls in a text that was last read or planned. */
  readonly #known = new Map<string, { text: string | undefined; others: Interaction[] }>()

  constructor(path: string, settings: Settings, usedBy: string) {
    this.#path = path
    this.#settings = settings
    this.#usedBy = usedBy
    this.#folder = posix.dirname(usedBy)
  }

  /** This file's calls, with those that name no test file or one that is gone. */
  ownOf(calls: readonly Interaction[]): Interaction[] {
    return calls.filter((call) => !this.#isAnothers(call))
  }

  /** This file's calls in the pending recording, unless they only stand there beside another file's new ones. */
  waitingOf(pending: readonly Interaction[], stored: readonly Interaction[]): Interaction[] {
    const own = this.ownOf(pending)
    return areEqual(own, stored) ? [] : own
  }

  /** Whether another test of this file made one of the calls. */
  hasOtherTests(calls: readonly Interaction[]): boolean {
    return calls.some((call) => folderOf(call) === this.#folder && call.metadata.usedBy !== this.#usedBy)
  }

  hasOthers(changes: FileChanges): boolean {
    return this.#othersIn(changes, this.#path).length > 0
  }

  /** Whether the pending recording changes the calls of another test file. */
  waitsForOthers(changes: FileChanges): boolean {
    if (!changes.exists(pendingPath(this.#path))) return false
    const [stored, waiting] = [this.#path, pendingPath(this.#path)].map((path) =>
      this.#othersIn(changes, path),
    )
    return !areEqual(stored, waiting)
  }

  /** The text for `path` with `own` as this file's calls, beside those that the others have there by now. */
  merge(
    changes: FileChanges,
    path: string,
    own: Interaction[],
    format: (calls: Interaction[]) => string,
  ): string {
    const others = this.#othersIn(changes, path)
    const isBefore = (call: Interaction): boolean => folderOf(call) < this.#folder
    const text = format([
      ...others.filter(isBefore),
      ...this.#signed(own),
      ...others.filter((call) => !isBefore(call)),
    ])
    this.#known.set(path, { text, others })
    return text
  }

  /** The calls with the name of the test that made them. */
  #signed(own: Interaction[]): Interaction[] {
    return own.map((call) => (folderOf(call) === this.#folder ? call : madeBy(this.#usedBy, call)))
  }

  #isAnothers(call: Interaction): boolean {
    const folder = folderOf(call)
    const file = fileOfFolder(folder)
    if (file === undefined || folder === this.#folder) return false
    // In a name, `_` stands for the folder above.
    const path = join(
      this.#settings.root,
      file.replace(/^(?:_\/)+/, (ups) => ups.replaceAll('_', '..')),
    )
    if (!this.#isThere.has(path)) this.#isThere.set(path, existsSync(path))
    return this.#isThere.get(path)!
  }

  #othersIn(changes: FileChanges, path: string): Interaction[] {
    const text = changes.read(path)
    if (text === undefined) return path === this.#path ? [] : this.#othersIn(changes, this.#path)
    const known = this.#known.get(path)
    if (known?.text === text) return known.others
    try {
      // Where the change has only put an earlier text back, the file on disk has the same calls of the others.
      const calls = withoutScope(() => readMerging(path))?.calls ?? []
      const others = [...calls.filter((call) => this.#isAnothers(call)), ...this.#inherited(calls)]
      others.sort((a, b) => Number(folderOf(a) > folderOf(b)) - Number(folderOf(a) < folderOf(b)))
      this.#known.set(path, { text, others })
      return others
    } catch (error) {
      if (path === this.#path || !isLlmhError(error)) throw error
      return this.#othersIn(changes, this.#path)
    }
  }

  /**
   * Calls of an import, of an earlier llmh or of a file that has moved may be any test file's. Each file that spells
   * out the name and has no calls here gets a copy, which lasts until that file records.
   */
  #inherited(calls: readonly Interaction[]): Interaction[] {
    const { root, cassettesDir } = this.#settings
    const unclaimed = this.ownOf(calls).filter((call) => folderOf(call) !== this.#folder)
    if (unclaimed.length === 0) return []
    if (!namings.has(root)) namings.set(root, namingsIn(root, root))
    const name = slashedPath(cassettesDir, this.#path).replace(/\.yaml$/, '')
    const served = new Set([this.#folder, ...calls.map(folderOf)])
    return namings
      .get(root)!
      .filter(([folder, names]) => names.includes(name) && !served.has(folder))
      .flatMap(([folder]) => unclaimed.map((call) => madeBy(`${folder}/${TOP_LEVEL}`, call)))
  }
}

/** Two test files may have got different answers to one request. Each replays its own, and then the others'. */
export class OwnFirstMatcher extends Matcher {
  readonly #own: Matcher
  readonly #others: Matcher

  constructor(
    calls: readonly Interaction[],
    own: readonly Interaction[],
    rules: Settings,
    tolerance: Tolerance,
  ) {
    super(calls, rules, tolerance)
    const isOwn = new Set(own)
    this.#own = new Matcher(own, rules, tolerance)
    this.#others = new Matcher(
      calls.filter((call) => !isOwn.has(call)),
      rules,
      tolerance,
    )
  }

  override take(request: RecordedRequest, run?: string, accepts?: Accepts): Interaction | undefined {
    const call = this.#own.take(request, run, accepts)
    // A file that makes its own request once more than it did must miss.
    return (
      call ?? (this.#own.matching(request).length > 0 ? undefined : this.#others.take(request, run, accepts))
    )
  }

  override serverNote(request: RecordedRequest): Pick<Metadata, 'server'> {
    return this.#own.serverNote(request)
  }

  override *remaining(): Generator<Interaction> {
    yield* this.#own.remaining()
    yield* this.#others.remaining()
  }
}
