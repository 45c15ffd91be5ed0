import type { Interaction } from '../../wire/interaction.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { rewriteRequest } from '../../wire/rewrite.ts'
import { whatWasHidden } from '../capture.ts'
import { alignRequest, type AlignRules } from './align-request.ts'
import { noteAllIn } from './before-writing.ts'

/**
 * A request that missed and the call nearest to it, as a report may quote them. An older llmh may have stored a
 * credential in clear, and a credential that is merely another one here is no difference.
 */
export function forReport(
  request: RecordedRequest,
  nearest: Interaction,
  rules: AlignRules,
): { request: RecordedRequest; call: Interaction } {
  const aligned = alignRequest(request, nearest, rules, whatWasHidden(request))
  const secrets = rules.secrets.branch()
  for (const each of [nearest.request, aligned]) noteAllIn({ ...nearest, request: each }, secrets)
  return {
    request: rewriteRequest(aligned, secrets.hide),
    call: { ...nearest, request: rewriteRequest(nearest.request, secrets.hide) },
  }
}
