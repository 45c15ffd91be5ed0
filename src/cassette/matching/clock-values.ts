import { DAY_MS, now, RealDate, runStartedAt } from '../../base/clock.ts'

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

export function currentWindow(): Window {
  const to = now()
  return { from: runStartedAt, to, offset: -new RealDate(to).getTimezoneOffset() }
}

function offsetIn(text: string): number | undefined {
  const [, sign, hours, minutes = 0] = /([+-])(\d\d?):?(\d\d)?(?: \(.*)?$/.exec(text) ?? []
  return sign === undefined ? undefined : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes))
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

/** The days that the window touches, in UTC and in its zone, to be read with `getUTC…`. */
function daysOf({ from, to, offset }: Window): Date[] {
  return [from, to].flatMap((time) => [new RealDate(time), new RealDate(time + offset * MINUTE)])
}

function namesDay(text: string, day: Date): boolean {
  const numbers = (text.match(/\d+/g) ?? []).map(Number).join()
  const [year, month, date] = [day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()]
  const monthName = /[A-Z][a-z]{2}/.exec(text)?.[0]
  if (monthName !== undefined) {
    return monthName === MONTHS[month - 1] && [`${date},${year}`, `${date}`, `${year}`].includes(numbers)
  }
  if (/^\d{4}/.test(text)) return numbers === `${year},${month},${date}`
  return [year, year % 100].some((short) =>
    [`${month},${date},${short}`, `${date},${month},${short}`].includes(numbers),
  )
}

function isTimeWithin(text: string, window: Window): boolean {
  const [clock = '', hours, minutes, seconds, half] =
    /^(\d+):(\d+)(?::([\d.]+))?(?:\s?([ap])\.?m)?/i.exec(text) ?? []
  const hour = half === undefined ? Number(hours) : (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0)
  const sinceMidnight = (hour * 60 + Number(minutes)) * MINUTE + Number(seconds ?? 0) * 1000
  // A printed time is cut off, so it can lie a little before the moment that it was read.
  const earliest = window.from - (seconds === undefined ? MINUTE : 1000)
  const stated = offsetIn(text.slice(clock.length))
  const offsets = stated !== undefined ? [stated] : /Z$|GMT$|UTC$/.test(text) ? [0] : [0, window.offset]
  return offsets.some((offset) => {
    const sinceEarliest = (((sinceMidnight - offset * MINUTE - earliest) % DAY_MS) + DAY_MS) % DAY_MS
    return earliest + sinceEarliest <= window.to + 1
  })
}

/** Whether a match of `CLOCK_VALUE` was "now" or "today" in the window. */
export function wasCurrent(kind: 'date' | 'time' | 'weekday', text: string, window: Window): boolean {
  if (kind === 'time') return isTimeWithin(text, window)
  return daysOf(window).some((day) =>
    kind === 'date' ? namesDay(text, day) : text.slice(0, 3) === WEEKDAYS[day.getUTCDay()],
  )
}

const NAME = /[A-Z][a-z]{2,}/
const CLOCK = /^\d+:\d+(:\d+)?(?:\.\d+)?(\s?[ap]\.?m\.?)?(.)?/i

/** Whether a month or weekday is written out. Locales that shorten the others leave May, June and July whole. */
function isWrittenOut(text: string): boolean | undefined {
  const name = NAME.exec(text)?.[0] ?? ''
  return /^(?:May|June|July)$/.test(name) ? undefined : name.length > 3 && name !== 'Sept'
}

function layoutOf(kind: 'date' | 'time' | 'weekday', text: string): string {
  // The zone's spelling follows the machine, and some languages leave out a fraction that is zero.
  if (kind === 'time') return (CLOCK.exec(text) ?? []).slice(1).map(Boolean).join()
  return text
    .replace(NAME, 'name')
    .replace(/(?<=\d)(?:st|nd|rd)/, 'th')
    .replace(/\d+/g, (digits) => (digits.length === 4 ? 'year' : 'number'))
}

/** Whether one piece of code could have printed both matches of `CLOCK_VALUE`. */
export function haveSameForm(kind: 'date' | 'time' | 'weekday', one: string, other: string): boolean {
  if (layoutOf(kind, one) !== layoutOf(kind, other)) return false
  const [first, second] = [isWrittenOut(one), isWrittenOut(other)]
  return kind === 'time' || first === undefined || second === undefined || first === second
}
