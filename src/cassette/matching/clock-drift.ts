// A test's recorded clock runs on at its own speed, so a replay reads it a moment sooner or later than the recording did.
import { DAY_MS, RealDate } from '../../base/clock.ts'
import { isJsonObject, type Json } from '../../base/json/json.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { originOf, type RecordedRequest } from '../../wire/message.ts'

/** Seconds or milliseconds since 1970, or the minutes and seconds of a time of day. */
const READING =
  /(?<![\d.])(\d{10}(?:\d{3}|\.\d+)?)(?!\d)|(?<!\d)\d\d?[:.](\d\d)(?:[:.](\d\d)(?:\.\d+)?)?(?!\d)/g
const SLACK_MS = 2000
const LONGEST_DRIFT_MS = 600_000
/** The offset of every zone is a multiple of this. */
const QUARTER_MS = 900_000

export const epochOf = (digits: string): number => Number(digits) * (/^\d{13}/.test(digits) ? 1 : 1000)

/** Whether the minutes and seconds of a time of day are those of a moment between `from` and `to`, in some zone. */
export function isTimeOfDayIn(
  minutes: string,
  seconds: string | undefined,
  from: number,
  to: number,
): boolean {
  const earliest = from - (seconds === undefined ? 60_000 : 1000)
  const after =
    (Number(minutes) * 60_000 + Number(seconds ?? 0) * 1000 - (earliest % QUARTER_MS) + 4 * QUARTER_MS) %
    QUARTER_MS
  return earliest + after <= to
}

/** `live` with the call's readings of the clock in place of its own, where the two lie no further apart than the clocks do. */
export function withoutDrift(
  live: RecordedRequest,
  { request, metadata }: Interaction,
  time: number,
): RecordedRequest {
  const then = RealDate.parse(metadata.recordedAt)
  const drift = (Math.abs(time - then) < LONGEST_DRIFT_MS ? Math.abs(time - then) : 0) + SLACK_MS
  const isNow = ([, , minutes, seconds]: RegExpExecArray): boolean =>
    minutes !== undefined && isTimeOfDayIn(minutes, seconds, time - 2 * drift, time + drift)
  function isNear(old: RegExpExecArray, fresh: RegExpExecArray): boolean {
    if (old[1] === undefined || fresh[1] === undefined) {
      // Another hour is another zone, or another window.
      const [was, is] = [old, fresh].map(
        ([text]) => Number.parseInt(text) * 60 + Number(/[:.](\d\d)/.exec(text)?.[1]),
      )
      return isNow(old) && isNow(fresh) && Math.abs(was! - is!) * 60_000 <= drift + 60_000
    }
    return (
      Math.abs(epochOf(old[1]) - epochOf(fresh[1])) <= drift &&
      Math.abs(epochOf(old[1]) - then) < 400 * DAY_MS
    )
  }
  function alignText(stored: string, sent: string): string {
    const olds = stored.matchAll(READING)
    const aligned = [...sent.matchAll(READING)].map((fresh) => {
      const old = olds.next().value
      return old && isNear(old, fresh) ? old[0] : fresh[0]
    })
    return sent.replace(READING, () => aligned.shift()!)
  }
  function align(stored: Json | undefined, sent: Json): Json {
    if (typeof sent === 'string') return typeof stored === 'string' ? alignText(stored, sent) : sent
    if (typeof sent === 'number')
      return typeof stored === 'number' && stored > 1e9 ? Number(alignText(`${stored}`, `${sent}`)) : sent
    if (Array.isArray(sent))
      return sent.map((each, at) => align(Array.isArray(stored) ? stored[at] : undefined, each))
    if (!isJsonObject(sent) || !isJsonObject(stored)) return sent
    return Object.fromEntries(Object.entries(sent).map(([key, each]) => [key, align(stored[key], each)]))
  }
  // A query has its colons encoded.
  const partsOf = ({ url, json, text }: RecordedRequest): Json => ({
    url: url.replace(/%3A/gi, ':').replace(/^\w+:\/\/[^/]*/, ''),
    json: json ?? null,
    text: text ?? null,
  })
  const { url, json, text } = align(partsOf(request), partsOf(live)) as {
    url: string
    json: Json
    text: string
  }
  return {
    ...live,
    url: originOf(new URL(live.url)) + url,
    ...(live.json !== undefined && { json }),
    ...(live.text !== undefined && { text }),
  }
}
