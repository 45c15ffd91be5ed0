import { nextTurn } from '../base/clock.ts'
import type { LlmhError } from '../base/errors.ts'
import { opensTooDeep } from '../base/json/json.ts'
import { MOST_BODY_BYTES } from '../base/limits.ts'
import type { Call } from '../scope/call.ts'
import type { Scope } from '../scope/scope.ts'
import { isLlmRequest } from '../providers/recognise.ts'
import { decodeRequest } from './compression.ts'
import { answerPreflight, readableBy } from './side-traffic/cross-origin.ts'
import { leaksPlaceholder, placeholderError } from './guards/placeholder-guard.ts'
import { answerTokenExchange } from './side-traffic/token-exchange.ts'
import { installedTokenizerTable, missingTokenizerError } from './side-traffic/tokenizer-tables.ts'
import type { Traffic } from './traffic.ts'
import { askSocketMocks, pastSocketMocks, socketMocks } from './user-mocks.ts'

/** A request that a client has begun. The scope is the one that was running at that moment. */
export interface Claim {
  traffic: Traffic
  scope: Scope
}

let msw: typeof import('./msw.ts') | undefined

/** A body past the limits cannot be parsed to find out. Its path decides, so that it does not slip by. */
function hasLlmBody({ method, url, body }: Call): boolean {
  const text = body.length > MOST_BODY_BYTES ? undefined : new TextDecoder().decode(body)
  if (text === undefined || opensTooDeep(text)) return true
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch {
    // Such as a form.
  }
  return isLlmRequest(method, url, json)
}

/** Fails the test, and gives the client a reply that no SDK retries. */
function refuse(scope: Scope, error: LlmhError): Response {
  scope.miss(error)
  return Response.json(
    { error: { message: `llmh: ${error.message}`, code: error.code } },
    { status: 400, headers: { 'x-should-retry': 'false' } },
  )
}

function answerSideCall({ traffic, scope }: Claim, call: Call): Response | LlmhError | undefined {
  const { root, mode } = scope.settings
  if (traffic === 'token') return answerTokenExchange(call, scope.settings)
  if (traffic === 'tokenizer') {
    const table = installedTokenizerTable(call.url, root)
    return table ?? (mode === 'replay' ? missingTokenizerError(call.url) : undefined)
  }
  // A token exchange carries its credentials in the body.
  const form = traffic === 'placeholder' ? new TextDecoder().decode(call.body) : ''
  return leaksPlaceholder({ url: call.url, headers: [call.headers, form] })
    ? placeholderError(call.url)
    : undefined
}

/**
 * Answers a claimed request, from whichever client it came. `sent.body` is as the client wrote it.
 * `undefined` means that it is none of llmh's business after all, and should go out as it is.
 */
export async function answer(claim: Claim, sent: Call): Promise<Response | undefined> {
  const { traffic, scope } = claim
  const call = {
    ...sent,
    ...decodeRequest(sent.headers, sent.body),
    send: () => pastSocketMocks(() => sent.send()),
  }
  const isLlm = traffic === 'llm' || (traffic === 'llm-path' && hasLlmBody(call))
  const side = isLlm ? undefined : answerSideCall(claim, call)
  if (!isLlm && side === undefined) return undefined

  const mocks = socketMocks()
  const mocked = mocks && (await askSocketMocks(mocks, sent))
  if (mocked) return mocked
  if (side !== undefined) return side instanceof Response ? side : refuse(scope, side)
  const preflight = answerPreflight(call)
  if (preflight) return preflight
  if (msw === undefined) {
    const loading = import('./msw.ts')
    // A test that did not await its call must not end before its scope has heard of it.
    scope.track(loading.then(nextTurn))
    msw = await loading
  }
  return readableBy(call, await msw.handleWithMsw(call, scope))
}
