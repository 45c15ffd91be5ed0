import type { TextChange } from '../base/json/rewrite-json.ts'
import { REDACTED } from './credential.ts'
import { Secrets } from './secrets.ts'

/** All that is hidden in one test. */
export interface Hiding {
  secrets: Secrets
  /** The user's scrubbers, which run once credentials are hidden. */
  scrubbers: readonly TextChange[]
  /** Both, for a text that stands alone, such as a message. */
  scrubText: TextChange
}

export function applyScrubbers(text: string, scrubbers: Hiding['scrubbers']): string {
  return scrubbers.reduce((scrubbed, change) => change(scrubbed), text)
}

export function createHiding(scrubbers: Hiding['scrubbers'] = [], secrets: Secrets = new Secrets()): Hiding {
  return {
    secrets,
    scrubbers,
    scrubText: (text) => applyScrubbers(secrets.noteEnvironment().hideAlone(text), scrubbers),
  }
}

/** `change`, with a count of the credentials that it has hidden. */
export function counting(change: TextChange): { change: TextChange; count: () => number } {
  let count = 0
  return {
    change(text) {
      const changed = change(text)
      if (changed !== text) count += changed.split(REDACTED).length - text.split(REDACTED).length
      return changed
    },
    count: () => count,
  }
}
