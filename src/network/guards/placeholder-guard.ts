import { LlmhError } from '../../base/errors.ts'
import { PLACEHOLDER_MARK } from '../../scope/call.ts'
import { someHeader } from '../headers.ts'
import { isLoopback } from '../own-ports.ts'

export function holdsPlaceholder(headers: unknown): boolean {
  return someHeader(headers, (text) => text.includes(PLACEHOLDER_MARK))
}

export function leaksPlaceholder({ url, headers }: { url: URL; headers?: unknown }): boolean {
  return (url.href.includes(PLACEHOLDER_MARK) || holdsPlaceholder(headers)) && !isLoopback(url)
}

export function placeholderError(url: URL): LlmhError {
  return new LlmhError(
    'LLMH_NO_KEY',
    `A request to ${url.host} was stopped: it holds a placeholder that llmh supplied for a missing credential, and llmh does not replay this request.\n` +
      `  If it is an LLM call, add "${url.host}" to hosts in llmh.config.js, keep it out of ignoreHosts, and record the test.\n` +
      '  If it should go out live, set the real credential or limit placeholderKeys. If it needs a real access token, add the token endpoint to ignoreHosts.',
  )
}
