import { LlmhError, messageOf } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { commandLine } from '../base/terminal/command.ts'
import { variables } from '../base/variables.ts'
import { cassettePathOf } from '../config/settings.ts'
import { errorReply } from '../providers/error-reply.ts'
import { type Call, PLACEHOLDER_MARK } from '../scope/call.ts'
import { REFUSAL_MARK } from '../scope/failures.ts'
import type { Scope } from '../scope/scope.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { plainReply } from './replayed-reply.ts'

/** Fails the test. A 400 that says not to retry is the one answer that every SDK gives up on at once. */
export function refuse(scope: Scope, request: RecordedRequest, error: unknown): Response {
  scope.miss(error)
  const reply = errorReply(request, 400, REFUSAL_MARK + messageOf(error))
  return plainReply({ ...reply, headers: { ...reply.headers, 'x-should-retry': 'false' } })
}

/** The error for a call that would go out with one of llmh's stand-in keys. */
export function placeholderRefusal(
  scope: Scope,
  { url, headers, isTranslated }: Call,
): LlmhError | undefined {
  if (isTranslated) return undefined
  const carriers = [url.search, ...headers.values()].filter((value) => value.includes(PLACEHOLDER_MARK))
  if (carriers.length === 0) return undefined
  const standIns = Object.entries(variables()).filter(([, value]) => value?.includes(PLACEHOLDER_MARK))
  const used = standIns.filter(([, value = '']) => carriers.some((carrier) => carrier.includes(value)))
  const variable = used.length === 1 ? used[0]?.[0] : "the provider's API key"
  // The command would run one test outside the trial.
  const then = scope.settings.trial
    ? 'and run again.'
    : `then run:\n  ${commandLine(scope.command(scope.settings.mode))}`
  return new LlmhError(
    'LLMH_NO_KEY',
    `This call has to go to ${url.host}, and there is no key for it. Nothing was sent.\n` +
      `Set ${variable} in the environment, ${then}`,
  )
}

export function overwriteRefusal(scope: Scope): LlmhError {
  return new LlmhError(
    'LLMH_OVERWRITE',
    `${displayPath(cassettePathOf(scope))} already holds this call, and noOverwrite is set. Nothing was sent.\n` +
      `Delete the file to record it anew, or add only the new calls:\n  ${commandLine(scope.command('hybrid'))}`,
  )
}

/** For a recording that must not be replayed. For a subtest or a hook the command is a hybrid run, which would replay it. */
export function recordAnew(scope: Scope, what: string): string {
  const command = scope.command('record')
  const isHybrid = command.variables?.LLMH_MODE === 'hybrid'
  const fix = isHybrid ? `Delete ${displayPath(cassettePathOf(scope))}, and record` : 'Record'
  return `${fix} ${what} again:\n  ${commandLine(command)}`
}

export function overrun(scope: Scope): LlmhError {
  return new LlmhError(
    'LLMH_MISS',
    `The test waits for more of a reply than was recorded: in ${displayPath(cassettePathOf(scope))} the client stopped it early.\n` +
      `If it stops after a certain time, replay at the recorded speed with "pace: 1" in llmh.config.js, or in a withCassette around the call.\nOtherwise: ` +
      recordAnew(scope, 'this test'),
  )
}
