import { messageOf } from '../../base/errors.ts'
import { isRequest, isResponse, type Message } from './messages.ts'

const OPENING = new Set([
  'initialize',
  'notifications/initialized',
  'logging/setLevel',
  'resources/subscribe',
])
const ID = 'llmh-handshake'

/** What a client said to set up a session that was replayed. A server that is needed after all must hear it first. */
export class Handshake {
  readonly #messages = new Set<Message>()
  #onAnswer: ((answer: Message) => void) | undefined

  /** For each message that the real server has not been sent. */
  note(message: Message): void {
    if (typeof message.method === 'string' && OPENING.has(message.method)) this.#messages.add(message)
  }

  /** Whether a message of the server's answers the repeat, and so is not for the client. */
  takes(message: Message): boolean {
    const isOwn = isResponse(message) && message.id === ID
    if (isOwn) this.#onAnswer?.(message)
    return isOwn
  }

  async repeat(send: (message: Message) => Promise<void>): Promise<void> {
    for (const message of this.#messages) {
      if (!isRequest(message)) {
        await send(message)
        continue
      }
      const answered = new Promise<Message>((resolve) => (this.#onAnswer = resolve))
      await send({ ...message, id: ID })
      const { error } = await answered
      if (error !== undefined)
        throw new Error(`The MCP server refused to open a session: ${messageOf(error)}`)
    }
  }
}
