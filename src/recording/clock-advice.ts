// When to name `clock: 'recorded'`. A wrong guess costs only a sentence, so these rules know no form of a date.
import { DAY_MS, now, RealDate } from '../base/clock.ts'
import type { Difference } from '../base/json/json-path.ts'
import { type Json, stringifyJson } from '../base/json/json.ts'
import { rememberLast } from '../base/memo.ts'
import { printable } from '../base/terminal/printable.ts'
import { epochOf, isTimeOfDayIn } from '../cassette/matching/clock-drift.ts'
import { identityOf, isMedia } from '../cassette/matching/request-key.ts'
import { maskVariables } from '../cassette/matching/tolerance.ts'
import type { Settings } from '../config/settings.ts'
import { toPaste } from '../config/to-paste.ts'
import type { Scope } from '../scope/scope.ts'
import type { Interaction } from '../wire/interaction.ts'
import { findFixtures } from './find-fixtures.ts'

const EPOCH = /(?<![\d.])\d{10}(?:\d{3})?(?!\d)/g
const TIME_OF_DAY = /(?<![\d:])\d\d?:(\d\d)(?::(\d\d))?/g
const LANGUAGES = 'en de fr es it pt nl sv da nb fi pl cs ru uk tr el he ar hi th vi id ja ko zh'.split(' ')
const TOKEN = /\d+|[\p{L}\p{M}]+/gu

const calendarWords = rememberLast((): Set<string> => {
  const days = Array.from({ length: 12 }, (_, month) => RealDate.UTC(2001, month, 1 + (month % 7)))
  const week = Array.from({ length: 7 }, (_, day) => RealDate.UTC(2001, 0, 1 + day))
  const texts = LANGUAGES.flatMap((language) =>
    (['long', 'short'] as const).flatMap((style) => {
      const format = new Intl.DateTimeFormat(language, {
        weekday: style,
        month: style,
        day: 'numeric',
        timeZone: 'UTC',
      })
      return [...days, ...week].map((day) => format.format(day))
    }),
  )
  return new Set(`${texts.join(' ')} AM PM st nd rd th`.toLowerCase().match(/[\p{L}\p{M}]+/gu))
})

const yearsAround = (time: number): string =>
  [-1, 0, 1].map((more) => new RealDate(time).getUTCFullYear() + more).join('|')

/** Whether two texts differ as they would if `passed` milliseconds lay between their makings, and in nothing else. */
function hasMoved(before: string, after: string, then: number, passed: number): boolean {
  const [olds, lives] = [before, after].map((text) => [...text.matchAll(TOKEN)]) as [
    RegExpExecArray[],
    RegExpExecArray[],
  ]
  if (olds.length !== lives.length) return false
  const isAnotherDay =
    Math.floor(then / DAY_MS) !== Math.floor((then + passed) / DAY_MS) || passed > DAY_MS / 24
  return olds.every((old, at) => {
    const [was, is] = [old[0], lives[at]![0]]
    if (was === is) return true
    if (/^\d{10}(?:\d{3})?$/.test(was))
      return Math.abs(epochOf(is) - epochOf(was) - passed) < (isAnotherDay ? DAY_MS : 60_000)
    const isWord = (token: string): boolean => calendarWords('').has(token.toLowerCase())
    if (!/^\d+$/.test(was + is))
      return isAnotherDay && [was, is].every((token) => isWord(token) || /^\d+T$/.test(token))
    const around = before.slice(Math.max(0, old.index - 16), old.index + 20)
    if (/\d(?::|%3A)\d\d/i.test(around)) return passed > 1000
    const namesDate =
      new RegExp(`(?<!\\d)(?:${yearsAround(then)})|\\d[./]\\d`).test(around) ||
      (around.match(TOKEN) ?? []).some((token) => token.length > 2 && isWord(token))
    return isAnotherDay && namesDate
  })
}

/** The times that a tool's reply names, or a token in it. */
function timesIn({ response, metadata }: Interaction): number[] {
  const text = stringifyJson([response.json, response.text, metadata.standIns, metadata.cookies])
  const written =
    text.match(
      /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:\d\d)?|\d\d[ -][A-Z][a-z]{2}[ -]\d{4} [\d:]{8} GMT/g,
    ) ?? []
  return [...(text.match(EPOCH) ?? []).map(epochOf), ...written.map((each) => RealDate.parse(each))]
}

const isLogin = ({ metadata, response }: Interaction): boolean =>
  metadata.tool !== undefined &&
  /expir|"exp"|valid_?(?:until|to)/i.test(
    stringifyJson([response.json, response.text, metadata.standIns, metadata.cookies]),
  )

const expiries = (call: Interaction): number[] =>
  isLogin(call) ? timesIn(call).filter((time) => time > RealDate.parse(call.metadata.recordedAt) + 2000) : []

/** Whether a replay on the real clock has met a login that was good when it was recorded, and is no longer. */
export function hasExpired(replayed: readonly Interaction[]): boolean {
  // A client renews its login some minutes ahead.
  return replayed.some((call) =>
    expiries(call).some(
      (time) => time < now() + 600_000 && now() - RealDate.parse(call.metadata.recordedAt) > 2000,
    ),
  )
}

/** Whether the clock may explain all that differs from a recorded call. */
export function differsByClock(
  settings: Settings,
  { metadata }: Interaction,
  differences: Difference[],
): boolean {
  const then = RealDate.parse(metadata.recordedAt)
  const texts = differences.map(
    ({ before, after }) => [before, after].map((value) => stringifyJson(value ?? null)) as [string, string],
  )
  if (
    texts.length === 0 ||
    metadata.hiding !== undefined ||
    !texts.every(([before, after]) => hasMoved(before, after, then, now() - then))
  )
    return false
  // A date that someone has written into the project was changed by hand.
  const dates = texts.flatMap(([before, after]) =>
    datesIn(after, now()).filter((date) => !before.includes(date)),
  )
  return dates.length === 0 || findFixtures(settings, dates).size < new Set(dates).size
}

export function clockAdvice({ settings, clockShift }: Scope, lead: string): string {
  if (settings.config.clock !== 'recorded')
    return `${lead} To replay each test at the time of its recording, ${toPaste(settings, { clock: 'recorded' })}`
  return clockShift === 0
    ? lead
    : `${lead} The recorded clock holds only for the cassette's own test or withCassette, so read the time inside that, and give the date a zone of its own.`
}

/** What reads as a day or a moment within about a year of `time`. */
function datesIn(text: string, time: number): string[] {
  const years = yearsAround(time)
  const days =
    text.match(
      new RegExp(
        `(?<![\\w.-])(?:(?:${years})[-/.年년] ?\\d\\d?[-/.月월] ?\\d\\d?|(?:\\p{L}{3,10} )?\\d\\d?(?:[-/.]\\d\\d?[-/.]|,? |\\.? (?:de )?[\\p{L}.]{3,10} (?:de )?)(?:${years}))(?!\\d)`,
        'gu',
      ),
    ) ?? []
  return [
    ...days,
    ...(text.match(EPOCH) ?? []).filter((digits) => Math.abs(epochOf(digits) - time) < 400 * DAY_MS),
  ]
}

/** For calls that have just been recorded: a warning, where a replay on a later day will miss them. */
export function warnOfClock(scope: Scope, calls: readonly Interaction[]): string[] {
  const { settings } = scope
  if (settings.config.clock === 'recorded') return []
  if (calls.some((call) => expiries(call).length > 0))
    return [
      clockAdvice(
        scope,
        'This test has recorded a reply that says when it expires. If the application checks that, a later replay will miss.',
      ),
    ]
  const moving = new Set<string>()
  const read = new Set<string>()
  for (const { request, metadata } of calls) {
    const look = (text: string): string => {
      if (read.size === read.add(text).size || isMedia(text) || !/\d{4}|\d:\d\d/.test(text)) return text
      const rest = maskVariables(text, metadata, settings.tolerate)
      const times = [...rest.matchAll(TIME_OF_DAY)].filter(([, minutes, seconds]) =>
        isTimeOfDayIn(minutes!, seconds, RealDate.parse(metadata.recordedAt) - 2000, now()),
      )
      for (const value of [...datesIn(rest, now()), ...times.map(([time]) => time)]) moving.add(value)
      return text
    }
    visitTexts(identityOf(request, settings), look)
  }
  if (moving.size === 0) return []
  // What a reply said before any request did is replayed, and so stays.
  const firstIn = (value: string, part: 'request' | 'response'): number =>
    calls.findIndex((call) => stringifyJson(call[part]).includes(value))
  const own = [...moving]
    .slice(0, 20)
    .filter(
      (value) => firstIn(value, 'response') < 0 || firstIn(value, 'response') >= firstIn(value, 'request'),
    )
  const fixtures = own.length > 0 ? findFixtures(settings, own) : undefined
  const [value] = own.filter((each) => !fixtures?.has(each))
  return value === undefined
    ? []
    : [
        clockAdvice(
          scope,
          `This test has sent "${printable(value)}". If that moves with the clock, a later replay will miss.`,
        ),
      ]
}

function visitTexts(value: Json, visit: (text: string) => unknown): void {
  if (typeof value === 'string' || (typeof value === 'number' && value > 1e9)) visit(String(value))
  else if (typeof value === 'object' && value !== null)
    // Protocols name their versions by a date.
    for (const [name, each] of Object.entries(value)) if (!/version$/i.test(name)) visitTexts(each, visit)
}
