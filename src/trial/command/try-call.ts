// This runs in the tests' own processes, for each LLM call that no script or mock has answered.
import { elapsed } from '../../base/clock.ts'
import { LlmhError } from '../../base/errors.ts'
import { canonicalJson, stringifyJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { roleOf } from '../../cassette/call-role.ts'
import { captureRequest } from '../../cassette/capture.ts'
import { isError, readingOf } from '../../cassette/reply.ts'
import { isToolTraffic } from '../../cassette/tool-traffic.ts'
import { replyOf, threadOf } from '../../compare/read-run.ts'
import { mapReply } from '../../compare/run.ts'
import { cassettePathOf } from '../../config/settings.ts'
import type { TrialRun } from '../../config/trial.ts'
import { fillsConversation } from '../../models/translate/history.ts'
import { hideAccountIds } from '../../providers/account-ids.ts'
import { asksForEmbeddings } from '../../providers/billing/bill.ts'
import { modelOf, withModel } from '../../providers/model.ts'
import { describeError, isErrorReply } from '../../providers/no-output.ts'
import { readInput } from '../../providers/read-request.ts'
import { recordingOf } from '../../recording/prepare-recording.ts'
import { placeholderRefusal, refuse } from '../../recording/refusals.ts'
import { plainReply } from '../../recording/replayed-reply.ts'
import { testCalls } from '../../recording/test-calls.ts'
import { currentContext } from '../../scope/call-context.ts'
import type { LoggedCall } from '../../scope/call-log.ts'
import type { Call, Handled, Next, Replacement } from '../../scope/call.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { Scope, scopeState } from '../../scope/scope.ts'
import { decodeWhole, encodeBody } from '../../wire/body.ts'
import type { Interaction } from '../../wire/interaction.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { askedOf } from '../choose-calls.ts'
import { chargeOf } from '../spending.ts'
import { appendEntry, type CallEntry, ownerOf } from './journal.ts'
import { costOfCall, isSwapped, isTried, readPlan, sharedBudget } from './run-plan.ts'
import { askCandidate, needsHeldTurns, tellCandidate } from './translated-calls.ts'

/** What is known of a call before its reply. It has a duration where the reply is a recorded one. */
type BegunCall = Pick<CallEntry, 'kind' | 'test' | 'cassette' | 'at' | 'role' | 'asked' | 'untried'> & {
  run?: string
  isTranslated?: boolean
  durationMs?: number
}

function beginCall({ scope, url }: Call, sent: RecordedRequest): BegunCall {
  const context = currentContext()
  const model = modelOf(sent)
  return {
    kind: 'call',
    test: ownerOf(scope),
    cassette: parentLinkOf(scope)?.cassettePath ?? cassettePathOf(scope),
    at: elapsed(),
    run: context?.run ?? parentLinkOf(scope)?.run,
    role: roleOf(sent, context?.isMetric),
    asked: model === undefined ? undefined : askedOf(hideAccountIds(model), url),
  }
}

function failureOf(
  { request, response, metadata }: Interaction,
  isTranslated = false,
  unreadable = '',
): string {
  const host = isTranslated ? 'the candidate' : new URL(request.url).host
  if (metadata.networkError !== undefined) return `The call to ${host} failed: ${metadata.networkError}.`
  if (response.status === 0) return `The client gave up waiting for ${host}.`
  return isErrorReply(response) ? `${host} replied with ${describeError(response)}.` : unreadable
}

function entryOf(scope: Scope, { run, isTranslated, ...begun }: BegunCall, logged: LoggedCall): CallEntry {
  const { settings } = scope
  // A sample is committed, so it holds no more than a recording would.
  const call =
    logged.source === 'live' ? recordingOf(logged.seen!, settings, {}) : (logged.stored ?? logged.seen!)
  const { request, response, metadata } = call
  const { output, unreadable } = readingOf(call)
  const isAnswerless = begun.role !== 'answer' && response.status >= 200 && response.status < 400
  const read = replyOf({ ...call, metadata: { ...metadata, run }, output }, settings)
  const reply = output
    ? read
    : { ...read, error: isAnswerless ? undefined : failureOf(call, isTranslated, unreadable) }
  return {
    ...begun,
    reply: { ...mapReply(reply, settings.secrets.hide), thread: threadOf(readInput(request)) },
    key: sha256(canonicalJson([new URL(request.url).pathname, request.json ?? null])),
    status: response.status === 0 && metadata.networkError === undefined ? undefined : response.status,
    durationMs: begun.durationMs ?? metadata.durationMs,
    charge: chargeOf(request, response, output),
  }
}

const notedCalls = scopeState('trial-calls', (scope): CallEntry[] => {
  const calls: CallEntry[] = []
  scope.atEnd(() => {
    for (const { test, at, reply: noted } of calls) {
      const reply = mapReply(noted, scope.settings.secrets.hide)
      if (stringifyJson(reply) !== stringifyJson(noted))
        appendEntry(scope.settings.trial!.folder, { kind: 'hidden', test, at, reply })
    }
    return []
  })
  return calls
})

/** Has the next steps answer, and notes the call once its reply has ended. */
async function followCall(
  call: Call,
  begun: BegunCall,
  next: Next,
  onEnd?: (entry: CallEntry | undefined) => void,
): Promise<Handled> {
  const handled = (await next(call))!
  const [{ scope }, { logged }] = [call, handled]
  function end(): void {
    const entry = logged?.seen && entryOf(scope, begun, logged)
    if (entry !== undefined) appendEntry((scope.settings.trial as TrialRun).folder, entry)
    if (entry !== undefined) notedCalls.of(scope).push(entry)
    onEnd?.(entry)
  }
  if (logged?.running === undefined) end()
  else logged.running.then(end).catch((error: unknown) => scope.fail(error))
  return handled
}

/**
 * The recording of this request for embeddings, where the test also has recorded tools. A frozen vector store
 * knows a query by its vector, and a provider's vectors for one text differ in their last digits.
 */
function recordedVectors(call: Call): Interaction | undefined {
  const { scope } = call
  if (!scope.policy.tools.replays) return undefined
  const { cassette } = testCalls.of(scope).recordings
  if (!cassette.calls.some(isToolTraffic)) return undefined
  return cassette
    .matching(captureRequest(call, scope.settings))
    .find((each) => !isError(each) && asksForEmbeddings(each.request))
}

/** AWS's signature covers the path and the body, and llmh does not have the secret that made it. */
export function isSigned({ headers }: RecordedRequest): boolean {
  return headers?.authorization?.startsWith('AWS4-') ?? false
}

/** What goes out to `model` for `sent`, which is the request as its client sent it, with every header. */
export function swapModel(sent: RecordedRequest, model: string): Replacement {
  const swapped = withModel(sent, model)
  const body = encodeBody(swapped)
  const headers = new Headers(swapped.headers)
  headers.delete('transfer-encoding')
  headers.set('content-length', String(body.length))
  return { pathname: new URL(swapped.url).pathname, headers, body }
}

const SIGNED =
  'The calls to Bedrock are signed, and another model would void the signature. Set AWS_BEARER_TOKEN_BEDROCK to a Bedrock API key, and run again.'

/** The costs of this process's calls that are yet to reach its journal. */
let settling: Promise<unknown> = Promise.resolve()

/** The recorder, and so the test, still sees the request as the application made it. Only the wire has the new model. */
export async function tryCall(call: Call, next: Next): Promise<Handled> {
  const { scope, method, url, headers, body } = call
  const { folder, isLive } = scope.settings.trial as TrialRun
  const sent = {
    method,
    url: url.href,
    headers: Object.fromEntries(headers),
    ...decodeWhole(body, 'application/json'),
  }
  const begun = beginCall(call, sent)
  if (!isLive) return followCall(call, begun, next)
  if (!scope.policy.models.goesLive) return (await next(call))!

  const plan = readPlan(folder)
  const { socket } = plan
  const model = isTried(begun, plan) && isSwapped(begun, plan) ? plan.model : undefined
  const isTranslated = socket !== undefined && (model !== undefined || needsHeldTurns(sent))
  const error = isTranslated
    ? undefined
    : (placeholderRefusal(scope, call)?.message ??
      (model !== undefined && isSigned(sent) ? SIGNED : undefined))
  if (error !== undefined) {
    appendEntry(folder, { kind: 'refused', test: begun.test, error })
    return { response: refuse(scope, sent, new LlmhError('LLMH_NO_KEY', error)) }
  }
  const vectors = begun.role === 'other' ? recordedVectors(call) : undefined
  if (vectors !== undefined) begun.durationMs = vectors.metadata.durationMs
  async function send(): Promise<Response> {
    if (vectors !== undefined) return plainReply(vectors.response)
    if (isTranslated) {
      begun.isTranslated = true
      const { response, untried } = await askCandidate(socket, sent, call.signal)
      begun.untried = untried && scope.settings.scrubText(untried)
      return response
    }
    const reply = await call.send(model === undefined ? undefined : swapModel(sent, model))
    return socket !== undefined && fillsConversation(sent) ? tellCandidate(socket, sent, reply) : reply
  }
  if (plan.limit === undefined) return followCall({ ...call, send, isTranslated }, begun, next)

  await scope.load(settling)
  const settle = sharedBudget(folder, plan.limit.left).reserve(plan.limit.perCall)
  if (settle === undefined) {
    appendEntry(folder, { kind: 'refused', test: begun.test })
    return {
      response: refuse(
        scope,
        sent,
        new LlmhError('LLMH_MAX_COST', 'The trial has reached --max-cost. Nothing was sent.'),
      ),
    }
  }
  return followCall({ ...call, send, isTranslated }, begun, next, (entry) => {
    const settled = (async () => settle((entry && (await costOfCall(entry, plan, true))) ?? 0))()
    settling = Promise.allSettled([settling, settled])
    scope.track(settled)
  })
}
