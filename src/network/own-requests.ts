// An application under test often listens from a `before` hook, and would make its LLM calls in that
// hook's scope. A request is traced by its connection instead, so nothing is added to it.
import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http'
import type { Server, Socket } from 'node:net'
import { sharedState } from '../base/shared-state.ts'
import { currentContext, runInContext } from '../scope/call-context.ts'
import { currentScope, runInScope, withoutScope } from '../scope/current-scope.ts'

/** Runs something as the test that sent a request. */
export type Sender = <Result>(run: () => Result) => Result

/** What carries a request's test from one process to another. */
export interface OtherProcesses {
  onListen(server: Server): void
  /** It runs as the sender, just before a request is written to a connected socket. */
  onSend(socket: Socket): void
  /** False leaves the request alone. Otherwise it calls `serve`, now or later, or refuses the request. */
  onRequest(
    request: IncomingMessage,
    reply: ServerResponse | Socket,
    serve: (sender: Sender) => void,
  ): boolean
}

const state = sharedState('ownRequests', () => ({
  /** Who sent the latest request on each open connection. */
  senders: new Map<Socket, Sender | undefined>(),
  others: undefined as OtherProcesses | undefined,
}))

export function traceAcrossProcesses(others: OtherProcesses): void {
  state.others = others
}

function currentSender(): Sender | undefined {
  const [scope, context] = [currentScope(), currentContext()]
  return scope && ((run) => runInScope(scope, () => runInContext(context, run)))
}

function noteSender(socket: Socket, sender: Sender | undefined): void {
  if (!state.senders.has(socket)) socket.once('close', () => state.senders.delete(socket))
  state.senders.set(socket, sender)
  const tell = (): void => (sender ?? withoutScope)(() => state.others?.onSend(socket))
  if (socket.connecting) socket.prependOnceListener('connect', tell)
  else tell()
}

function senderOf({ remotePort, localPort }: Socket): Sender | undefined {
  if (remotePort === undefined) return undefined
  for (const [socket, sender] of state.senders) {
    if (socket.localPort === remotePort && socket.remotePort === localPort) return sender
  }
  return undefined
}

export function traceFetch(): void {
  const { subscribe } = process.getBuiltinModule('node:diagnostics_channel')
  const senders = new WeakMap<object, Sender | undefined>()
  subscribe('undici:request:create', (message) => {
    senders.set((message as { request: object }).request, currentSender())
  })
  subscribe('undici:client:sendHeaders', (message) => {
    const { request, socket } = message as { request: object; socket: Socket }
    noteSender(socket, senders.get(request))
  })
}

/** For a node:http request whose constructor has just begun. */
export function traceHttpRequest(request: ClientRequest): void {
  const sender = currentSender()
  if (sender !== undefined) request.once('socket', (socket) => noteSender(socket, sender))
}

function emitAs(sender: Sender, request: IncomingMessage | Socket): void {
  const emit = request.emit.bind(request) as (...args: unknown[]) => boolean
  override(request, (...args) => sender(() => emit(...args)))
}

function override(emitter: object, emit: (...args: unknown[]) => boolean): void {
  Object.defineProperty(emitter, 'emit', { value: emit, writable: true, configurable: true })
}

const REQUEST_EVENTS: unknown[] = ['request', 'upgrade', 'checkContinue']

/** From now on, `server` handles each HTTP request in the scope that sent it. */
export function serveAsSender(server: Server): void {
  const speaksHttp = 'closeAllConnections' in server || 'updateSettings' in server
  if (!speaksHttp || Object.hasOwn(server, 'emit')) return
  override(server, (...args) => {
    // Looked up each time, since tracing tools patch the prototype.
    const emit = (): boolean =>
      Reflect.apply(
        Reflect.get(Object.getPrototypeOf(server) as object, 'emit') as () => boolean,
        server,
        args,
      ) as boolean
    const [event, request, reply] = args as [unknown, IncomingMessage | undefined, ServerResponse | Socket]
    if (event === 'listening') state.others?.onListen(server)
    if (!REQUEST_EVENTS.includes(event) || !request?.socket) return emit()
    function serve(sender: Sender): boolean {
      // The events of the body, or of a WebSocket, come from the connection, which is older than the request.
      emitAs(sender, event === 'upgrade' ? (reply as Socket) : request!)
      return sender(emit)
    }
    // A WebSocket of this process may serve one test after another, each with its own messages.
    const sender = event === 'upgrade' ? undefined : senderOf(request.socket)
    return sender === undefined ? state.others?.onRequest(request, reply, serve) || emit() : serve(sender)
  })
}
