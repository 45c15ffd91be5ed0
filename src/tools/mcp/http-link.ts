import { waitAtMost } from '../../base/clock.ts'
import { stringifyJson } from '../../base/json/json.ts'
import type { Call } from '../../scope/call.ts'
import { fetchDirectly } from '../services/direct.ts'
import { EventStream, readMessages } from './event-streams.ts'
import { Handshake } from './handshake.ts'
import type { Message } from './messages.ts'
import { Session } from './session.ts'

export const SESSION_HEADER = 'mcp-session-id'
const LISTENING_MS = 1000

/** Stands between a client and its server over streamable HTTP. It contacts the server only when a message has to go out. */
export class HttpLink {
  readonly session = new Session({ deliver: (message) => this.#deliver(message), close: () => {} })
  readonly handshake = new Handshake()
  /** The id that the real server gave this session. The client holds another where its opening was replayed. */
  realId: string | undefined
  #connected: Promise<void> | undefined
  #stream: EventStream | undefined
  #backlog: Message[] = []
  /** The client's request for the server's own messages, until the server has been asked too. */
  #listening: Call | undefined

  constructor(realId: string | undefined) {
    this.realId = realId
  }

  get isConnected(): boolean {
    return this.#connected !== undefined
  }

  /** Sends the client's request to the real server. */
  async forward(call: Call): Promise<Response> {
    await (this.#connected ??= this.#connect(call))
    return this.#send(call)
  }

  /** From now on, messages that belong to no request go to `stream`. */
  useStream(stream: EventStream): void {
    this.#stream = stream
    for (const message of this.#backlog.splice(0)) stream.write(message)
  }

  /** Answers the GET by which a client listens. It never ends, so it is no call, and no test waits for it. */
  listen(call: Call): EventStream {
    const stream = new EventStream(call.signal)
    this.useStream(stream)
    this.#listening = call
    if (call.scope.toolsMode !== 'replay') this.#connected?.then(() => this.#listenToServer()).catch(() => {})
    return stream
  }

  #deliver(message: Message): void {
    if (this.#stream?.isOpen) this.#stream.write(message)
    else this.#backlog.push(message)
  }

  async #connect(call: Call): Promise<void> {
    await this.handshake.repeat(async (message) => {
      if (message.method === 'initialize') this.realId = undefined
      const response = await this.#sendAs(call, Buffer.from(stringifyJson(message)))
      if (!response.ok) throw new Error(`The MCP server refused to open a session: HTTP ${response.status}`)
      await readMessages(response, (each) => this.handshake.takes(each) || this.session.receive(each))
    })
    // A server may send its own requests on this stream alone. One that offers none may be slow to say so.
    await waitAtMost(LISTENING_MS, this.#listenToServer())
  }

  async #listenToServer(): Promise<void> {
    const [call, stream] = [this.#listening, this.#stream]
    this.#listening = undefined
    const response = call && (await this.#send(call).catch(() => undefined))
    if (!response?.ok) return void response?.body?.cancel().catch(() => {})
    // The client hears that the stream has ended, and may open it again.
    void readMessages(response, (message) => this.session.receive(message))
      .catch(() => {})
      .then(() => stream?.close())
  }

  async #send(call: Call): Promise<Response> {
    const isSame = (call.headers.get(SESSION_HEADER) ?? undefined) === this.realId
    return isSame ? this.#noteId(await call.send()) : this.#sendAs(call, call.body)
  }

  async #sendAs({ url, method, signal, ...call }: Call, body: Uint8Array): Promise<Response> {
    const headers = new Headers(call.headers)
    for (const name of [SESSION_HEADER, 'content-length', 'host', 'connection']) headers.delete(name)
    if (this.realId !== undefined) headers.set(SESSION_HEADER, this.realId)
    return this.#noteId(
      await fetchDirectly(url, { method, headers, signal, body: body.length > 0 ? body : undefined }),
    )
  }

  #noteId(response: Response): Response {
    this.realId ??= response.headers.get(SESSION_HEADER) ?? undefined
    return response
  }
}
