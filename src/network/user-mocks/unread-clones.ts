import { nextTurn } from '../../base/clock.ts'
import { privateField } from '../patch.ts'

type Listener = (event: { response: Response }) => void

interface Interceptor {
  emitter?: { listeners(type: 'response'): Listener[]; on(type: 'response', listener: Listener): void }
}

const cancelUnread: Listener = ({ response: { body } }) => {
  // The user's own listeners get a turn to start reading.
  void nextTurn().then(() => (body?.locked ? undefined : body?.cancel().catch(() => {})))
}

/**
 * A user's msw 2 server clones each response for its events. While that clone is open, cancelling the
 * original never ends, and SDKs cancel after a 429 and after a `break` out of a stream.
 */
export function cancelUnreadClones(): void {
  const interceptor = privateField(globalThis, 'fetch-interceptor') ?? privateField(globalThis, 'fetch')
  const { emitter } = (interceptor ?? {}) as Interceptor
  const listeners = emitter?.listeners('response') ?? []
  // Where nothing listens, nothing is cloned.
  if (listeners.length > 0 && !listeners.includes(cancelUnread)) emitter?.on('response', cancelUnread)
}
