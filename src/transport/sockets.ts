import type { Socket } from 'node:net'
import { currentScope } from '../harness/current-scope.ts'
import { patch } from './patch.ts'
import { isProviderOrigin } from './traffic.ts'
import { refuseUnreplayable } from './unreplayable.ts'

type Connect = (this: Socket, ...args: unknown[]) => Socket

let held: (() => void)[] | undefined

/** Runs `open` without letting its sockets connect, until the function that comes with its result is called. */
export function holdingConnections<T>(open: () => T): [T, () => void] {
  guardSockets()
  const waiting = (held = [] as (() => void)[])
  try {
    return [open(), () => waiting.splice(0).forEach((connect) => connect())]
  } finally {
    held = undefined
  }
}

function addressOf(socket: Socket, args: unknown[]): URL | null {
  // `net.connect` passes its arguments on as one list.
  const [first, second] = args.flat()
  const given = typeof first === 'object' ? first : { port: first, host: second }
  const { host, port, path } = (given ?? {}) as Record<string, unknown>
  const name = typeof host === 'string' ? host : 'localhost'
  if (path) return null
  const scheme = 'encrypted' in socket || Number(port) === 443 ? 'https' : 'http'
  return URL.parse(`${scheme}://${name.includes(':') ? `[${name}]` : name}:${Number(port)}`)
}

/** In replay, no socket connects to a provider, whatever client it belongs to. */
const guarded = (connect: Connect): Connect =>
  function (...args) {
    const scope = currentScope()
    const url = scope?.settings.mode === 'replay' ? addressOf(this, args) : null
    const refuse =
      scope && url && isProviderOrigin(url, scope.settings)
        ? () => refuseUnreplayable('socket', { traffic: 'llm', scope }, { method: 'CONNECT', url })
        : undefined
    if (!held && !refuse) return connect.apply(this, args)
    // Writes wait for a socket that says it is connecting.
    Object.assign(this, { connecting: true })
    const proceed = (): void => {
      // A client that llmh knows has by now been given another socket, or a clearer error.
      if (this.destroyed) return
      if (refuse) this.destroy(refuse())
      else connect.apply(this, args)
    }
    if (held) held.push(proceed)
    else process.nextTick(proceed)
    return this
  }

export function guardSockets(): void {
  patch(process.getBuiltinModule('node:net').Socket.prototype, 'connect', guarded)
}
