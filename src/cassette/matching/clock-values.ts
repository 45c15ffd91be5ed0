// Whether two zones that stand after a time of day are one. Asking `Intl` about every zone is slow, so it comes last.
import { DAY_MS, now, RealDate, runStartedAt } from '../../base/clock.ts'

/** A zone as it was printed: its offset from UTC in minutes, or else its name. */
type Zone = number | string

/** A zone in a request, with the moment of that request and the offset of the machine that made it. */
interface Printed {
  zone: Zone
  to: number
  offset: number
}

/** Each abbreviates the zones near it, and gives the others as offsets. */
const LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-CA', 'en-IN', 'en-IE', 'en-NZ', 'en-SG', 'en-HK', 'en-ZA']
const NAME_STYLES = ['short', 'long', 'shortGeneric', 'longGeneric'] as const
const { DateTimeFormat } = Intl

type Style = Intl.DateTimeFormatOptions['timeZoneName']

function offsetIn(text: string): number | undefined {
  const [, sign, hours, minutes = 0] = /([+-])(\d\d?):?(\d\d)?(?: \(.*)?$/.exec(text) ?? []
  return sign === undefined ? undefined : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes))
}

/** The zone in what follows a time of day, if anything does. */
function zoneIn(rest: string): Zone | undefined {
  const name = rest.replace(/[()]/g, '').trim()
  if (/^(?:Z|GMT|UTC|Coordinated Universal Time)$/.test(name)) return 0
  return offsetIn(rest) ?? offsetIn(name) ?? (name || undefined)
}

const formats = new Map<string, Intl.DateTimeFormat>()

function nameAt(timeZone: string, time: number, timeZoneName: Style, locale = 'en-US'): string {
  const key = `${timeZone} ${timeZoneName} ${locale}`
  const format = formats.get(key) ?? new DateTimeFormat(locale, { timeZone, timeZoneName })
  formats.set(key, format)
  return format.formatToParts(time).find(({ type }) => type === 'timeZoneName')?.value ?? ''
}

/** Whether a place had this offset or this name at that time. */
function had(place: string, zone: Zone, time: number): boolean {
  if (typeof zone === 'number') return (offsetIn(nameAt(place, time, 'longOffset')) ?? 0) === zone
  return LOCALES.some((locale) => NAME_STYLES.some((style) => nameAt(place, time, style, locale) === zone))
}

const verdicts = new Map<string, boolean>()
const HOUR = 3_600_000

/** Whether some place had both zones, each at its time. The first is an offset, which leaves few places to name. */
function isOnePlace(first: [number, number], second: [Zone, number]): boolean {
  const key = [first, second].map(([zone, time]) => `${zone} ${Math.floor(time / HOUR)}`).join()
  const verdict =
    verdicts.get(key) ??
    Intl.supportedValuesOf('timeZone').some((place) => had(place, ...first) && had(place, ...second))
  verdicts.set(key, verdict)
  return verdict
}

function isMachines({ zone, to, offset }: Printed): boolean {
  return typeof zone === 'number' ? zone === offset : isOnePlace([offset, to], [zone, to])
}

/** Two zones may differ where each is its machine's own, or where one place has changed its clocks. */
function isSameZone(old: Printed, live: Printed): boolean {
  if (old.zone === live.zone || (isMachines(live) && isMachines(old))) return true
  return (
    typeof old.zone === 'number' &&
    typeof live.zone === 'number' &&
    isOnePlace([old.zone, old.to], [live.zone, live.to])
  )
}

/** A stretch of a run, with the local zone's offset from UTC in minutes. */
export interface Window {
  from: number
  to: number
  offset: number
}

const MINUTE = 60_000
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ')
const WEEKDAYS = 'Sun Mon Tue Wed Thu Fri Sat'.split(' ')

const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)'
const WEEKDAY = '(?:(?:Sun|Mon|Fri)(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Sat(?:urday)?)(?![a-z])'
const DAY_OF_MONTH = String.raw`\d\d?(?:st|nd|rd|th)?(?![\d:])`
const DATE = [
  String.raw`(?<!\d)(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?/\d\d?/(?:\d{4}|\d\d))(?!\d)`,
  String.raw`(?<!\d)${DAY_OF_MONTH}[ -]${MONTH}(?![a-z])(?:,?[ -]\d{4}(?!\d))?`,
  String.raw`${MONTH} (?:${DAY_OF_MONTH}(?:,? \d{4}(?!\d))?|\d{4}(?!\d))`,
].join('|')
const ZONE_NAME = String.raw`(?:[A-Z][a-z]+ ){1,4}Time`
const ZONE = String.raw`Z|(?: ?(?:GMT|UTC))?[+-]\d\d:?\d\d(?!\d| ?[AaPp][Mm])| (?:GMT|UTC)(?:[+-]\d\d?(?::\d\d)?)?| (?:[A-Z]{1,4}T|${ZONE_NAME})\b`
const TIME = String.raw`(?<![\d:])\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?!\d)(?:\s?[AaPp](?:\.m\.|[Mm]\b))?(?:${ZONE})?(?: \((?:${ZONE_NAME}|GMT[+-][\d:]+)\))?`

/** Dates, times of day and weekdays, as ISO 8601, `Date` and English `Intl` print them. Each stands alone. */
export const CLOCK_VALUE = `(${DATE})|(${TIME})|(${WEEKDAY})`

/** `shift`: how far the clock in question is from the real one. */
export function currentWindow(shift = 0): Window {
  const to = now() + shift
  return { from: runStartedAt + shift, to, offset: -new RealDate(to).getTimezoneOffset() }
}

export function formatWindow({ from, to, offset }: Window): [string, string] {
  const zone = `${offset < 0 ? '-' : '+'}${new RealDate(Math.abs(offset) * MINUTE).toISOString().slice(11, 16)}`
  const local = (time: number): string =>
    new RealDate(time + offset * MINUTE).toISOString().replace('Z', zone)
  return [local(from), local(to)]
}

export function parseWindow([from, to]: [string, string]): Window {
  return {
    from: RealDate.parse(from),
    to: RealDate.parse(to),
    offset: to.endsWith('Z') ? 0 : (offsetIn(to) ?? 0),
  }
}

type Kind = 'date' | 'time' | 'weekday'

/** One way to read a value so that it is "now". */
export interface Reading {
  clock: 'utc' | 'local' | 'stated'
  /** For a date such as `3/5/2027`. */
  order?: 'month first' | 'day first'
}

const clocksOf = ({ offset }: Window): [Reading['clock'], number][] => [
  ['utc', 0],
  ['local', offset],
]

/** The orders in which the text names the day, which is read with `getUTC…`. Most forms have just one. */
function ordersNaming(kind: Kind, text: string, day: Date): Reading['order'][] {
  const only = (holds: boolean): undefined[] => (holds ? [undefined] : [])
  if (kind === 'weekday') return only(text.slice(0, 3) === WEEKDAYS[day.getUTCDay()])
  const numbers = (text.match(/\d+/g) ?? []).map(Number).join()
  const [year, month, date] = [day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()]
  const monthName = /[A-Z][a-z]{2}/.exec(text)?.[0]
  if (monthName !== undefined)
    return only(
      monthName === MONTHS[month - 1] && [`${date},${year}`, `${date}`, `${year}`].includes(numbers),
    )
  if (/^\d{4}/.test(text)) return only(numbers === `${year},${month},${date}`)
  const starts = { 'month first': `${month},${date}`, 'day first': `${date},${month}` }
  return (['month first', 'day first'] as const).filter((order) =>
    [year, year % 100].some((short) => numbers === `${starts[order]},${short}`),
  )
}

const TIME_OF_DAY = /^(\d+):(\d+)(?::([\d.]+))?(?:\s?([ap])\.?m\.?)?/i

const zoneOf = (time: string): Zone | undefined => zoneIn(time.replace(TIME_OF_DAY, ''))

function readingsOfTime(text: string, window: Window): Reading[] {
  const [, hours, minutes, seconds, half] = TIME_OF_DAY.exec(text) ?? []
  const hour = half === undefined ? Number(hours) : (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0)
  const sinceMidnight = (hour * 60 + Number(minutes)) * MINUTE + Number(seconds ?? 0) * 1000
  // A printed time is cut off, so it can lie a little before the moment that it was read.
  const earliest = window.from - (seconds === undefined ? MINUTE : 1000)
  const zone = zoneOf(text)
  const clocks: ReturnType<typeof clocksOf> = typeof zone === 'number' ? [['stated', zone]] : clocksOf(window)
  return clocks.flatMap(([clock, offset]) => {
    const sinceEarliest = (((sinceMidnight - offset * MINUTE - earliest) % DAY_MS) + DAY_MS) % DAY_MS
    return earliest + sinceEarliest <= window.to + 1 ? { clock } : []
  })
}

/** The ways in which a match of `CLOCK_VALUE` was "now" or "today" in the window. */
export function readingsOf(kind: Kind, text: string, window: Window): Reading[] {
  if (kind === 'time') return readingsOfTime(text, window)
  return clocksOf(window).flatMap(([clock, offset]) =>
    [window.from, window.to]
      .flatMap((time) => ordersNaming(kind, text, new RealDate(time + offset * MINUTE)))
      .map((order) => ({ clock, order })),
  )
}

export function wasCurrent(kind: Kind, text: string, window: Window): boolean {
  return readingsOf(kind, text, window).length > 0
}

/** Whether one clock, and one order of day and month, makes both values "now". */
export function areReadAlike(old: Reading[], live: Reading[]): boolean {
  return old.some(({ clock, order }) =>
    live.some(
      (each) => each.order === order && (each.clock === clock || [clock, each.clock].includes('stated')),
    ),
  )
}

/** Whether two times of day that have the same form are in the same zone, if they name one. */
export function haveSameZone(old: string, then: Window, live: string, window: Window): boolean {
  const [was = '', is = ''] = [zoneOf(old), zoneOf(live)]
  return isSameZone({ ...then, zone: was }, { ...window, zone: is })
}

const NAME = /[A-Z][a-z]{2,}/
const CLOCK = /^\d+:\d+(:\d+)?(?:\.\d+)?(\s?[ap]\.?m\.?)?(.)?/i

/** Whether a month or weekday is written out. Locales that shorten the others leave May whole, and some June and July. */
function isWrittenOut(text: string): boolean | undefined {
  const name = NAME.exec(text)?.[0] ?? ''
  // Those put the day first.
  const mayBeEither = name === 'May' || (/^(?:June|July)$/.test(name) && !/^\w+ \d\d?(?!\d)/.test(text))
  return mayBeEither ? undefined : name.length > 3 && name !== 'Sept'
}

function layoutOf(kind: Kind, text: string): string {
  // The zone's spelling follows the machine, and some languages leave out a fraction that is zero.
  if (kind === 'time') return (CLOCK.exec(text) ?? []).slice(1).map(Boolean).join()
  return text
    .replace(NAME, 'name')
    .replace(/(?<=\d)(?:st|nd|rd)/, 'th')
    .replace(/\d+/g, (digits) => (digits.length === 4 ? 'year' : 'number'))
}

/** Whether one piece of code could have printed both matches of `CLOCK_VALUE`. */
export function haveSameForm(kind: Kind, one: string, other: string): boolean {
  if (layoutOf(kind, one) !== layoutOf(kind, other)) return false
  const [first, second] = [isWrittenOut(one), isWrittenOut(other)]
  return kind === 'time' || first === undefined || second === undefined || first === second
}

/** Whether each number in a date such as `03/05/2027` has a leading zero, where it is small enough to tell. */
const paddingOf = (date: string): (boolean | undefined)[] =>
  (/^(\d\d?)\/(\d\d?)\//.exec(date) ?? [])
    .slice(1)
    .map((each) => (Number(each) < 10 ? each.length > 1 : undefined))

/** On the third of March, nothing else tells `3/3/2027` from the British `03/03/2027`. */
export function haveSamePadding(one: string, other: string): boolean {
  const others = paddingOf(other)
  return paddingOf(one).every((pads, at) => pads === undefined || (others[at] ?? pads) === pads)
}
