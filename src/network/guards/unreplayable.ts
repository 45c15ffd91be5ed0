import { LlmhError } from '../../base/errors.ts'
import type { Call } from '../../scope/call.ts'
import { leaksPlaceholder, placeholderError } from './placeholder-guard.ts'
import type { Claim, RequestHead } from '../traffic.ts'

const FIXES = {
  WebSocket: 'Stand in for the socket with a fake of your own',
  gRPC: "Switch the client to its REST transport (Google's clients take { fallback: true })",
  socket: 'Make the call through fetch, node:http, node:http2 or undici',
}

/**
 * For traffic that no cassette can hold. It may go out live, but never in replay or with a
 * placeholder: then the test fails, and the client is to be given the error that this returns.
 */
export function refuseUnreplayable(
  kind: keyof typeof FIXES,
  { traffic, scope }: Pick<Claim, 'traffic' | 'scope'>,
  head: RequestHead,
): LlmhError | undefined {
  const { host } = head.url
  let error: LlmhError | undefined
  if (traffic === 'llm' && scope.settings.mode === 'replay') {
    error = new LlmhError(
      'LLMH_UNREPLAYABLE',
      `A ${kind} connection to ${host} was refused: llmh cannot replay one, and replay never reaches a provider.\n` +
        `  ${FIXES[kind]}, or add "${host}" to ignoreHosts in llmh.config.js to let it go out live.`,
    )
  } else if (leaksPlaceholder(head)) {
    error = placeholderError(head.url)
  }
  return error && scope.miss(error)
}

/** For a call that one of the test's handlers lets through with `passthrough()`. */
export function refusePassthrough(call: Call): LlmhError | undefined {
  if (call.traffic !== 'llm' || call.scope.settings.mode !== 'replay')
    return leaksPlaceholder(call) ? placeholderError(call.url) : undefined
  return new LlmhError(
    'LLMH_UNREPLAYABLE',
    `A handler returned passthrough() for a call to ${call.url.host}, and replay never reaches a provider.\n` +
      `  Return nothing to leave the call to the cassette, or add "${call.url.host}" to ignoreHosts in llmh.config.js to let it go out live.`,
  )
}
