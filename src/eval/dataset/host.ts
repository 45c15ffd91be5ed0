import type { Charge } from '../../cassette/charge.ts'
import { usageOf } from '../../models/usage.ts'
import { billOf, usesNoTokens } from '../../providers/billing/bill.ts'
import { sourceOf } from '../../providers/billing/usage-details.ts'
import type { LlmCall } from '../../providers/llm-call.ts'
import { currentContext, runAs } from '../../scope/call-context.ts'
import { currentSettings } from '../../scope/current-scope.ts'
import type { RecordedResponse } from '../../wire/message.ts'
import { scoreAnswer, callsOf } from '../evaluation.ts'
import type { DatasetHost } from './run-cases.ts'

function chargeOfCall({ request, status, output, durationMs }: LlmCall): Charge {
  const bill = billOf(request, sourceOf(request) as RecordedResponse | undefined, output)
  return { bill, isFree: status >= 400 || usesNoTokens(request), durationMs }
}

export function datasetHost(): DatasetHost {
  const { root, scrubText: scrub } = currentSettings()
  return {
    root,
    scrub,
    isolate: (label, work) => runAs({ run: scrub(label), isMetric: false }, work),
    score: scoreAnswer,
    usage: async () => usageOf((await callsOf(currentContext())).map(chargeOfCall)),
  }
}
