import { getResponse, type RequestHandler } from 'msw'
import { CallHandler } from '../../../scope/call-handler.ts'

/** In a trial, changes and notes each LLM call on its way to the `later` handlers. */
export function trialHandler(later: RequestHandler[]): RequestHandler {
  return new CallHandler(
    'try-model',
    ({ traffic, scope }) => traffic === 'llm' && scope.settings.trial !== undefined,
    async (call, request) => {
      const { tryCall } = await call.scope.load(import('./try-call.ts'))
      return tryCall(call, async () => (await getResponse(later, request)) as Response)
    },
  )
}
