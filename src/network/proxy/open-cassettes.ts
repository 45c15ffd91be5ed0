import { join } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { safeName } from '../../base/files/paths.ts'
import type { Command } from '../../base/terminal/command.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { Mode } from '../../config/config.ts'
import type { Settings } from '../../config/settings.ts'
import { openScope } from '../../recording/open-scope.ts'
import { isPortablePart, refuseOtherSpelling } from '../../scope/scope-name.ts'
import type { Ending, Outcome, Scope } from '../../scope/scope.ts'
import { noteTrialEnd } from '../../trial/command/journal.ts'
import { CASSETTE_HEADER } from './forward.ts'

export interface CassetteOptions {
  settings: Settings
  /** The cassette for calls that name none. */
  fallback: string
  /** A recording answers any number of times, and new calls are saved as they end. */
  reuse?: boolean
  /** The command that runs all this again in a mode. */
  command: (mode: Mode) => Command
  onEnd: (name: string, verdict: Ending) => void
}

/** A client's name for a cassette, as a path that stays in the folder and is valid on every system. */
export function cassetteName(given: unknown): string {
  const parts =
    typeof given === 'string'
      ? given
          .trim()
          .replace(/\.ya?ml$/, '')
          .split(/[/\\]/)
      : ['']
  if (parts.some((part) => /^\.{0,2}$/.test(part)) || /^[a-z]:$/i.test(parts[0] ?? '')) {
    throw new LlmhError(
      'LLMH_BAD_NAME',
      `${printable(JSON.stringify(given) ?? 'Nothing')} cannot name a cassette. Give a path inside the cassettes folder, such as "checkout/refund".`,
    )
  }
  return parts.map((part) => (isPortablePart(part) ? part : safeName(part))).join('/')
}

/** The proxy's scopes: one for each cassette that a client has named and not yet ended. */
export class OpenCassettes {
  readonly #options: CassetteOptions
  readonly #scopes = new Map<string, Scope>()
  readonly #started = new Set<string>()
  /** Those that have ended too. */
  readonly #opened = new Set<string>()
  /** Those that this run has stored a call in. */
  readonly #saved = new Set<string>()
  readonly #underWay = new Map<Scope, number>()

  constructor(options: CassetteOptions) {
    this.#options = options
  }

  /** A client has made a call or started a cassette. */
  get wasUsed(): boolean {
    return this.#opened.size > 0
  }

  /** Has `answer` answer a call in its scope. */
  async serve(named: string | undefined, answer: (scope: Scope) => Promise<void>): Promise<void> {
    const scope = this.#scopeFor(named)
    this.#underWay.set(scope, (this.#underWay.get(scope) ?? 0) + 1)
    try {
      await answer(scope)
    } finally {
      const others = this.#underWay.get(scope)! - 1
      if (others > 0) this.#underWay.set(scope, others)
      else this.#underWay.delete(scope)
      if (this.#options.reuse && others === 0) await this.#saveIfIdle(scope)
    }
  }

  /** A dev server has no end to wait for. Its next call opens the cassette anew. */
  async #saveIfIdle(scope: Scope): Promise<void> {
    const { name, log } = scope
    if (this.#started.has(name) || !scope.policy.records) return
    await scope.settle()
    const isNew = log.own.some(({ source, stored }) => source !== 'cassette' && stored !== undefined)
    if (!isNew || this.#underWay.has(scope) || this.#scopes.get(name) !== scope) return
    this.#saved.add(name)
    this.#scopes.delete(name)
    this.#finish(scope, 'passed')
  }

  /** The one that the call names, else the one that was started, else the fallback. */
  #scopeFor(named: string | undefined): Scope {
    if (named !== undefined) return this.#open(cassetteName(named))
    if (this.#started.size <= 1) return this.#open([...this.#started][0] ?? this.#options.fallback)
    const error = new LlmhError(
      'LLMH_PROXY_WHICH_CASSETTE',
      `A call named no cassette while several were started (${[...this.#started].join(', ')}). Send the header ${CASSETTE_HEADER}, or end each before starting the next.`,
    )
    for (const name of this.#started) this.#open(name).miss(error)
    throw error
  }

  /** Has the fallback judged at the end, even if no call came for it. */
  openFallback(): void {
    if (!this.#opened.has(this.#options.fallback)) this.#open(this.#options.fallback)
  }

  async start(given: unknown): Promise<void> {
    const name = cassetteName(given)
    // A test that was killed never ended its cassette. Its next run starts afresh.
    if (this.#scopes.has(name)) await this.end(name, 'failed')
    this.#open(name)
    this.#started.add(name)
  }

  async end(given: unknown, outcome: Outcome): Promise<Ending> {
    const name = cassetteName(given)
    const scope = this.#scopes.get(name)
    this.#scopes.delete(name)
    this.#started.delete(name)
    if (scope === undefined) return { failures: [], warnings: [] }
    await scope.settle()
    return this.#finish(scope, outcome)
  }

  #finish(scope: Scope, outcome: Outcome): Ending {
    const verdict = scope.finish(outcome)
    noteTrialEnd(scope, outcome, verdict.failures)
    this.#options.onEnd(scope.name, verdict)
    return verdict
  }

  /** A cassette that was started and never ended is that of a test that did not get through. */
  async endAll(outcome: Outcome): Promise<void> {
    for (const name of this.#scopes.keys()) await this.end(name, this.#started.has(name) ? 'failed' : outcome)
  }

  #open(name: string): Scope {
    const { settings, command, reuse } = this.#options
    if (!this.#scopes.has(name)) refuseOtherSpelling(join(settings.cassettesDir, `${name}.yaml`))
    // In `record`, the first save drops the old calls, and the later ones must keep that run's own.
    const coverage = { reuses: reuse, isLaterUse: reuse && this.#saved.has(name) }
    const scope = this.#scopes.get(name) ?? openScope({ settings, name, title: name, command, coverage })
    this.#scopes.set(name, scope)
    this.#opened.add(name)
    return scope
  }
}
