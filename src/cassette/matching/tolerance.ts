import { UUID } from '../../base/patterns.ts'
import type { Metadata } from '../../wire/interaction.ts'
import { CLOCK_VALUE, currentWindow, formatWindow, parseWindow, wasCurrent } from './clock-values.ts'
import { wasGenerated } from './generated-uuids.ts'
import type { MatchRules } from '../../config/rules.ts'

/** A piece of a request that the clock or the dice may have put there. */
export interface Variable {
  kind: 'uuid' | 'date' | 'time' | 'weekday'
  text: string
}

/** A text with its variables taken out. Two texts can only match where their frames are equal. */
export interface Template {
  frame: string
  variables: Variable[]
}

const KINDS = ['uuid', 'date', 'time', 'weekday'] as const
const VARIABLE = new RegExp(`(${UUID.source.replaceAll('a-f', 'a-fA-F')})|${CLOCK_VALUE}`, 'g')

function kindOf(groups: unknown[]): Variable['kind'] {
  return KINDS[groups.findIndex((group) => group !== undefined)] ?? 'date'
}

export function templateOf(key: string): Template {
  const variables: Variable[] = []
  const frame = key.replace(VARIABLE, (text, ...groups: unknown[]) => {
    const kind = kindOf(groups)
    variables.push({ kind, text })
    // JSON escapes this character, so a key cannot hold it.
    return `\u0001${kind}`
  })
  return { frame, variables }
}

/** What a later run needs to know about the variables of a request that is being made now. */
export function describeVariables(key: string): Pick<Metadata, 'now' | 'uuids'> {
  const { variables } = templateOf(key)
  const window = currentWindow()
  const holdsNow = variables.some(({ kind, text }) => kind !== 'uuid' && wasCurrent(kind, text, window))
  const uuids = variables
    .filter(({ kind, text }) => kind === 'uuid' && wasGenerated(text))
    .map(({ text }) => text)
  return {
    ...(holdsNow && { now: formatWindow(window) }),
    ...(uuids.length > 0 && { uuids: [...new Set(uuids)] }),
  }
}

const generated = new WeakMap<Metadata, Set<string>>()

/** As a set, since a prompt can hold thousands. */
function generatedIn(metadata: Metadata): Set<string> {
  if (!generated.has(metadata)) generated.set(metadata, new Set(metadata.uuids))
  return generated.get(metadata)!
}

/** A recorded text with `<now>` and `<uuid>` for what the clock and the dice put there. */
export function maskVariables(text: string, metadata: Metadata, tolerate: MatchRules['tolerate']): string {
  const { now } = metadata
  return text.replace(VARIABLE, (value, ...groups: unknown[]) => {
    const kind = kindOf(groups)
    if (kind === 'uuid') return tolerate.includes(kind) && generatedIn(metadata).has(value) ? '<uuid>' : value
    const isNow = tolerate.includes('now') && now !== undefined && wasCurrent(kind, value, parseWindow(now))
    return isNow ? '<now>' : value
  })
}

/** Decides which variables stand in for which, and holds UUIDs to one partner each through a test. */
export class Tolerance {
  readonly #tolerate: MatchRules['tolerate']
  readonly #liveOf = new Map<string, string>()
  readonly #recordedOf = new Map<string, string>()

  constructor(tolerate: MatchRules['tolerate']) {
    this.#tolerate = tolerate
  }

  get hasPairs(): boolean {
    return this.#liveOf.size > 0
  }

  /** The UUID pairs, recorded to live, under which the lists match; `undefined` where they do not. */
  compare(recorded: Variable[], metadata: Metadata, live: Variable[]): Map<string, string> | undefined {
    const pairs = new Map<string, string>()
    const paired = new Set<string>()
    const matches = recorded.every(({ kind, text: old }, index) => {
      const text = live[index]?.text ?? ''
      if (text === old) return true
      if (kind !== 'uuid') {
        if (!this.#tolerate.includes('now') || metadata.now === undefined) return false
        return wasCurrent(kind, old, parseWindow(metadata.now)) && wasCurrent(kind, text, currentWindow())
      }
      const partner = this.#liveOf.get(old) ?? pairs.get(old)
      if (partner !== undefined) return partner === text
      if (!this.#tolerate.includes('uuid') || this.#recordedOf.has(text) || paired.has(text)) return false
      pairs.set(old, text)
      paired.add(text)
      return generatedIn(metadata).has(old) && wasGenerated(text)
    })
    return matches ? pairs : undefined
  }

  adopt(pairs: Map<string, string>): void {
    for (const [recorded, live] of pairs) {
      this.#liveOf.set(recorded, live)
      this.#recordedOf.set(live, recorded)
    }
  }

  readonly toLive = (text: string): string => text.replace(UUID, (uuid) => this.#liveOf.get(uuid) ?? uuid)

  readonly toRecorded = (text: string): string =>
    text.replace(UUID, (uuid) => this.#recordedOf.get(uuid) ?? uuid)
}
