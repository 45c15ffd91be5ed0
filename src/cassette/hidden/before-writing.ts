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
  const [inRequest, inResponse] = [counting(secrets.hide), counting(secrets.hide)]
  const request = rewriteRequest(call.request, inRequest.change)
  const response = rewriteResponse(call.response, inResponse.change)
  const credentials = (call.metadata.credentials ?? 0) + inRequest.count()
  return {
    request,
    response,
    metadata: inRequest.count() > 0 ? { ...call.metadata, credentials } : call.metadata,
  }
}

// A child process saves after each call, and must not search the earlier ones again.
const searched = new WeakMap<Interaction, { known: number; hidden?: Interaction }>()

/**
 * The calls as they go into a file. This also hides a value that the test used as a credential only later,
 * and keys that only secretlint's rules know. A replay meets those as gaps, and needs neither.
 */
export function hideBeforeWriting(calls: readonly Interaction[], secrets: Secrets): Interaction[] {
  secrets.noteEnvironment()
  for (const call of calls) if (!searched.has(call)) noteAllIn(call, secrets)
  return calls.map((call) => {
    const earlier = searched.get(call)
    const hidden = (earlier?.known === secrets.size && earlier.hidden) || hideIn(call, secrets)
    searched.set(call, { known: secrets.size, hidden })
    return hidden
  })
}
