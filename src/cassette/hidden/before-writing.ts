import { isJsonObject, type Json } from '../../base/json/json.ts'
import { counting } from '../../secrets/hiding.ts'
import { noteKnownKeys } from '../../secrets/known-keys.ts'
import { findInBody, findInRequest } from '../../secrets/messages.ts'
import type { Secrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { rewriteInteraction, rewriteRequest, rewriteResponse } from '../../wire/rewrite.ts'

/** Notes every credential in a call, with the help of secretlint's rules. */
export function noteAllIn(call: Interaction, secrets: Secrets): void {
  const texts = new Set<string>()
  rewriteInteraction(call, (text) => {
    texts.add(text)
    return text
  })
  findInRequest(call.request, secrets.note)
  findInBody(call.response, secrets.note)
  if (call.response.events !== undefined) for (const text of texts) secrets.noteText(text)
  noteKnownKeys(secrets, texts)
}

function hideIn(call: Interaction, secrets: Secrets): Interaction {
  const [inRequest, inResponse] = [counting(secrets.hide), counting(secrets.hideCredentials)]
  const request = rewriteRequest(call.request, inRequest.change)
  const response = rewriteResponse(call.response, inResponse.change)
  if (inRequest.count() === 0) return inResponse.count() === 0 ? call : { ...call, response }
  const credentials = (call.metadata.credentials ?? 0) + inRequest.count()
  return { request, response, metadata: { ...call.metadata, credentials } }
}

/** The calls, less the messages that each repeats from those before it, so that each is searched once. */
function withoutRepeats(calls: readonly Interaction[]): Interaction[] {
  const seen = new Set<Json>()
  const isNew = (item: Json): boolean => !isJsonObject(item) || seen.size < seen.add(item).size
  return calls.map((call) => {
    const { json } = call.request
    if (!isJsonObject(json)) return call
    const members = Object.entries(json).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.filter(isNew) : value,
    ])
    return { ...call, request: { ...call.request, json: Object.fromEntries(members) as Json } }
  })
}

// A running test is saved after each call, and must not search the earlier ones again.
const searched = new WeakSet<Interaction>()

/**
 * The calls as they go into a file. This also hides a value that the test used as a credential only later,
 * and keys that only secretlint's rules know. A replay meets those as gaps, and needs neither.
 */
export function hideBeforeWriting(calls: readonly Interaction[], secrets: Secrets): Interaction[] {
  secrets.noteEnvironment()
  const parts = withoutRepeats(calls)
  for (const [at, call] of calls.entries()) {
    if (!searched.has(call)) noteAllIn(parts[at] ?? call, secrets)
    searched.add(call)
  }
  const first = parts.findIndex((part) => hideIn(part, secrets) !== part)
  return calls.map((call, at) => (first < 0 || at < first ? call : hideIn(call, secrets)))
}
