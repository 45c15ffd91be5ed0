import { stringifyJson } from '../base/json/json.ts'
import { asBuffer } from '../base/utf8.ts'
import type { LoggedCall } from '../scope/logged-call.ts'
import { encodeBody } from '../wire/body.ts'
import type { Interaction } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'

export function textOfReply({ response }: Interaction): string {
  return asBuffer(encodeBody(response)).toString('latin1')
}

export function textOfRequest({ url, json, text, form }: RecordedRequest): string {
  return stringifyJson([url, json, text, form?.map((part) => part.text)])
}

/** The ids that a reply gave out. */
export function idsIn(call: Interaction): string[] {
  return [...new Set(textOfReply(call).match(/(?<="id": ?")[^"]{6,200}(?=")/g))]
}

/** An id from a replayed reply that the provider has now refused: what it named is gone. */
export function findDeadId(made: readonly LoggedCall[]): string | undefined {
  const refused = made.flatMap(({ source, seen }) =>
    source === 'live' && seen && [400, 403, 404, 410].includes(seen.response.status) ? seen : [],
  )
  if (refused.length === 0) return undefined
  const ids = made.flatMap(({ source, seen }) => (source !== 'live' && seen ? idsIn(seen) : []))
  // A tool call's id is sent on too, but the provider keeps nothing under it.
  const isDead = (id: string, call: Interaction): boolean =>
    call.request.url.includes(id) ||
    (textOfRequest(call.request).includes(id) &&
      (textOfReply(call).includes(id) || (call.response.status === 404 && /^(?!call|tool).*\d/.test(id))))
  return ids.find((id) => refused.some((call) => isDead(id, call)))
}
