import { now, RealDate } from '../../base/clock.ts'
import { fields, objects, string } from '../../providers/fields.ts'

/** Google's errors hold a `RetryInfo` such as `{ retryDelay: '1.5s' }`. Some endpoints put the error in a list. */
function retryDelayIn(body: unknown): number {
  const details = objects([body].flat()).flatMap(({ error }) => objects(fields(error).details))
  const info = details.find((detail) => string(detail['@type']).endsWith('RetryInfo'))
  return Number.parseFloat(string(info?.retryDelay)) * 1000
}

/** The wait that a reply asks for, in milliseconds: `retry-after` holds seconds or a date. */
export function retryAfter(headers: Headers, body?: unknown): number | undefined {
  const seconds = headers.get('retry-after') ?? ''
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^\d+(?:\.\d+)?$/.test(seconds) ? Number(seconds) * 1000 : RealDate.parse(seconds) - now(),
    retryDelayIn(body),
  ]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, wait)
}
