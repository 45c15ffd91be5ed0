import { once } from 'node:events'
import { waitAtMost } from '../../base/clock.ts'
import { captureRequest, whatWasHidden } from '../../cassette/capture.ts'
import { refuse } from '../../recording/refusals.ts'
import { replayedReply } from '../../recording/replayed-reply.ts'
import type { Call, Handled, Step } from '../../scope/call.ts'
import { runInScope } from '../../scope/current-scope.ts'
import { exchangesBefore, logUnstored } from '../../scope/log-call.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { type Scope, scopeState, type ScopeState } from '../../scope/scope.ts'
import type { RecordedRequest, RecordedResponse, WireRequest } from '../../wire/message.ts'
import { connectionReset } from '../faults/network-errors.ts'
import { ScriptedModel } from './scripted-model.ts'
import { scriptsIn } from './scripts.ts'

const LONGEST_WAIT_MS = 5000

/** A `withCassette` shares its test's model, so that ids do not repeat within a conversation. */
const models: ScopeState<ScriptedModel> = scopeState('scripted-model', (scope) => {
  if (scope.outer !== undefined) return models.of(scope.outer)
  const model = new ScriptedModel(scope.name)
  scope.atEnd(() => (scope.ended ? [] : [...model.warnings].map(scope.settings.scrubText)))
  return model
})

/** A script sees what the application sent, before scrubbing. The user agent tells Mistral's SDK from OpenAI's. */
function unscrubbed(call: WireRequest, captured: RecordedRequest): RecordedRequest {
  const request = whatWasHidden(captured).original ?? captured
  return { ...request, headers: { ...request.headers, 'user-agent': call.headers.get('user-agent') ?? '' } }
}

/** A client may give up while a script's function is still at work. */
async function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (signal === undefined) return work
  const done = new AbortController()
  try {
    await Promise.race([work, once(signal, 'abort', { signal: done.signal })])
  } finally {
    done.abort()
  }
  signal.throwIfAborted()
  return work
}

/** `request` is the call as it was captured. */
export function scriptedReply(
  scope: Scope,
  call: WireRequest,
  request: RecordedRequest,
): Promise<RecordedResponse | undefined> {
  return runInScope(scope, () =>
    models.of(scope).reply(unscrubbed(call, request), scriptsIn(scope), () => exchangesBefore(scope)),
  )
}

async function answer(call: Call): Promise<Handled | undefined> {
  const { scope, signal } = call
  const request = captureRequest(call, scope.settings)
  let response: RecordedResponse | undefined
  try {
    response = await (parentLinkOf(scope)?.server?.scriptedReply(call) ?? scriptedReply(scope, call, request))
  } catch (error) {
    return { response: refuse(scope, request, error) }
  }
  if (response === undefined) return undefined
  signal?.throwIfAborted()
  const logged = logUnstored(call, 'script', { request, response })
  const metadata = { recordedAt: '', durationMs: 0 }
  const playback = { pace: 0, signal, onOverrun: connectionReset }
  return { response: await replayedReply({ request, response, metadata }, playback), logged }
}

export const answerFromScript: Step = async (call, next) => {
  call.signal?.throwIfAborted()
  const answering = unlessAborted(answer(call), call.signal)
  // Metrics wait for the call as for a live one. A script's function may mean never to answer.
  void call.scope.load(waitAtMost(LONGEST_WAIT_MS, Promise.allSettled([answering])))
  return (await answering) ?? next(call)
}
