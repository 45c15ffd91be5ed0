import { readCassette } from '../../cassette/format/read-cassette.ts'
import type { Cassette } from '../../cassette/format/cassette.ts'
import { isAskedFor } from '../../recording/recordings.ts'
import { findInBody, findInRequest } from '../../secrets/messages.ts'
import { Secrets } from '../../secrets/secrets.ts'
import { rewriteInteraction } from '../../wire/rewrite.ts'

const ofEnvironment = new Secrets()

/** A cassette as a report may quote it. An older llmh may have stored a credential in clear. */
export function readRecording(path: string): Cassette {
  const { test, calls } = readCassette(path) ?? { calls: [] }
  const secrets = ofEnvironment.noteEnvironment().branch()
  for (const { request, response } of calls) {
    findInRequest(request, secrets.note)
    findInBody(response, secrets.note)
  }
  // Each turn of a conversation sends the earlier ones again.
  const hidden = new Map<string, string>()
  const hide = (text: string): string => hidden.get(text) ?? hidden.set(text, secrets.hide(text)).get(text)!
  return { test, calls: calls.filter(isAskedFor).map((call) => rewriteInteraction(call, hide)) }
}
