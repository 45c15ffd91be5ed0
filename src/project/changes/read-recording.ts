import { mapStrings, type Json } from '../../base/json/json.ts'
import { readCalls, type ReadCall } from '../../cassette/changes/read-calls.ts'
import { readCassette } from '../../cassette/format/read-cassette.ts'
import { isAskedFor } from '../../recording/recordings.ts'
import { findInBody, findInRequest } from '../../secrets/messages.ts'
import { Secrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { rewriteRequest, rewriteResponse } from '../../wire/rewrite.ts'

export interface Recording {
  test?: string
  calls: ReadCall[]
}

/**
 * A cassette as a report may quote it: an older llmh may have stored a credential in clear. A model's stream is
 * slow to search event by event, so only its answer is hidden unless `isRaw` asks for the events.
 */
export function readRecording(path: string, isRaw = false): Recording {
  const { test, calls = [] } = readCassette(path) ?? {}
  const secrets = new Secrets().noteEnvironment()
  const skips = ({ response, metadata }: Interaction): boolean =>
    !isRaw && !metadata.tool && 'events' in response
  for (const call of calls) {
    findInRequest(call.request, secrets.note)
    if (!skips(call)) findInBody(call.response, secrets.note)
  }
  // Each turn of a conversation sends the earlier ones again.
  const hidden = new Map<string, string>()
  const hide = (text: string): string => hidden.get(text) ?? hidden.set(text, secrets.hide(text)).get(text)!
  const read = readCalls(
    calls.filter(isAskedFor).map((call) => ({
      request: rewriteRequest(call.request, hide),
      response: skips(call) ? call.response : rewriteResponse(call.response, hide),
      metadata: call.metadata,
    })),
  )
  for (const { output } of read.filter(skips)) {
    if (output === undefined) continue
    secrets.noteJson(output as unknown as Json)
    Object.assign(output, mapStrings(output as unknown as Json, secrets.hide))
  }
  return { test, calls: read }
}
