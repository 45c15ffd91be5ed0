// What was hidden on the machine that recorded may be another value here, or be absent, or not be known as a
// credential. So each `[REDACTED]` of a stored text is a gap, and this decides what may fill it.
import { couldBeCredential, looksGenerated, REDACTED } from './credential.ts'
import type { Secrets } from './secrets.ts'

const STAND_IN = /^(?:|undefined|null|none|unset|missing|test|dummy|fake|placeholder|changeme|x+)$/i
const WHOLE_URL = /^[a-z][\w+]*:\/\/[^\s"']*[^\s"'.,;!?)]$/i
// One value, which takes in neither the next field nor the end of its sentence.
const ONE_VALUE = /^[^\s"'&,]*[^\s"'&,.;:!?)]$/
const KEY_LENGTH = 20
const LONGEST_VALUE = 8000
const MOST_TRIES = 50

export interface GapRules {
  secrets: Secrets
  /** How many gaps may take another value. A scrubber leaves the same mark, and its marks are no gaps. */
  open: number
  /** The file does not count its credentials, as a golden or a cassette of 0.1.0 does not. */
  mayBeOld: boolean
}

function costOf(value: string, { secrets, mayBeOld }: GapRules): number | undefined {
  if (value === REDACTED) return 0
  // 0.1.0 took a variable such as `EOS_TOKEN` for a credential.
  if (mayBeOld && /^<\S{6,}>$/.test(value)) return 1
  if (STAND_IN.test(value) || secrets.isInEnvironment(value) || WHOLE_URL.test(value)) return 1
  if (!ONE_VALUE.test(value) || !couldBeCredential(value)) return undefined
  return mayBeOld && value.length >= KEY_LENGTH && looksGenerated(value) ? 0 : 1
}

/** Whether `live` is `stored` with its gaps filled. If so, the gaps that it used are no longer open. */
export function fillsGaps(stored: string, live: string, rules: GapRules): boolean {
  if (stored === live) return true
  const [head = '', ...rest] = stored.split(REDACTED)
  if (rest.length === 0 || !live.startsWith(head)) return false
  let at = head.length
  let used = 0
  for (const [index, after] of rest.entries()) {
    const isLast = index === rest.length - 1
    let end = isLast
      ? live.length - after.length
      : live.indexOf(after, live.startsWith(REDACTED, at) ? at + REDACTED.length : at)
    let cost: number | undefined
    for (let tries = 0; tries < MOST_TRIES && end >= at && end - at <= LONGEST_VALUE; tries++) {
      cost = live.startsWith(after, end) ? costOf(live.slice(at, end), rules) : undefined
      if (cost !== undefined || isLast) break
      end = live.indexOf(after, end + 1)
    }
    if (cost === undefined) return false
    used += cost
    at = end + after.length
  }
  if (used > 0 && used > rules.open) return false
  rules.open -= used
  return true
}
