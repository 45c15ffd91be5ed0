import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { cassettePathOf } from '../config/settings.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import { type CallReport, type ParentLink, parentLinkOf } from '../scope/parent-link.ts'
import type { Source } from '../scope/policy.ts'
import { fileOfFolder } from '../scope/scope-name.ts'
import type { Scope } from '../scope/scope.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { Recordings } from './recordings.ts'

const isChilds = ({ metadata }: Interaction): boolean => /\bchild #[\d.]+$/.test(metadata.run ?? '')

/** Gives each call that is reported for another scope an id apart from that scope's own. */
let borrowings = 0

/** A child's view of its test's cassette, which it shares with its siblings and never writes. */
export class ChildRecordings extends Recordings {
  readonly #scope: Scope
  readonly #parent: ParentLink
  readonly #others = new Map<string, Recordings>()
  readonly #borrowed = new WeakSet<Interaction>()
  readonly #ids = new Map<LoggedCall, number>()
  readonly #places = new Map<Source, Map<Interaction, number>>()
  readonly #usesScriptCassette: boolean

  constructor(scope: Scope, parent: ParentLink) {
    super(parent.cassettePath, scope.settings, {
      usedBy: parent.usedBy,
      isLazy: scope.policy.onlyReplays,
      merges: scope.policy.records,
    })
    if (scope.policy.records) parent.checkRecordable()
    this.#scope = scope
    this.#parent = parent
    // A filtered run copies only some of the calls that a hook's child makes.
    this.#usesScriptCassette = parent.server
      ? !this.exists
      : scope.isShared || !this.cassette.calls.some(isChilds)
  }

  override take(source: Source, request: RecordedRequest, run?: string): Interaction | undefined {
    const next = (): Interaction | undefined => super.take(source, request, run ?? this.#parent.run)
    let call = next()
    while (call !== undefined && !this.#reserve(source, call)) call = next()
    if (call !== undefined || source === 'pending') return call
    call = this.#fromScript(request, run) ?? this.#fromStarter(request) ?? this.#fromOtherTests(request)
    if (call !== undefined) this.#borrowed.add(call)
    return call
  }

  /** Tells the test of a call before the application sees its end, so that a kill loses nothing. */
  report(call: LoggedCall): void {
    const id = this.#ids.get(call) ?? this.#ids.size
    this.#ids.set(call, id)
    this.#parent.report(this.#reportOf(id, call))
  }

  #reportOf(id: number, { source, stored, running, replacedBy }: LoggedCall): CallReport {
    if (replacedBy === 'retry') return { id, kind: 'retried' }
    if (stored === undefined) return { id, kind: running ? 'running' : 'unanswered' }
    if ((source === 'cassette' || source === 'pending') && !this.#borrowed.has(stored))
      return { id, kind: 'replayed', source, request: stored.request, run: stored.metadata.run }
    const { late: _late, ...metadata } = { ...stored.metadata, run: this.#parent.run }
    return { id, kind: source === 'live' ? 'recorded' : 'borrowed', call: { ...stored, metadata } }
  }

  #reserve(source: Source, call: Interaction): boolean {
    const places = this.#places.get(source) ?? new Map(this[source].calls.map((each, at) => [each, at]))
    this.#places.set(source, places)
    return this.#parent.reserve(`${source}-${places.get(call)}`)
  }

  #other(path: string): Recordings {
    const recordings =
      this.#others.get(path) ?? new Recordings(path, this.#scope.settings, { tolerance: this.tolerance })
    this.#others.set(path, recordings)
    return recordings
  }

  /** llmh 0.1.0 kept a child's calls under the name of its script. */
  #fromScript(request: RecordedRequest, run?: string): Interaction | undefined {
    if (!this.#usesScriptCassette) return undefined
    return this.#other(cassettePathOf(this.#scope)).take('cassette', request, run)
  }

  /** llmh 0.2.0 kept a server's calls with the hook or the test that started it. */
  #fromStarter(request: RecordedRequest): Interaction | undefined {
    const starter = this.#parent.server?.starter
    const link = starter && parentLinkOf(starter)
    if (link === undefined || link.cassettePath === this.path || this.#scope.settings.mode === 'record')
      return undefined
    const stored = this.#other(link.cassettePath).take('cassette', request)
    if (stored === undefined || !isChilds(stored)) return undefined
    // Where this run copies the call to the test's cassette, the starter's may drop it.
    if (!this.#scope.policy.records)
      link.report({
        id: -++borrowings,
        kind: 'replayed',
        source: 'cassette',
        request: stored.request,
        run: stored.metadata.run,
      })
    return stored
  }

  /** A child that outlives its test, as one of a pool does, serves whichever tests of the file run after it. */
  #fromOtherTests(request: RecordedRequest): Interaction | undefined {
    const folder = dirname(this.path)
    if (fileOfFolder(folder) === undefined || !existsSync(folder)) return undefined
    const isLate = this.#parent.isLate()
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      if (path === this.path || !path.endsWith('.yaml')) continue
      try {
        const next = (): Interaction | undefined => this.#other(path).take('cassette', request)
        for (let call = next(); call !== undefined; call = next())
          if (isChilds(call) && (isLate || call.metadata.late)) return call
      } catch {
        // Another test's damaged file is not this test's trouble.
      }
    }
    return undefined
  }
}
