import { testClock } from '../../base/clock.ts'
import { UUID } from '../../base/patterns.ts'
import type { MatchRules } from '../../config/config.ts'
import type { Metadata, PathRole } from '../../wire/interaction.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { editionOf } from '../legacy/editions.ts'
import { wasReadAlike } from '../legacy/released-clock.ts'
import {
  areReadAlike,
  currentWindow,
  haveSameForm,
  haveSamePadding,
  haveSameZone,
  parseWindow,
  readingsOf,
  wasCurrent,
} from './clock-values.ts'
import { wasGenerated } from './generated-values.ts'
import { ignoredPairs, replaceWords } from './ignored-values.ts'
import { currentRole, pathPattern } from './machine-paths.ts'
import { replaceVariables, type Variable, variablePattern } from './variables.ts'

/** Recorded texts and the live ones that stand in for them, each with one partner. */
class Partners {
  readonly liveOf = new Map<string, string>()
  readonly recordedOf = new Map<string, string>()

  /** False where either has another partner. */
  allow(recorded: string, live: string): boolean {
    return (
      (this.liveOf.get(recorded) ?? live) === live && (this.recordedOf.get(live) ?? recorded) === recorded
    )
  }

  add(recorded: string, live: string): true {
    this.liveOf.set(recorded, live)
    this.recordedOf.set(live, recorded)
    return true
  }
}

/** One comparison of a request with a recording, and what it has paired so far. */
export class Pairing {
  readonly uuids = new Partners()
  readonly paths = new Partners()
  readonly metadata: Metadata
  /** This run's root and temp folder. */
  readonly folders: Map<string, PathRole>

  constructor(metadata: Metadata, folders: Map<string, PathRole>) {
    this.metadata = metadata
    this.folders = folders
  }
}

/** A copy. V8 would otherwise keep alive the whole prompt that the text was cut from. */
const detached = (text: string): string => Buffer.from(text).toString()

const generated = new WeakMap<Metadata, Set<string>>()

/** As a set, since a prompt can hold thousands. */
function generatedIn(metadata: Metadata): Set<string> {
  if (!generated.has(metadata)) generated.set(metadata, new Set(metadata.uuids))
  return generated.get(metadata)!
}

/** A recorded text with `<now>`, `<uuid>` or a path's role for what the clock, the dice and the machine put there. */
export function maskVariables(text: string, metadata: Metadata, tolerate: MatchRules['tolerate']): string {
  const { now, paths } = metadata
  const mask = ({ kind, text: value }: Variable): string => {
    if (kind === 'path') return paths?.[value] === undefined ? value : `<${paths[value]}>`
    if (kind === 'uuid') return tolerate.includes(kind) && generatedIn(metadata).has(value) ? '<uuid>' : value
    const isNow = tolerate.includes('now') && now !== undefined && wasCurrent(kind, value, parseWindow(now))
    return isNow ? '<now>' : value
  }
  const pattern = paths && tolerate.includes('paths') ? variablePattern(Object.entries(paths)) : undefined
  return replaceVariables(text, mask, pattern)
}

/** Decides which variables stand in for which, and holds UUIDs to one partner each through a test. */
export class Tolerance {
  readonly tolerate: MatchRules['tolerate']
  readonly #uuids = new Partners()
  readonly #paths = new Map<string, { live: string; role: PathRole }>()
  readonly #ignored = new Partners()
  #pathPattern: RegExp | undefined

  constructor(tolerate: MatchRules['tolerate']) {
    this.tolerate = tolerate
  }

  get hasPairs(): boolean {
    return this.#uuids.liveOf.size > 0 || this.#paths.size > 0 || this.hasIgnored
  }

  /** Whether `live` may stand in for the recorded variable. If so, `pairing` notes the two. */
  accepts({ kind, text: old }: Variable, live: string, pairing: Pairing): boolean {
    const { metadata, uuids, paths } = pairing
    if (live === old) return true
    if (kind === 'path') {
      const role = metadata.paths?.[old]
      if (role === undefined || role !== currentRole(live, pairing.folders)) return false
      // A folder has several spellings, so only a made-up name is held to one partner.
      if (role !== 'mkdtemp') return paths.liveOf.has(old) || paths.add(old, live)
      return old.slice(0, -6) === live.slice(0, -6) && paths.allow(old, live) && paths.add(old, live)
    }
    if (kind === 'uuid') {
      if (this.#uuids.liveOf.get(old) === live) return true
      if (!this.tolerate.includes(kind) || !this.#uuids.allow(old, live) || !uuids.allow(old, live))
        return false
      return generatedIn(metadata).has(old) && wasGenerated(live) && uuids.add(old, live)
    }
    if (!this.tolerate.includes('now') || metadata.now === undefined || !haveSameForm(kind, old, live))
      return false
    const then = parseWindow(metadata.now)
    // What was read outside the test, as a module loaded, is from the real clock.
    return [...new Set([0, testClock.shift()])].map(currentWindow).some((window) => {
      const [was, is] = [readingsOf(kind, old, then), readingsOf(kind, live, window)]
      const isAlike =
        editionOf(pairing) > 2
          ? areReadAlike(was, is) && haveSamePadding(old, live)
          : was.length > 0 && wasReadAlike(was, is)
      return isAlike && (kind !== 'time' || haveSameZone(old, then, live, window))
    })
  }

  /** Notes what stands in the place of each ignored value of a recorded request that `live` has matched. */
  adoptIgnored(recorded: RecordedRequest, live: RecordedRequest, rules: MatchRules): void {
    for (const [old, fresh] of ignoredPairs(recorded, live, rules))
      if (this.#ignored.allow(old, fresh)) this.#ignored.add(detached(old), detached(fresh))
  }

  get hasIgnored(): boolean {
    return this.#ignored.liveOf.size > 0
  }

  /** Puts the recorded ignored values back into a text that quotes a replayed reply. */
  readonly withRecordedIgnored = (text: string): string => replaceWords(text, this.#ignored.recordedOf)

  adopt({ uuids, paths, metadata }: Pairing): void {
    for (const [recorded, live] of uuids.liveOf) this.#uuids.add(recorded, detached(live))
    // The set is as long as the conversation, and the call is spent.
    generated.delete(metadata)
    if (paths.liveOf.size === 0) return
    for (const [recorded, role] of Object.entries(metadata.paths ?? {})) {
      // One that stays is noted too, lest a project inside the temp folder move with that folder.
      const live = detached(paths.liveOf.get(recorded) ?? this.#paths.get(recorded)?.live ?? recorded)
      this.#paths.set(recorded, { live, role })
    }
    this.#pathPattern = new RegExp(pathPattern([...this.#paths].map(([text, { role }]) => [text, role])), 'g')
  }

  readonly toLive = (text: string): string => {
    const moved =
      this.#pathPattern === undefined
        ? text
        : text.replace(this.#pathPattern, (path) => this.#paths.get(path)?.live ?? path)
    return replaceWords(moved, this.#ignored.liveOf).replace(
      UUID,
      (uuid) => this.#uuids.liveOf.get(uuid) ?? uuid,
    )
  }

  /** Paths stay as they are, since each call notes its own. */
  readonly toRecorded = (text: string): string =>
    this.withRecordedIgnored(text).replace(UUID, (uuid) => this.#uuids.recordedOf.get(uuid) ?? uuid)
}
