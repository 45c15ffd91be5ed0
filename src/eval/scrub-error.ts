import { isLlmhError } from '../base/errors.ts'
import { currentSettings } from '../scope/current-scope.ts'

/** Throws the error again, scrubbed: it may quote a case, a judge's reply or what a metric threw. */
export function rethrowScrubbed(error: unknown): never {
  const { scrubText } = currentSettings()
  // The user's own error, at the end of the chain, is left as it was thrown.
  for (let each = error; isLlmhError(each); each = each.cause) {
    each.stack &&= scrubText(each.stack)
    each.message = scrubText(each.message)
  }
  throw error
}
