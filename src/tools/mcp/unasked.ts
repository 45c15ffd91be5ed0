import { isJsonObject } from '../../base/json/json.ts'
import { isToolTraffic, toolNameOf } from '../../cassette/tool-traffic.ts'
import { loadedRecorder } from '../../recording/load-recorder.ts'
import type { Call } from '../../scope/call.ts'
import type { Message } from './messages.ts'

/** What the server sent by itself between a request that has just been replayed and the next, each by its method. */
export function unaskedAfter({ scope, url, logged }: Call): Message[] {
  const { source, stored } = logged ?? {}
  if (stored === undefined || (source !== 'cassette' && source !== 'pending')) return []
  const calls = loadedRecorder(scope)?.recordings[source].calls ?? []
  const name = toolNameOf({ url: url.href })
  const unasked: Message[] = []
  for (let at = calls.indexOf(stored) + 1; at > 0 && at < calls.length; at++) {
    const call = calls[at]!
    const { method, json } = call.request
    if (!isToolTraffic(call) || toolNameOf(call.request) !== name || method === 'REPLY') continue
    if (method !== 'RECEIVE') break
    if (isJsonObject(json)) unasked.push(json)
  }
  return unasked
}
