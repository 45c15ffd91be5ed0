import { LlmhError } from '../base/errors.ts'
import { detailsOf } from '../providers/call-details.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import type { RecordedRequest } from '../wire/message.ts'
import type { MetricContext } from './metric.ts'

export function noCalls(code: `LLMH_${string}`): LlmhError {
  return new LlmhError(
    code,
    'no LLM call was seen. Make the call in this test, with llmh active (--import llmh/register, or withCassette). To check that none is made, use Metrics.maxCalls(0).',
  )
}

/** The calls that count. With none, a check of what they sent could not fail. */
export async function sentCalls({ calls }: MetricContext): Promise<LlmCall[]> {
  const all = (await calls?.()) ?? []
  if (all.length === 0) throw noCalls('LLMH_NO_SCORE')
  return all
}

/** A call's request with the body that the application sent. No message may quote that body. */
export function requestAsSent(call: LlmCall): RecordedRequest {
  const { method, url, headers } = call.request
  const body = detailsOf(call)?.sentBody()
  if (body !== undefined) return { method, url, headers, ...body }
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    'a copy of a call does not hold the request as it was sent. Pass the entries of llmCalls() themselves.',
  )
}
