import type { Service } from '../../config/services.ts'
import type { Settings } from '../../config/settings.ts'
import { CallHandler } from '../../scope/call-handler.ts'

/** Replays, records or refuses each request to one of the `services`. */
export function serviceHandler(
  serviceAt: (url: URL, settings: Settings) => Service | undefined,
): CallHandler {
  return new CallHandler(
    'services',
    ({ traffic }) => traffic === 'tool',
    async (call) => {
      const { callService } = await call.scope.load(import('./call-service.ts'))
      return callService(call, serviceAt(call.url, call.scope.settings) as Service)
    },
  )
}
