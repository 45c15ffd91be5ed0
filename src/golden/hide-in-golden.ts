import { canonicalJson, isJsonObject, type Json, type JsonObject, stringifyJson } from '../base/json/json.ts'
import type { TextChange } from '../base/json/rewrite-json.ts'
import { alignAsVersion1 } from '../cassette/legacy/released-goldens.ts'
import type { Settings } from '../config/settings.ts'
import { currentScope } from '../scope/current-scope.ts'
import { align, gapRules } from '../secrets/gaps.ts'
import { applyScrubbers, HidingPass } from '../secrets/hiding.ts'
import { A_CREDENTIAL, countMarks, hasMark, REDACTED } from '../secrets/marks.ts'

/** A value as a golden holds it. */
export interface HiddenJson {
  value: Json
  /** How many of its marks stand for a credential that may vary. A golden of version 1 does not say. */
  credentials?: number
}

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

const marksIn = (value: Json): number => countMarks(stringifyJson(value))

/** A copy without credentials, after the user's scrubbers. */
export function scrubbed(
  given: Json,
  { secrets, scrubbers }: Pick<Settings, 'secrets' | 'scrubbers'>,
): Required<HiddenJson> & { sure: number; returned: number } {
  const own = secrets.noteEnvironment().branch()
  own.noteJson(given)
  const pass = new HidingPass(own)
  const { json: value } = pass.inBytes({
    json: rewritten(given, (text) => applyScrubbers(pass.change(text), scrubbers)),
  })
  return { value, credentials: pass.varying + pass.returned, sure: pass.sure, returned: pass.returned }
}

/** The same for approval. A mark that a replayed reply brought is a credential again when the test next records. */
export function scrubbedToStore(given: Json, settings: Settings): Required<HiddenJson> {
  const { value, credentials } = scrubbed(given, settings)
  const marks = marksIn(given)
  const wasReplayed =
    marks > 0 &&
    currentScope()
      ?.log.entries()
      .some(({ source, seen }) => source !== 'live' && hasMark(stringifyJson(seen?.response ?? null)))
  return { value, credentials: credentials + (wasReplayed ? marks : 0) }
}

/** A golden and a value as they are to be compared: scrubbed, and equal wherever only a credential differs. */
export function comparable(
  stored: HiddenJson,
  given: Json,
  settings: Settings,
): [expected: Json, actual: Json] {
  const live = scrubbed(given, settings)
  // A scrubber need not leave its own output alone, so an equal golden is not scrubbed again.
  const isEqual = canonicalJson(stored.value) === canonicalJson(live.value)
  if (isEqual && live.sure <= (stored.credentials ?? Infinity)) return [live.value, live.value]
  // The golden may be older than the scrubbers, or than a variable that holds one of its values.
  const { value: expected, credentials: inClear } = scrubbed(stored.value, settings)
  if (stored.credentials === undefined) {
    const aligned = alignAsVersion1(
      stored.value,
      live.value,
      settings,
      (change) => rewritten(given, change),
      given,
    )
    return [expected, aligned === stored.value ? expected : scrubbed(aligned, settings).value]
  }
  const open = stored.credentials + inClear - live.credentials
  // The application wrote the golden's mark itself, and has now let the credential through.
  if (live.sure > stored.credentials + inClear && marksIn(stored.value) > stored.credentials)
    return [expected, rewritten(live.value, (text) => text.replaceAll(REDACTED, A_CREDENTIAL))]
  // A credential that the approved value did not have may be a leak.
  return [
    expected,
    align(expected, live.value, {
      ...gapRules(settings.secrets, open, live.sure > live.returned && open >= 0),
      mayBeAdded: () => false,
    }),
  ]
}
