import { stringifyJson } from '../base/json/json.ts'
import { asBuffer } from '../base/utf8.ts'
import { editionOf } from '../cassette/legacy/editions.ts'
import { Matcher } from '../cassette/matching/matcher.ts'
import { Tolerance } from '../cassette/matching/tolerance.ts'
import { readingOf } from '../cassette/reply.ts'
import type { Settings } from '../config/settings.ts'
import type { LoggedCall } from '../scope/call-log.ts'
import { encodeBody } from '../wire/body.ts'
import type { Interaction, Metadata } from '../wire/interaction.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { rewriteInteraction, rewriteResponse } from '../wire/rewrite.ts'
import { afterHook } from './prepare-recording.ts'

export function textOfReply({ response }: Interaction): string {
  return asBuffer(encodeBody(response)).toString('latin1')
}

function textOfRequest({ url, json, text, form }: RecordedRequest): string {
  return stringifyJson([url, json, text, form?.map((part) => part.text)])
}

/** The ids that a reply gave out. */
function idsIn(call: Interaction): string[] {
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

// A test may send on the id of a reply that a `before` hook got. The hook's old reply, with its old
// id, then no longer fits the test's new cassette.
const sharedIds = new Map<string, { quoted: boolean }>()

export function noteSharedReply(call: Interaction): void {
  for (const id of idsIn(call)) sharedIds.set(id, { quoted: false })
}

export function noteLiveRequest(request: RecordedRequest): void {
  if (sharedIds.size === 0) return
  const text = textOfRequest(request)
  for (const [id, state] of sharedIds) state.quoted ||= text.includes(id)
}

function meaningOf(call: Interaction): string {
  const { output } = readingOf(call)
  // An `Output` does not hold vectors, further choices or log probabilities.
  const saysAll =
    output !== undefined &&
    (output.text !== '' || output.toolCalls.length > 0) &&
    !/"(?:n|candidateCount)":(?!1\b)\d|[lL]ogprobs"(?!:(?:false|null))/.test(
      stringifyJson(call.request.json ?? null),
    )
  return stringifyJson([call.response.status, call.metadata.cutShort, saysAll ? output : textOfReply(call)])
}

// Cloned, since a `Buffer` that went through the hook comes back as a `Uint8Array`.
const partsOf = ({ request, response }: Interaction): object => structuredClone({ request, response })

/** Whether today's scrubbers, hook and kept headers would store `old` as it is. */
function fitsSettings(old: Interaction, fresh: Interaction, settings: Settings): boolean {
  const kept = ({ response }: Interaction): string =>
    settings.keepHeaders.filter((name) => response.headers?.[name] !== undefined).join()
  const { isDeepStrictEqual } = process.getBuiltinModule('node:util')
  try {
    const again = afterHook(rewriteInteraction(old, settings.scrubText), settings)
    return kept(old) === kept(fresh) && isDeepStrictEqual(partsOf(again), partsOf(old))
  } catch {
    // The hook need not accept what it has already changed.
    return false
  }
}

/**
 * The old calls with the new dates, where the new ones asked and were told the very same. It is all or
 * nothing, since a later request may quote an id from an earlier reply.
 */
export function redated(
  old: readonly Interaction[],
  fresh: Interaction[],
  rules: Settings,
): Interaction[] | undefined {
  if (old.length !== fresh.length) return undefined
  if (sharedIds.size > 0 && fresh.flatMap(idsIn).some((id) => sharedIds.get(id)?.quoted)) return undefined
  const tolerance = new Tolerance(rules.tolerate)
  const matcher = new Matcher(old, rules, tolerance)
  const dates = new Map<Interaction, Partial<Metadata>>()
  for (const call of fresh) {
    const twin = matcher.take(call.request, call.metadata.run)
    if (twin === undefined || twin.metadata.run !== call.metadata.run) return undefined
    // An earlier edition kept less of a request, and would go on matching more than it should.
    if (editionOf(twin) < editionOf(call)) return undefined
    // The mark must go with the reply that it is about.
    if (twin.metadata.amended && !call.metadata.amended) return undefined
    const response = tolerance.hasPairs ? rewriteResponse(twin.response, tolerance.toLive) : twin.response
    if (meaningOf({ ...twin, response }) !== meaningOf(call)) return undefined
    if (!fitsSettings(twin, call, rules)) return undefined
    const { recordedAt, order, leftAt, standIns, cookies } = call.metadata
    dates.set(twin, { recordedAt, order, leftAt, standIns, cookies })
  }
  return old.map((call) => ({ ...call, metadata: { ...call.metadata, ...dates.get(call) } }))
}
