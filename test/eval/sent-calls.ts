import { withDetails } from '../../src/providers/call-details.ts'
import { rewriteRequest } from '../../src/wire/rewrite.ts'

const scrub = (text) => text.replace(/\w+@example\.com/g, '[EMAIL]')

/** A call as `llmCalls()` gives it, with e-mail addresses scrubbed. */
export function callOf(
  json,
  { reply = 'ok', path = '/v1/chat/completions', status = 200, id = '', body = { json } as any } = {},
) {
  const request = rewriteRequest({ method: 'POST', url: `http://gateway.test${path}`, ...body }, scrub)
  const output = { provider: 'openai', text: scrub(reply), toolCalls: [] }
  return withDetails(
    { request, status, durationMs: 1, ...(status < 400 && { output }) },
    { sentBody: () => body, response: { status, json: { id } } },
  )
}

export const scoreOf = async (metric, calls) => metric.evaluate('', { calls: async () => calls })
