import { releasedScrub } from '../../secrets/released-rule.ts'
import type { Interaction } from '../../wire/interaction.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { asReleased, whatWasHidden } from '../capture.ts'
import type { Matcher } from '../matching/matcher.ts'
import { alignRequest, type AlignRules } from './align-request.ts'

/** The user's hook, which needs a reply and so borrows a recorded call's. */
type AsStored = (request: RecordedRequest, lender: Interaction) => RecordedRequest

/** The forms under which a request may have been stored, on another machine or by an older llmh. */
function* otherForms(
  request: RecordedRequest,
  matcher: Matcher,
  rules: AlignRules,
  asStored: AsStored,
): Generator<RecordedRequest> {
  const hidden = whatWasHidden(request)
  let released: RecordedRequest | undefined
  for (const call of matcher.remaining()) {
    if (call.metadata.credentials !== undefined) continue
    yield asStored((released ??= asReleased(request, releasedScrub(rules))), call)
  }
  for (const call of matcher.remaining()) {
    const live = asStored(request, call)
    const aligned = alignRequest(live, call, rules, hidden)
    if (aligned !== live) yield aligned
  }
}

/** For a request that matches no call as it stands: the first that it matches but for what was hidden. */
export function takeDespiteHiding(
  matcher: Matcher,
  request: RecordedRequest,
  rules: AlignRules,
  run: string | undefined,
  asStored: AsStored = (same) => same,
): Interaction | undefined {
  let last: RecordedRequest | undefined
  for (const form of otherForms(request, matcher, rules, asStored)) {
    const found = form === last ? undefined : matcher.take(form, run)
    if (found !== undefined) return found
    last = form
  }
  return undefined
}
