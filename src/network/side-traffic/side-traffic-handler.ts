import type { LlmhError } from '../../base/errors.ts'
import { CallHandler } from '../../scope/call-handler.ts'
import type { Call, Traffic } from '../../scope/call.ts'
import { holdsPlaceholder, leaksPlaceholder, placeholderError } from '../guards/placeholder-guard.ts'
import { refuse } from '../refuse.ts'
import { answerPreflight } from './cross-origin.ts'
import { answerTokenExchange } from './token-exchange.ts'
import { answerTokenizer } from './tokenizer-tables.ts'

/** `undefined` lets the request go out. */
type Answer = (call: Call) => Response | LlmhError | undefined

function guardPlaceholder({ url, headers, body }: Call): LlmhError | undefined {
  // A token exchange carries its credentials in the body.
  const leaks = leaksPlaceholder({ url, headers: [headers, new TextDecoder().decode(body)] })
  return leaks ? placeholderError(url) : undefined
}

/** A trace goes out only in a run that may reach its provider, and has a key for it. */
function answerTelemetry({ scope, headers }: Call): Response | undefined {
  return scope.settings.mode === 'replay' || holdsPlaceholder(headers) ? Response.json({}) : undefined
}

const ANSWERS: Partial<Record<Traffic, Answer>> = {
  preflight: answerPreflight,
  token: answerTokenExchange,
  tokenizer: answerTokenizer,
  telemetry: answerTelemetry,
  placeholder: guardPlaceholder,
}

/** What an SDK sends beside its calls to a model. None of it is stored, counted or faulted. */
export const sideTrafficHandler = new CallHandler(
  'side traffic',
  ({ traffic }) => traffic in ANSWERS,
  (call) => {
    const answer = ANSWERS[call.traffic]?.(call)
    return answer instanceof Error ? refuse(call.scope, answer) : answer
  },
)
