// This runs in the tests' own processes, for each LLM call that no script or mock has answered.
import { elapsed } from '../../../base/clock.ts'
import { LlmhError } from '../../../base/errors.ts'
import { canonicalJson } from '../../../base/json/json.ts'
import { sha256 } from '../../../base/sha256.ts'
import { readingOf } from '../../../cassette/reply.ts'
import type { TrialRun } from '../../../config/trial.ts'
import { hideAccountIds } from '../../../providers/account-ids.ts'
import { familyOf } from '../../../providers/family.ts'
import { modelOf } from '../../../providers/model.ts'
import { refuse } from '../../../recording/refusals.ts'
import { currentContext } from '../../../scope/call-context.ts'
import type { Call } from '../../../scope/call.ts'
import { decodeWhole } from '../../../wire/body.ts'
import type { Interaction } from '../../../wire/interaction.ts'
import type { RecordedRequest } from '../../../wire/message.ts'
import { roleOf } from '../call-role.ts'
import { chargeOf } from '../spending.ts'
import { appendEntry, type CallEntry, ownerOf } from './journal.ts'
import { reserve } from './ledger.ts'
import type { Step } from './report.ts'
import { costOfCall, isTried, readPlan } from './run-plan.ts'
import { isSigned, swapModel } from './swap-model.ts'

type Begun = Pick<CallEntry, 'kind' | 'test' | 'at' | 'run' | 'role' | 'asked'>

const SIGNED =
  'The calls to Bedrock are signed, and another model would void the signature. Set AWS_BEARER_TOKEN_BEDROCK to a Bedrock API key, and run again.'

/** The costs of this process's calls that are yet to reach the ledger. */
let settling: Promise<unknown> = Promise.resolve()

function begin({ scope, url }: Call, sent: RecordedRequest): Begun {
  const context = currentContext()
  const model = modelOf(sent)
  return {
    kind: 'call',
    test: ownerOf(scope),
    at: elapsed(),
    run: context?.run ?? scope.starter?.run,
    role: roleOf(sent, context?.isMetric),
    asked: model === undefined ? undefined : { model: hideAccountIds(model), family: familyOf(url) },
  }
}

function errorOf({ request, response, metadata }: Interaction, unreadable = ''): string {
  const { host } = new URL(request.url)
  if (metadata.networkError !== undefined) return `The call to ${host} failed: ${metadata.networkError}.`
  if (response.status === 0) return `The client gave up waiting for ${host}.`
  return unreadable.replace(/^.*?it is an error/, () => `${host} replied with an error`)
}

function entryOf(begun: Begun, seen: Interaction): CallEntry {
  const { request, response, metadata } = seen
  const { output, unreadable } = readingOf(seen)
  const isAnswerless = begun.role !== 'answer' && response.status >= 200 && response.status < 400
  const step: Step = output
    ? {
        model: output.model,
        text: output.text,
        toolCalls: output.toolCalls,
        finishReason: output.finishReason,
      }
    : isAnswerless
      ? {}
      : { error: errorOf(seen, unreadable) }
  return {
    ...begun,
    key: sha256(canonicalJson([new URL(request.url).pathname, request.json ?? null])),
    status: response.status === 0 && metadata.networkError === undefined ? undefined : response.status,
    durationMs: metadata.durationMs,
    step,
    charge: chargeOf(request, response, output),
  }
}

/** Has the later handlers answer, and notes the call once its reply has ended. */
async function follow(
  call: Call,
  begun: Begun,
  askLater: () => Promise<Response>,
  onEnd?: (entry: CallEntry | undefined) => void,
): Promise<Response> {
  try {
    return await askLater()
  } finally {
    const { logged, scope } = call
    const end = (): void => {
      const entry = logged?.seen && entryOf(begun, logged.seen)
      if (entry !== undefined) appendEntry((scope.settings.trial as TrialRun).folder, entry)
      onEnd?.(entry)
    }
    if (logged?.running === undefined) end()
    else logged.running.then(end).catch((error: unknown) => scope.fail(error))
  }
}

/** The recorder, and so the test, still sees the request as the application made it. Only the wire has the new model. */
export async function tryCall(call: Call, askLater: () => Promise<Response>): Promise<Response> {
  const { scope, method, url, headers, body } = call
  const { folder, isLive } = scope.settings.trial as TrialRun
  const sent = {
    method,
    url: url.href,
    headers: Object.fromEntries(headers),
    ...decodeWhole(body, 'application/json'),
  }
  const begun = begin(call, sent)
  if (!isLive) return follow(call, begun, askLater)

  const plan = readPlan(folder)
  if (plan.model !== undefined && plan.model !== begun.asked?.model && isTried(begun, plan)) {
    if (isSigned(sent)) {
      appendEntry(folder, { kind: 'refused', test: begun.test, error: SIGNED })
      return refuse(scope, sent, new LlmhError('LLMH_NO_KEY', SIGNED))
    }
    call.send = call.send.bind(call, swapModel(sent, plan.model))
  }
  if (plan.limit === undefined) return follow(call, begun, askLater)

  await scope.load(settling)
  const settle = reserve(folder, plan.limit)
  if (settle === undefined) {
    appendEntry(folder, { kind: 'refused', test: begun.test })
    return refuse(
      scope,
      sent,
      new LlmhError('LLMH_MAX_COST', 'The trial has reached --max-cost. Nothing was sent.'),
    )
  }
  return follow(call, begun, askLater, (entry) => {
    const settled = (async () => settle((entry && (await costOfCall(entry, plan, true))) ?? 0))()
    settling = Promise.allSettled([settling, settled])
    scope.track(settled)
  })
}
