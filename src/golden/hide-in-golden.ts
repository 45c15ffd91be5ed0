import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../base/json/json.ts'
import type { TextChange } from '../base/json/rewrite-json.ts'
import type { Settings } from '../config/settings.ts'
import { align } from '../secrets/align.ts'
import { applyScrubbers } from '../secrets/hiding.ts'
import { noteKnownKeys } from '../secrets/known-keys.ts'
import { releasedScrub } from '../secrets/released-rule.ts'

/** A copy with `change` applied to every string and key. */
function rewritten(value: Json, change: TextChange): Json {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) return value.map((each) => rewritten(each, change))
  if (!isJsonObject(value)) return value
  const seen = new Map<string, number>()
  return Object.fromEntries(
    Object.entries(value).map(([written, each]) => {
      const key = change(written)
      // Two keys that scrub alike must not swallow each other's values.
      const count = (seen.get(key) ?? 0) + 1
      seen.set(key, count)
      return [count === 1 ? key : `${key} (${count})`, rewritten(each, change)]
    }),
  ) satisfies JsonObject
}

/** A copy without credentials, after the user's scrubbers. */
export function scrubbed(value: Json, { secrets, scrubbers }: Settings): Json {
  const own = secrets.noteEnvironment().branch()
  own.noteJson(value)
  return rewritten(value, (text) => applyScrubbers(own.hide(text), scrubbers))
}

/** A scrubbed value as it goes into a file or a failure: also without the keys that only secretlint's rules know. */
export function withoutKnownKeys(value: Json, { secrets }: Settings): Json {
  const [own, texts] = [secrets.branch(), new Set<string>()]
  rewritten(value, (text) => {
    texts.add(text)
    return text
  })
  noteKnownKeys(own, texts)
  return own.size === 0 ? value : rewritten(value, own.hide)
}

/** Whether 0.1.0 would have stored the value just so. */
export function wasStoredAs(stored: Json, value: Json, settings: Settings): boolean {
  return canonicalJson(rewritten(value, releasedScrub(settings))) === canonicalJson(stored)
}

/** `value` with the golden's text wherever the two differ only by a credential. Both are scrubbed. */
export function alignedWith(stored: Json, value: Json, { secrets, scrubbers }: Settings): Json {
  // A golden does not say which of its marks a scrubber left.
  return align(stored, value, { secrets, open: scrubbers.length > 0 ? 0 : Infinity, mayBeOld: true })
}
