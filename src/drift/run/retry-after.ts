import { now, RealDate } from '../../base/clock.ts'

/** The wait that a reply asks for, in milliseconds: `retry-after` holds seconds or a date. */
export function retryAfter(headers: Headers): number | undefined {
  const seconds = headers.get('retry-after') ?? ''
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^\d+(?:\.\d+)?$/.test(seconds) ? Number(seconds) * 1000 : RealDate.parse(seconds) - now(),
  ]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, wait)
}
