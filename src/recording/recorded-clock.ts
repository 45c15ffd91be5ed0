// Under `clock: 'recorded'`, `Date` gives each test the time of its recording. Timers, TLS and llmh's own dates do not
// read `Date`, and fake timers put their own in its place.
import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { now, RealDate, testClock } from '../base/clock.ts'
import { displayPath } from '../base/files/paths.ts'
import { sharedState } from '../base/shared-state.ts'
import { readLazily } from '../cassette/format/lazy-calls.ts'
import { cassettePathOf } from '../config/settings.ts'
import { currentScope } from '../scope/current-scope.ts'
import { warn } from '../scope/failures.ts'
import { SUITE_HOOKS } from '../scope/scope-name.ts'
import type { Scope } from '../scope/scope.ts'
import type { Interaction, Metadata } from '../wire/interaction.ts'

/** Calls that lie further apart than this are from different runs. */
const LONGEST_GAP_MS = 3_600_000

const state = sharedState('recorded-clock', () => ({
  realms: new Set<typeof globalThis>([globalThis]),
  patched: new WeakSet<object>(),
  isInUse: false,
  hasWarned: false,
}))

let isAsking = false

function shift(): number {
  // Opening a scope may itself read the time.
  if (isAsking) return 0
  isAsking = true
  try {
    return currentScope()?.clockShift ?? 0
  } finally {
    isAsking = false
  }
}

const shiftedNow = (): number => now() + shift()

type Formatter = (time?: Date | number) => unknown

function shiftRealm(realm: typeof globalThis): void {
  const Real = realm.Date
  if (state.patched.has(Real.prototype)) return
  state.patched.add(Real.prototype)
  Real.now = shiftedNow
  Real.prototype.constructor = realm.Date = new Proxy(Real, {
    apply: () => new Real(shiftedNow()).toString(),
    construct: (_target, args, as) =>
      Reflect.construct(Real, args.length > 0 ? args : [shiftedNow()], as) as Date,
  })
  // Given no date, these read the system's clock themselves.
  const { prototype } = realm.Intl.DateTimeFormat
  const { format, formatToParts } = Object.getOwnPropertyDescriptors(prototype)
  const orNow = (formatter: Formatter): Formatter =>
    function (this: unknown, time = shiftedNow()) {
      return formatter.call(this, time)
    }
  Object.defineProperties(prototype, {
    format: {
      ...format,
      get(this: object) {
        return orNow(format.get!.call(this))
      },
    },
    formatToParts: { ...formatToParts, value: orNow(formatToParts.value!) },
  })
  shiftTemporal(Reflect.get(realm, 'Temporal') as TemporalApi | undefined)
}

interface TemporalApi {
  Now: Record<string, (zone?: string) => unknown>
  Instant: {
    fromEpochMilliseconds(time: number): { toZonedDateTimeISO(zone: unknown): Record<string, () => unknown> }
  }
}

function shiftTemporal(temporal: TemporalApi | undefined): void {
  if (temporal === undefined) return
  const { Now, Instant } = temporal
  const instant = (): ReturnType<typeof Instant.fromEpochMilliseconds> =>
    Instant.fromEpochMilliseconds(shiftedNow())
  const zoned = (zone: unknown = Now.timeZoneId!()): Record<string, () => unknown> =>
    instant().toZonedDateTimeISO(zone)
  Object.assign(Now, { instant, zonedDateTimeISO: zoned })
  for (const kind of ['DateTime', 'Date', 'Time'])
    Now[`plain${kind}ISO`] = (zone) => zoned(zone)[`toPlain${kind}`]!()
}

/** Before the tests' code can keep a `Date` of its own, as a library of fake timers does. */
export function prepareClock(): void {
  state.isInUse = true
  testClock.shift = shift
  for (const realm of state.realms) shiftRealm(realm)
}

/** Jest's tests have a `Date` of their own. */
export function useRealm(realm: typeof globalThis): void {
  state.realms = new Set([globalThis, realm])
  if (state.isInUse) shiftRealm(realm)
}

/** When the last run that added to these calls began. It saw the others on its own clock. */
function startOfRecording(calls: readonly Interaction[]): number | undefined {
  // An import has the time of its file.
  const times = calls.flatMap(({ metadata }) =>
    metadata.hiding === undefined ? RealDate.parse(metadata.recordedAt) : [],
  )
  times.sort((a, b) => b - a)
  return times.find((time, at) => time - (times[at + 1] ?? -Infinity) > LONGEST_GAP_MS)
}

/** A test or a hook that makes no call itself may work out a date for the tests inside it. */
function callsBelow(path: string): readonly Interaction[] {
  const prefix = `${basename(path, '.yaml').replace(SUITE_HOOKS, '')}--`
  const below = readdirSync(dirname(path)).find((name) => name.startsWith(prefix) && name.endsWith('.yaml'))
  return (below && readLazily(join(dirname(path), below))?.calls) || []
}

/** A replay is quicker than its recording, and a token must not seem to come from the future. */
export function catchUp(scope: Scope, { recordedAt, durationMs, tool }: Metadata): void {
  // `recordedAt` is cut to whole seconds.
  const shiftAtEnd = RealDate.parse(recordedAt) + durationMs + 1000 - now()
  if (scope.clockShift !== 0 && tool !== undefined) scope.clockShift = Math.max(scope.clockShift, shiftAtEnd)
}

/** For a scope that has just been opened. */
export function setClock(scope: Scope): void {
  const { settings, policy, parent } = scope
  if (settings.config.clock !== 'recorded') return
  prepareClock()
  // A trial stores nothing, and its frozen tools know only what was asked then.
  if (policy.tools.goesLive || (policy.models.goesLive && settings.trial === undefined)) return
  if (parent !== undefined && !parent.isShared) scope.clockShift = parent.clockShift
  const path = cassettePathOf(scope)
  try {
    const calls = readLazily(path)?.calls ?? (scope.clockShift === 0 ? callsBelow(path) : [])
    const start = startOfRecording(calls)
    if (start !== undefined) scope.clockShift = start - now()
    if (start !== undefined || calls.length === 0 || state.hasWarned) return
    state.hasWarned = true
    warn(
      `${displayPath(path)} was imported and does not say when it was recorded, so it replays on the real clock. So does any other such cassette.`,
    )
  } catch {
    // The test's first call reports a damaged cassette.
  }
}
